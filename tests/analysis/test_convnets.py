import pytest
import torch
import torch.nn.functional as F
from torch import nn

from classics.analysis.convnets import gradients, kernels, responses, reuse
from classics.models.alexnet import AlexNet
from classics.models.densenet import DenseNet
from classics.models.googlenet import GoogLeNet
from classics.models.resnet import CifarResNet

IMAGES = torch.randn(16, 3, 8, 8, generator=torch.Generator().manual_seed(0))
LABELS = torch.arange(16) % 10


def test_responses_are_taken_after_batch_norm_and_before_the_sum():
    net = CifarResNet(14, "C")
    norms = [net.stem[1], *(layer[1] for block in net.blocks for layer in (block.first, block.second))]
    for index, norm in enumerate(norms):
        nn.init.constant_(norm.weight, 1 + index / 10)
    for module in net.modules():
        module.momentum = 1.0
    net(IMAGES)  # now each output has the deviation of its gain
    assert responses(net, IMAGES, LABELS).by_layer == pytest.approx([1 + index / 10 for index in range(13)], rel=0.05)


def test_before_training_batch_norm_gives_every_layer_a_response_of_one():
    assert responses(CifarResNet(20), IMAGES, LABELS).by_layer == pytest.approx([1] * 19, rel=0.01)


def test_gradient_norms_are_autograds_and_the_net_is_left_alone():
    net = CifarResNet(8)
    before = {name: value.clone() for name, value in net.state_dict().items()}
    measured = gradients(net, IMAGES, LABELS)
    torch.testing.assert_close(net.state_dict(), before, rtol=0, atol=0)
    (expected,) = torch.autograd.grad(F.cross_entropy(net(IMAGES), LABELS), net.stem[0].weight)
    assert measured.by_layer[0] == pytest.approx(expected.norm().item(), rel=1e-4)


def test_gradients_include_googlenets_auxiliary_losses_at_the_papers_weight():
    net = GoogLeNet(width=0.05, num_classes=10, image_size=8)
    torch.manual_seed(0)  # for the same dropout
    measured = gradients(net, IMAGES, LABELS)
    torch.manual_seed(0)
    own, first, second = (F.cross_entropy(logits, LABELS) for logits in net(IMAGES))
    (expected,) = torch.autograd.grad(own + 0.3 * (first + second), net.stem[0][0].weight)
    assert measured.by_layer[0] == pytest.approx(expected.norm().item(), rel=1e-4)


def test_features_that_a_net_returns_beside_its_logits_are_not_taken_for_logits():
    net = CifarResNet(8)
    expected = [measure(net, IMAGES, LABELS).by_layer for measure in (gradients, responses)]
    net.register_forward_hook(lambda _net, _inputs, logits: (logits, 5 * logits))
    assert [measure(net, IMAGES, LABELS).by_layer for measure in (gradients, responses)] == expected


def test_a_deep_sigmoid_net_does_show_vanishing_gradients():
    layers = [module for _ in range(12) for module in (nn.Conv2d(3, 3, 3, padding=1), nn.Sigmoid())]
    net = nn.Sequential(*layers, nn.Flatten(), nn.Linear(192, 10))
    assert gradients(net, IMAGES, LABELS).summary["weakest"] < 1e-4


def test_gradients_that_are_tiny_everywhere_show_in_the_smallest_norm_only():
    net = CifarResNet(8, "none", batch_norm=False)
    summary = gradients(net, IMAGES * 1e-6, LABELS).summary
    assert summary["smallest"] < 1e-5 < 0.01 < summary["weakest"]


@torch.no_grad()
def test_one_grey_group_and_one_of_pure_colour_differ_by_one():
    net = AlexNet(width=0.25, image_size=32)
    net.features[0].weight[:12] = 1
    net.features[0].weight[12:] = torch.tensor([1.0, -1, 0])[:, None, None]
    assert kernels(net).summary["colour_gap"] == pytest.approx(1)


@torch.no_grad()
def test_the_reuse_map_finds_the_one_source_that_a_layer_reads():
    net = DenseNet(16, 3, False, 1, image_size=32)
    conv = net.blocks[0][3].first.conv.weight.zero_()
    conv[:, 16 + 3 : 16 + 6] = -2  # the second layer's channels
    cells = reuse(net).series["block1"]
    assert [value for target, _, value in cells if target == 4] == [0, 0, 1, 0]
    assert len(cells) == sum(range(1, 6))
