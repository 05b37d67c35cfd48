import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn

from classics.analysis.arithmetic import branch_work, layer_sizes, receptive_field, stacks
from classics.data.blank import Blank
from classics.models.alexnet import AlexNet
from classics.models.googlenet import TABLE_1, GoogLeNet
from classics.models.resnet import CifarResNet
from classics.models.vgg import VGG


def test_vgg_16s_parameters_sit_in_its_first_linear_layer():
    with torch.device("meta"):
        found = layer_sizes(VGG("D"))
    assert found.by_layer[-3] == pytest.approx((512 * 7 * 7 + 1) * 4096 / 1e6)
    assert found.summary["linear"] == pytest.approx(123.642856)
    assert found.summary["linear"] + found.summary["convolutions"] == pytest.approx(138.357544)


def test_one_tower_has_half_the_kernels_but_in_the_last_convolution_and_the_same_linear_layers():
    with torch.device("meta"):
        one, two = AlexNet(one_tower=True), AlexNet()
    convolutions = [layer for layer in one.features if isinstance(layer, nn.Conv2d)]
    assert [(each.out_channels, each.groups) for each in convolutions] == [(n, 1) for n in (48, 128, 192, 192, 256)]
    assert layer_sizes(one).by_layer[-3:] == layer_sizes(two).by_layer[-3:]


@given(st.lists(st.sampled_from([1, 3, 5]), min_size=1, max_size=3))
def test_each_layer_widens_the_receptive_field_by_its_side_less_one(sides):
    layers = [nn.Conv2d(2, 2, side, padding=side // 2) for side in sides]
    assert receptive_field(layers) == 1 + sum(side - 1 for side in sides)


def test_stacks_have_the_weights_of_vggs_section_2_3():
    summary = stacks(VGG("D", width=0.06, image_size=32)).summary
    assert [summary[key] for key in ("two", "one_for_two", "three", "one_for_three")] == [18, 25, 27, 49]
    assert round(summary["extra_for_three"]) == 81


def test_layers_with_a_pool_or_a_sum_between_them_are_no_stack():
    assert not stacks.needs.suits(VGG("B", width=0.06, image_size=32))
    assert not stacks.needs.suits(CifarResNet(20))


@pytest.mark.parametrize("reductions", [True, False])
def test_the_5x5_branches_work_follows_from_table_1(reductions):
    expected, inputs = 0, 192
    for name, (one, _, three, reduced, five, projection) in TABLE_1.items():
        pixels = {"3": 28, "4": 14, "5": 7}[name[0]] ** 2
        expected += pixels * (inputs * reduced + 25 * reduced * five if reductions else 25 * inputs * five)
        inputs = one + three + five + projection
    with torch.device("meta"):
        found = branch_work(GoogLeNet(False, reductions).eval(), torch.empty(1, 3, 224, 224))
    assert found.summary["5x5"] == pytest.approx(expected / 1e6)


def test_blank_data_has_imagenets_shapes():
    assert (Blank().image_shape, len(Blank().classes)) == ((3, 224, 224), 1000)
