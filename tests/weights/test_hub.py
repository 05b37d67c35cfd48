"""Our nets against timm, transformers and diffusers, with published weights."""

import json
from pathlib import Path

import pytest
import torch
from PIL import Image
from support import only_run, photo, result

from classics.data.io.picture import open_file
from classics.data.settings import Views
from classics.data.transforms import crops
from classics.weights import nets
from classics.weights.sources import open_source

VIT, DDPM = "google/vit-base-patch16-224", "google/ddpm-cifar10-32"


@pytest.fixture
def sample(real_data):
    return sorted(real_data("imagenet-sample").glob("val/*/*"))


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


def pixels(trained, paths, side=224):
    return (
        torch.cat([next(crops.views_of(open_file(path), side, Views(**trained.views)))[:, :3] for path in paths]) / 255
    )


@pytest.mark.parametrize("name", ["resnet18.a1_in1k", "resnet50.a1_in1k", "vgg16.tv_in1k", "densenet121.tv_in1k"])
def test_logits_and_preprocessing_are_timms(published, sample, name):
    trained, paths = open_source(published(f"timm/{name}")), sample[::70]
    import timm

    theirs = timm.create_model(f"hf_hub:timm/{name}", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(theirs))
    x = torch.stack([transform(Image.open(path).convert("RGB")) for path in paths])
    torch.testing.assert_close(nets.restored([trained], {}).eval()(x), theirs(x), rtol=0, atol=1e-4)
    torch.testing.assert_close(pixels(trained, paths), x * trained.std + trained.mean, rtol=0, atol=2.01 / 255)


def test_vit_is_transformers_and_keeps_its_answers_at_384_pixels(published, sample):
    trained, paths = open_source(published(VIT)), sample[::50]
    import transformers

    images = [Image.open(path).convert("RGB") for path in paths]
    x = transformers.AutoImageProcessor.from_pretrained(VIT)(images, return_tensors="pt").pixel_values
    expected = transformers.ViTForImageClassification.from_pretrained(VIT).eval()(x).logits
    torch.testing.assert_close(nets.restored([trained], {}).eval()(x), expected, rtol=0, atol=1e-4)
    torch.testing.assert_close(2 * pixels(trained, paths) - 1, x, rtol=0, atol=4.01 / 255)
    larger = nets.restored([trained], {}, (3, 384, 384)).eval()(2 * pixels(trained, paths, 384) - 1)
    assert (larger.argmax(1) == expected.argmax(1)).sum() >= 3


def test_a_transformers_resnet_loads_from_a_folder():
    import transformers

    config = transformers.ResNetConfig(
        layer_type="basic", depths=[2] * 4, hidden_sizes=[64, 128, 256, 512], num_labels=3
    )
    (theirs := transformers.ResNetForImageClassification(config).eval()).save_pretrained("saved")
    about = {"size": {"shortest_edge": 96}, "crop_pct": 0.875, "image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    Path("saved/preprocessor_config.json").write_text(json.dumps(about))
    trained, x = open_source("hf:saved"), torch.randn(2, 3, 96, 96)
    torch.testing.assert_close(nets.restored([trained], {}).eval()(x), theirs(x).logits, rtol=0, atol=1e-4)
    assert trained.classes == ("LABEL_0", "LABEL_1", "LABEL_2")


def test_the_u_net_and_a_sampling_step_are_diffusers(published):
    net = nets.restored([open_source(published(DDPM))], {}).eval()
    import diffusers

    unet, scheduler = diffusers.UNet2DModel.from_pretrained(DDPM).eval(), diffusers.DDPMScheduler.from_pretrained(DDPM)
    torch.manual_seed(0)
    for t in (1, 2, 400, 1000):
        x = torch.randn(1, 3, 32, 32)
        output = unet(x, t - 1).sample
        torch.testing.assert_close(net(x, torch.tensor([t])), output, rtol=0, atol=1e-4)
        expected = scheduler.step(output, t - 1, x, torch.Generator().manual_seed(t)).prev_sample
        noise = torch.randn(x.shape, generator=torch.Generator().manual_seed(t))
        ((found, _),) = net.denoise(x, [t, t - 1], lambda _, noise=noise: noise)
        torch.testing.assert_close(found, expected, rtol=0, atol=1e-4)


@pytest.mark.parametrize(
    ("config", "hint"),
    [
        ({"architecture": "convnext_tiny", "pretrained_cfg": {}}, "convnext_tiny"),
        ({"architecture": "resnet18", "pretrained_cfg": {}, "global_pool": "max"}, "global_pool"),
        ({"architecture": "resnet18", "pretrained_cfg": {}}, "model.safetensors"),
        ({"pretrained_cfg": 3}, "not as expected"),
        ({"model_type": "bert", "auto_map": {"AutoModel": "code.Model"}}, "bert"),
        ({}, "not one of"),
    ],
)
def test_other_repositories_are_refused_by_name(cli, config, hint):
    Path("repo").mkdir()
    Path("repo/config.json").write_text(json.dumps(config))
    assert hint in cli("predict", "weights=hf:repo", f"images={photo('a.png')}", code=2).err


def test_published_weights_evaluate_and_name_the_sample(inline, published, sample):
    weights = f"weights={published('timm/resnet18.a1_in1k')}"
    inline("evaluate", weights, "data.test_size=20")
    assert result(only_run())["metrics"]["test/top5_error"] <= 15
    assert inline("predict", weights, f"images={sample[0]}", "top=1").out.split()[-1] == "tench"
