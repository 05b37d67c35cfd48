"""A measurement works on every net that its `Needs` lets through, however odd."""

import inspect
from functools import partial

import pytest
import torch
from PIL import Image
from torch import nn

from classics.analysis import convnets, few_shot, vit
from classics.analysis.ddpm import codelength, compression, progressive
from classics.analysis.vae import latent
from classics.errors import UserError
from classics.models.bit import BiT
from classics.models.ddpm import DDPM
from classics.models.densenet import DenseNet
from classics.models.googlenet import GoogLeNet
from classics.models.lenet import LeNet
from classics.models.vae import VAE
from classics.models.vgg import VGG
from classics.models.vit import ViT

MODULES = (convnets, few_shot, vit, codelength, compression, progressive, latent)
MEASUREMENTS = [item for module in MODULES for item in vars(module).values() if hasattr(item, "needs")]
SIZES = {"in_channels": 1, "num_classes": 3, "image_size": 8}


def classifier(*layers, features):
    return nn.Sequential(*layers, nn.Flatten(), nn.Linear(features, 3))


NETS = {
    "no convolution": partial(classifier, features=64),
    "one kernel": lambda: classifier(nn.Conv2d(1, 1, 3), features=36),
    "no kernel on pixels": lambda: classifier(nn.PixelUnshuffle(2), nn.Conv2d(4, 2, 1), features=32),
    "no linear layer": lambda: nn.Sequential(nn.Conv2d(1, 3, 8), nn.Flatten()),
    "LeNet": partial(LeNet, **SIZES),
    "VGG without 3×3 layers": partial(VGG, "B-5x5", width=0.03, **SIZES),
    "GoogLeNet": partial(GoogLeNet, width=0.03, **SIZES),
    "BiT, whose head is zero": partial(BiT, [1], 0.125, **SIZES),
    "DenseNet with one layer a block": partial(DenseNet, 10, 1, **SIZES),
    "ViT without positions": partial(ViT, "nano", 4, positions="none", pool="average", **SIZES),
    "ViT with one patch": partial(ViT, "nano", 8, **SIZES),
    "hybrid ViT": partial(ViT, "nano", 2, [1], 0.125, positions="2d", **SIZES),
    "VAE with one latent": partial(VAE, 1, 4, image_shape=(1, 8, 8)),
    "Gaussian VAE": partial(VAE, 2, 4, "gaussian", (1, 8, 8)),
    "DDPM on 2×2 pixels": partial(DDPM, 8, (1,), (), 1, 0, "mean", "learned", 25, (1, 2, 2)),
}


@pytest.mark.parametrize(("count", "bf16"), [(1, False), (3, True)])
@pytest.mark.parametrize("name", NETS)
def test_every_measurement_that_suits_a_net_works_on_it(name, count, bf16):
    torch.manual_seed(0)
    net = NETS[name]().eval()
    images, labels = torch.rand(count, *getattr(net, "image_shape", (1, 8, 8))), torch.arange(count)
    inputs = {"net": net, "images": images, "labels": labels, "photos": (images, images), "count": count, "steps": 2}
    inputs |= {key: [(images, labels)] for key in ("batches", "shot_batches", "train_batches")}
    for measure in MEASUREMENTS:
        if measure.needs.suits(net) and not (measure.needs.classifier and isinstance(net, VAE | DDPM)):
            wanted = inspect.signature(measure).parameters
            with torch.autocast("cpu", enabled=bf16), torch.set_grad_enabled(measure.needs.gradients):
                found = measure(**{key: value for key, value in inputs.items() if key in wanted})
            if found.image is not None:
                assert Image.fromarray(found.image).mode in ("L", "RGB")


def test_a_net_that_only_has_a_decode_method_is_not_taken_for_a_vae():
    net = nn.Identity()
    net.decode = net.forward
    assert not any(measure.needs.suits(net) for measure in (latent.samples, latent.codes, latent.gradient_variance))


def test_few_shot_names_a_last_linear_layer_that_is_never_run():
    net, batches = nn.Identity(), [(torch.zeros(2, 4), torch.arange(2))]
    net.spare = nn.Linear(4, 2)
    with pytest.raises(UserError, match="spare"):
        few_shot.few_shot(net, batches, batches)
