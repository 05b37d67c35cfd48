"""Counts are those that follow from each paper's tables, not torchvision's."""

from functools import partial

import pytest
import torch
from support import small_imagenet

from classics.analysis import counts
from classics.config.compose import Composer
from classics.config.overrides import keyed
from classics.machine import hardware
from classics.models.alexnet import AlexNet
from classics.models.densenet import DenseNet
from classics.models.googlenet import GoogLeNet
from classics.models.lenet import LeNet
from classics.models.resnet import ResNet
from classics.models.vgg import VGG
from classics.models.vit import ViT
from classics.training import build

CIFAR = partial(DenseNet, image_size=32, num_classes=10)


@pytest.mark.parametrize(
    ("make", "side", "parameters", "multiply_adds"),
    [
        (AlexNet, 224, 60_965_224, 724_406_816),
        (partial(AlexNet, groups=1), 224, 62_378_344, None),
        (partial(AlexNet, overlap=False), 224, 60_965_224, 724_406_816),
        (partial(VGG, "A"), 224, 132_863_336, 7.609e9),
        (partial(VGG, "A-LRN"), 224, 132_863_336, 7.609e9),
        (partial(VGG, "B"), 224, 133_047_848, 11.308e9),
        (partial(VGG, "C"), 224, 133_638_952, 11.771e9),
        (partial(VGG, "D"), 224, 138_357_544, 15.470e9),
        (partial(VGG, "E"), 224, 143_667_240, 19.632e9),
        (partial(GoogLeNet, auxiliary=False), 224, 6_998_552, 1_582_671_872),
        (GoogLeNet, 224, 13_378_280, 1_582_671_872),
        (partial(ResNet, 18, "none"), 224, 11_515_688, 1.795e9),
        (partial(ResNet, 18), 224, 11_689_512, 1.814e9),
        (partial(ResNet, 34, "A"), 224, 21_623_848, 3.644e9),
        (partial(ResNet, 34), 224, 21_797_672, 3.664e9),
        (partial(ResNet, 34, "C"), 224, 22_716_840, 3.831e9),
        (partial(ResNet, 50), 224, 25_557_032, 3.858e9),
        (partial(ResNet, 50, stride_in="3x3"), 224, 25_557_032, 4.089e9),
        (partial(ResNet, 101), 224, 44_549_160, 7.570e9),
        (partial(ResNet, 152), 224, 60_192_808, 11.282e9),
        (partial(DenseNet, 121), 224, 7_978_856, 2.834e9),
        (partial(DenseNet, 161, 48), 224, 28_681_000, 7.728e9),
        (partial(DenseNet, 169), 224, 14_149_480, 3.360e9),
        (partial(DenseNet, 201), 224, 20_013_928, 4.291e9),
        (partial(DenseNet, 264), 224, 33_337_704, 5.752e9),
        (partial(CIFAR, 40, 12, False, 1), 32, 1_019_722, 0.265e9),
        (partial(CIFAR, 100, 24, False, 1), 32, 27_249_082, 6.889e9),
        (partial(CIFAR, 100, 12), 32, 769_162, 0.288e9),
        (partial(CIFAR, 250, 24), 32, 15_324_406, 5.419e9),
        (partial(CIFAR, 190, 40), 32, 25_624_430, 9.302e9),
        (partial(LeNet, 3), 32, 61_706 + 2 * 6 * 25, None),
        (partial(ViT, "Ti"), 224, 5_717_416, None),
        (partial(ViT, "S"), 224, 22_050_664, None),
        (partial(ViT, "B", 32), 224, 88_224_232, 4.409e9),
        (partial(ViT, "B", 16), 224, 86_567_656, 17.564e9),
        (partial(ViT, "B", 16, head="tanh"), 224, 86_567_656 + 768**2 + 768, None),
        (partial(ViT, "L", 32), 224, 306_535_400, None),
        (partial(ViT, "L", 16), 224, 304_326_632, 61.555e9),
        (partial(ViT, "H", 14), 224, 632_045_800, 167.295e9),
        (partial(ViT, "B", 16, (3, 4, 9)), 224, 98_659_112, None),
    ],
)
def test_sizes_are_the_papers(make, side, parameters, multiply_adds):
    with torch.device("meta"):
        net = make()
        assert counts.parameters(net) == parameters
        if multiply_adds:
            found = counts.of_pass(net, lambda: net(torch.empty(1, 3, side, side))).multiply_adds
            assert found == pytest.approx(multiply_adds, abs=0 if isinstance(multiply_adds, int) else 5e5)


def test_list_models_prints_them(cli):
    first = cli("list", "models").out.splitlines()[1]
    assert first.split() == ["224", "8", "60,965,224", "724,406,816", "model=alexnet"]


@pytest.mark.parametrize(
    "words",
    [
        "recipe=alexnet_imagenet model.width=0.5",
        "recipe=vgg_imagenet model.configuration=E model.width=0.125",
        "recipe=googlenet_imagenet model.width=0.25",
        "recipe=resnet_imagenet model.width=0.125",
        "recipe=densenet_imagenet model.growth=4",
        "recipe=vit_imagenet model.size=nano",
        *(f"model={name} model.width=0.25" for name in ("alexnet", "vgg", "googlenet", "resnet")),
        "model=lenet",
        "model=densenet model.depth=16",
        "model=vit model.size=nano model.hybrid=[1] model.hybrid_width=0.125",
        "model=bit model.width=0.125 model.blocks=[1,1]",
    ],
)
def test_every_model_learns_a_small_batch_from_its_recipes_start(words):
    """Three photos, a share of the recipe's rate as in a warm-up, and dropout left on."""
    small_imagenet()
    given = keyed([*words.split(), "steps=1"])
    recipe = Composer("train").config(given).recipe
    config = Composer("train").config(keyed([f"recipe={recipe}", "data=imagenet"]) | given)
    data = build.data(config)
    task = build.task(config, build.net(config, data), data)
    images, labels = next(data.unaltered_batches(data.train))
    optimizer = task.make_optimizer(task.parameter_groups())
    for group in optimizer.param_groups:
        group["lr"] *= 0.1 if "imagenet" in recipe else 0.3
    for _ in range(150):
        with hardware.autocast("cpu", hardware.precision("auto", "cpu")):
            means = task.objective(images, labels)
        if means["error"] == 0:
            break
        optimizer.zero_grad()
        means["loss"].backward()
        optimizer.step()
    assert means["error"] == 0
