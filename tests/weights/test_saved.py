"""What timm, transformers and diffusers save of randomly initialised nets, against those libraries themselves."""

import json
import os
from pathlib import Path

import pytest
import torch
from PIL import Image
from support import only_run, photo, photos

from classics.data import synsets
from classics.data.io.picture import open_file
from classics.data.settings import Views
from classics.data.transforms import crops
from classics.errors import UserError
from classics.records import Record
from classics.weights import nets
from classics.weights.sources import open_source

NANO_VIT = {"num_hidden_layers": 3, "hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2}
RESNET_18 = {"layer_type": "basic", "depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512]}
TINY_UNET = {
    "sample_size": 8,
    "block_out_channels": (128, 128),
    "layers_per_block": 1,
    "down_block_types": ("DownBlock2D", "AttnDownBlock2D"),
    "up_block_types": ("AttnUpBlock2D", "UpBlock2D"),
    "attention_head_dim": None,
    "downsample_padding": 0,
    "flip_sin_to_cos": False,
    "freq_shift": 1,
    "norm_eps": 1e-6,
}


@pytest.fixture(autouse=True)
def seeded_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.fixture(scope="module")
def resnet18():
    import timm

    return timm.create_model("resnet18", num_classes=3, zero_init_last=False, drop_rate=0.1).eval()


@pytest.fixture(scope="module")
def vit():
    import transformers

    config = transformers.ViTConfig(**NANO_VIT, image_size=32, patch_size=8, initializer_range=0.2)
    return transformers.ViTForImageClassification(config).eval()


@pytest.fixture(scope="module")
def unet():
    import diffusers

    return diffusers.UNet2DModel(**TINY_UNET).eval()


def save_timm(net, *arguments, **options):
    from timm.models._hub import save_for_hf

    save_for_hf(net, "saved", *arguments, **options)


def save_transformers(net, kind="ViT", saving=None, **settings):
    import transformers

    net.save_pretrained("saved", **saving or {})
    processor = getattr(transformers, f"{kind}ImageProcessor")(**{"size": 32} | settings)
    processor.save_pretrained("saved")
    return processor


def save_pipeline(unet, saving=None, **settings):
    import diffusers

    scheduler = diffusers.DDPMScheduler(**settings)
    diffusers.DDPMPipeline(unet, scheduler).save_pretrained("saved", **saving or {})
    return scheduler


def edit(name, change):
    path = Path("saved", name)
    content = json.loads(path.read_text())
    for key, value in change.items():
        content[key] = content[key] | value if key == "pretrained_cfg" else value
    path.write_text(json.dumps(content))


def assert_same_input(trained, preprocess):
    """To within the rounding of a resize. Returns the library's input."""
    path = photo("a.png", size=(150, 110))
    theirs = preprocess(Image.open(path))
    ours = next(crops.views_of(open_file(path), trained.image_shape[1], Views(**trained.views)))[:, :3] / 255
    torch.testing.assert_close(ours, theirs * trained.std + trained.mean, rtol=0, atol=2.01 / 255)
    return theirs


def assert_same_logits(trained, x, expected):
    torch.testing.assert_close(nets.restored([trained], {}).eval()(x), expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"safe_serialization": True, "data_config": {"input_size": (3, 96, 96), "mean": (0.1, 0.2, 0.3)}},
        {"data_config": {"input_size": (3, 96, 96), "crop_mode": "squash", "crop_pct": 1.0}},
        {"data_config": {"input_size": (3, 72, 72), "test_input_size": (3, 96, 96), "test_crop_pct": 0.9}},
    ],
)
def test_a_timm_net_gives_its_outputs_at_its_training_and_its_test_size(resnet18, options):
    import timm

    save_timm(resnet18, **options)
    theirs, trained = timm.create_model("local-dir:saved", pretrained=True).eval(), open_source("hf:saved")
    for use_test_size, ours in ((False, trained), (True, trained.for_test(None, Views()))):
        settings = timm.data.resolve_model_data_config(theirs, use_test_size=use_test_size)
        transform = timm.data.create_transform(**settings)
        x = assert_same_input(ours, lambda image, transform=transform: transform(image)[None])
        assert_same_logits(ours, x, theirs(x))


@torch.enable_grad()
def test_a_test_is_at_timms_test_size_and_fine_tuning_is_not(inline, resnet18):
    sizes = {"input_size": (3, 72, 72), "crop_pct": 0.9, "test_input_size": (3, 96, 96), "test_crop_pct": 1.0}
    save_timm(resnet18, {"label_names": ["red", "green", "blue"]}, data_config=sizes)
    common = ["weights=hf:saved", "data=folder", f"data.root={photos(red=2, green=2)}"]
    inline("evaluate", *common)
    config = Record.read(only_run()).config
    assert (config["image_size"], config["eval"]["scales"]) == (96, [96])
    for words in (["train"], ["evaluate", "image_size=72"], ["evaluate", "eval.crops=10"]):
        printed = inline(words[0], *common, *words[1:], "--cfg", "job").out
        assert "image_size: 72" in printed and "- 80" in printed


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        (None, ("0", "1", "2")),
        (["ant", "bee", "cat"], ("ant", "bee", "cat")),
        ({2: "cat", 0: "ant", 1: "bee"}, ("ant", "bee", "cat")),
        ({0: "ant", 2: "cat"}, ("ant", "1", "cat")),
    ],
)
def test_timms_labels_are_a_list_or_a_mapping(resnet18, labels, classes):
    save_timm(resnet18, {"label_names": labels})
    assert open_source("hf:saved").classes == classes


def test_timms_imagenet_ids_are_ours():
    from timm.data import ImageNetInfo

    assert tuple(ImageNetInfo().label_names()) == synsets.IDS
    assert len(set(synsets.imagenet_names())) == 1000


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"do_rescale": False, "image_mean": [120, 110, 100], "image_std": [60, 50, 40]},
        {"rescale_factor": 1 / 127.5, "do_normalize": False, "resample": 3},
        {"size": {"shortest_edge": 44}, "do_center_crop": True, "crop_size": 32},
    ],
)
def test_a_transformers_vit_follows_its_processor(vit, settings):
    processor, trained = save_transformers(vit, **settings), open_source("hf:saved")
    x = assert_same_input(trained, lambda image: processor(image, return_tensors="pt").pixel_values)
    assert_same_logits(trained, x, vit(x).logits)
    assert trained.classes == tuple(vit.config.id2label.values())


@pytest.mark.parametrize(
    ("shape", "side"),
    [(RESNET_18, 384), ({"downsample_in_bottleneck": True}, 96)],
    ids=["warped", "the paper's stride"],
)
def test_a_transformers_resnet_follows_its_processor(shape, side):
    import transformers

    config = transformers.ResNetConfig(**shape, id2label={0: "ant", 1: "bee", 2: "cat"})
    theirs = transformers.ResNetForImageClassification(config).eval()
    processor, trained = save_transformers(theirs, "ConvNext", size={"shortest_edge": side}), open_source("hf:saved")
    x = assert_same_input(trained, lambda image: processor(image, return_tensors="pt").pixel_values)[..., :96, :96]
    torch.testing.assert_close(nets.restored([trained], {}).eval()(x), theirs(x).logits, rtol=1e-3, atol=1e-3)
    assert trained.classes == ("ant", "bee", "cat")


@pytest.mark.parametrize(
    ("saving", "dtype"),
    [
        ({"max_shard_size": "100KB"}, torch.float32),
        ({"save_original_format": False}, torch.bfloat16),
        ({"variant": "fp16", "max_shard_size": "100KB"}, torch.float16),
    ],
)
def test_shards_and_half_precision_load_and_every_shard_counts_in_the_digest(vit, saving, dtype):
    theirs, x, digests = type(vit)(vit.config).eval(), torch.randn(2, 3, 32, 32), set()
    for bias in (0, 1):
        theirs.classifier.bias[0] = bias
        save_transformers(theirs.to(dtype), saving=saving)
        trained = open_source("hf:saved")
        assert_same_logits(trained, x, theirs.float()(x).logits)
        digests.add(trained.digest)
    assert len(digests) == 2 and bool(trained.shards) == ("max_shard_size" in saving)


@pytest.mark.parametrize(
    ("saving", "settings"),
    [
        ({}, {}),
        ({"safe_serialization": False}, {"variance_type": "fixed_large"}),
        ({"max_shard_size": "5MB"}, {"num_train_timesteps": 500, "beta_start": 2e-4, "beta_end": 0.04}),
    ],
)
def test_a_saved_pipeline_takes_diffusers_sampling_step(unet, saving, settings):
    scheduler = save_pipeline(unet, saving, **settings)
    net, x, t = nets.restored([open_source("hf:saved")], {}).eval(), torch.randn(1, 3, 8, 8), 300
    expected = scheduler.step(unet(x, t - 1).sample, t - 1, x, torch.Generator().manual_seed(0)).prev_sample
    noise = torch.randn(x.shape, generator=torch.Generator().manual_seed(0))
    ((found, _),) = net.denoise(x, [t, t - 1], lambda _: noise)
    torch.testing.assert_close(found, expected, rtol=0, atol=1e-4)


def assert_refused(name, changes):
    """Each change to a saved JSON file is refused, with its hint in the message."""
    before = Path("saved", name).read_text()
    for change, hint in changes:
        edit(name, change)
        with pytest.raises(UserError, match=f"not supported.*{hint}"):
            open_source("hf:saved")
        Path("saved", name).write_text(before)


def by_key(**settings):
    return [({key: value}, key) for key, value in settings.items()]


def test_timm_settings_that_we_would_compute_wrongly_are_refused_by_name(resnet18):
    save_timm(resnet18)
    arguments = by_key(output_stride=16, act_layer="gelu", in_chans=1, global_pool="max", replace_stem_pool=True)
    images = by_key(crop_mode="border", interpolation="nearest", crop_pct=1.15, test_input_size=[3, 224, 320])
    images += by_key(input_size=[3, 32, 32]) + by_key(input_size=[1, 224, 224]) + by_key(crop_mode="squash")
    assert_refused("config.json", [({"model_args": change}, hint) for change, hint in arguments])
    assert_refused("config.json", [({"pretrained_cfg": change}, hint) for change, hint in images])
    assert_refused("config.json", [({"label_names": ["ant"]}, "1 labels"), ({"label_names": {"3": "a"}}, "number 3")])


def test_transformers_settings_that_we_would_compute_wrongly_are_refused_by_name(vit):
    save_transformers(vit)
    net = by_key(hidden_act="relu", num_channels=1, image_size=64, patch_size=[8, 4], problem_type="regression")
    assert_refused("config.json", net)
    images = by_key(do_resize=False, do_pad=True, resample=0, size={"height": 32, "width": 48})
    images += [({"do_center_crop": True, "crop_size": 24}, "crop_size"), ({"image_processor_type": "Other"}, "Other")]
    assert_refused("preprocessor_config.json", images)
    Path("saved/preprocessor_config.json").unlink()
    with pytest.raises(UserError, match="Save the image processor"):
        open_source("hf:saved")


def test_diffusers_settings_that_we_would_compute_wrongly_are_refused_by_name(unet):
    save_pipeline(unet)
    net = by_key(attention_head_dim=8, attn_norm_num_groups=16, freq_shift=0, out_channels=6, sample_size=[8, 16])
    net += by_key(up_block_types=["UpBlock2D"] * 2, resnet_time_scale_shift="scale_shift", num_class_embeds=10)
    assert_refused("unet/config.json", net)
    process = by_key(clip_sample=False, thresholding=True, rescale_betas_zero_snr=True, num_train_timesteps=500)
    process += by_key(prediction_type="v_prediction", variance_type="learned_range", _class_name="DDIMScheduler")
    assert_refused("scheduler/scheduler_config.json", process)


class MakesFolder:
    def __reduce__(self):
        return os.mkdir, ("made",)


def test_a_pickle_runs_no_code_and_an_index_reaches_no_other_folder(resnet18):
    save_timm(resnet18)
    torch.save({"fc.bias": MakesFolder()}, "saved/pytorch_model.bin")
    with pytest.raises(UserError, match="more than tensors"):
        open_source("hf:saved")
    assert not Path("made").exists()
    Path("saved/model.safetensors.index.json").write_text(json.dumps({"weight_map": {"a": "../b.safetensors"}}))
    with pytest.raises(UserError, match="not a file beside it"):
        open_source("hf:saved")
