"""Every net, on the pixels of its recipe, computes in 16 bits about what it does in 32."""

from functools import partial

import pytest
import torch
import torch.nn.functional as F

from classics.models.alexnet import AlexNet, FourLayerNet, LocalResponseNorm
from classics.models.bit import BiT
from classics.models.ddpm import DDPM
from classics.models.densenet import DenseNet
from classics.models.googlenet import GoogLeNet
from classics.models.lenet import LeNet
from classics.models.resnet import CifarResNet, ResNet
from classics.models.vae import VAE
from classics.models.vgg import VGG
from classics.models.vit import ViT
from classics.models.workarounds import guard_convolutions

CENTRED, STANDARD, SIGNED = 150, 2.6, 1  # the largest pixel, by normalisation
NETS = {  # with the image's side and its largest pixel
    "AlexNet": (partial(AlexNet, width=0.125, image_size=96), 96, CENTRED),
    "VGG": (partial(VGG, "A-LRN", width=0.03), 224, CENTRED),
    "GoogLeNet": (partial(GoogLeNet, auxiliary=False, width=0.125), 96, CENTRED),
    "ResNet": (partial(ResNet, 18, width=0.125), 96, CENTRED),
    "DenseNet": (partial(DenseNet, 16, 4), 96, STANDARD),
    "BiT": (partial(BiT, [1, 1], 0.125), 96, SIGNED),
    "ViT": (partial(ViT, "nano", image_size=96), 96, SIGNED),
    "small AlexNet": (partial(AlexNet, width=0.125, image_size=32), 32, STANDARD),
    "small VGG": (partial(VGG, "B-5x5", width=0.06, image_size=16), 16, STANDARD),
    "small GoogLeNet": (partial(GoogLeNet, width=0.125, image_size=16), 16, STANDARD),
    "FourLayerNet": (partial(FourLayerNet, image_size=16), 16, STANDARD),
    "LeNet": (partial(LeNet, 3), 32, STANDARD),
    "CifarResNet": (partial(CifarResNet, 8), 16, SIGNED),
    "VAE": (partial(VAE, image_shape=(3, 8, 8)), 8, SIGNED),
    "DDPM": (partial(DDPM, 16, (1, 2), blocks=1, image_shape=(3, 8, 8)), 8, SIGNED),
}


def output_and_gradient(net, inputs, dtype):
    torch.manual_seed(0)  # for the same dropout
    with torch.autocast("cpu", dtype, enabled=dtype is not None):
        output = net(*inputs)
    output = torch.cat(output) if isinstance(output, tuple) else output
    gradients = torch.autograd.grad((output * torch.randn(output.shape)).sum(), net.parameters())
    return output.float(), torch.cat([each.flatten() for each in gradients])


@pytest.mark.parametrize("name", NETS)
def test_a_training_pass_in_16_bits_is_near_that_in_32(name):
    make, side, largest = NETS[name]
    torch.manual_seed(0)
    net = make()
    guard_convolutions(net)
    for parameter in net.parameters():
        if parameter.abs().max() < 1e-4:  # a layer that starts at zero would hide those before it
            parameter.data.normal_(std=0.02)
    images = largest * F.interpolate(torch.randn(2, 3, 8, 8).sign(), side)  # patches of the strongest colours
    inputs = (images, torch.tensor([1, 1000])) if name == "DDPM" else (images,)
    output, gradient = output_and_gradient(net, inputs, None)
    for dtype, tolerance in ((torch.float16, 0.02), (torch.bfloat16, 0.1)):
        rounded_output, rounded_gradient = output_and_gradient(net, inputs, dtype)
        assert (rounded_output - output).norm() < tolerance * output.norm()
        assert F.cosine_similarity(rounded_gradient, gradient, 0) > 1 - 2 * tolerance


@pytest.mark.parametrize("largest", [1, 300, 10_000])
def test_local_response_norm_in_fp16_is_torchs_in_fp32(largest):
    torch.manual_seed(0)
    x = (largest * torch.rand(2, 9, 4, 4)).half()
    with torch.autocast("cpu", torch.float16):
        found = LocalResponseNorm(9)(x)
    expected = F.local_response_norm(x.float(), 5, alpha=5e-4, beta=0.75, k=2)
    torch.testing.assert_close(found.float(), expected, rtol=5e-3, atol=1e-4)
