import pytest
import torch

from classics.analysis import weights
from classics.models.alexnet import AlexNet
from classics.models.densenet import DenseNet


@torch.no_grad()
def test_one_grey_group_and_one_of_pure_colour_differ_by_one():
    net = AlexNet(width=0.25, image_size=32)
    net.features[0].weight[:12] = 1
    net.features[0].weight[12:] = torch.tensor([1.0, -1, 0])[:, None, None]
    assert weights.kernels(net).summary["colour_gap"] == pytest.approx(1)


@torch.no_grad()
def test_the_reuse_map_finds_the_one_source_that_a_layer_reads():
    net = DenseNet(16, 3, False, 1, image_size=32)
    conv = net.blocks[0][3].first.conv.weight.zero_()
    conv[:, 16 + 3 : 16 + 6] = -2  # the second layer's channels
    cells = weights.reuse(net).series["block1"]
    assert [value for target, _, value in cells if target == 4] == [0, 0, 1, 0]
    assert len(cells) == sum(range(1, 6))
