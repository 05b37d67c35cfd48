import pytest
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from classics.errors import UserError
from classics.models.resnet import Block, CifarResNet


def parameters(*arguments, **keywords):
    with torch.device("meta"):
        return sum(parameter.numel() for parameter in CifarResNet(*arguments, **keywords).parameters())


@pytest.mark.parametrize("shortcut", ["none", "A"])
@pytest.mark.parametrize(
    ("depth", "count"),
    [(20, 269_722), (32, 464_154), (44, 658_586), (56, 853_018), (110, 1_727_962), (1202, 19_421_274)],
)
def test_parameter_counts_are_those_behind_table_6(depth, count, shortcut):
    assert parameters(depth, shortcut) == count


def test_projections_add_a_convolution_and_a_batch_norm_each():
    def projection(inputs, outputs):
        return inputs * outputs + 2 * outputs

    widening = projection(16, 32) + projection(32, 64)
    level = 3 * projection(16, 16) + 2 * projection(32, 32) + 2 * projection(64, 64)
    assert parameters(20, "B") == 269_722 + widening
    assert parameters(20, "C") == 269_722 + widening + level


@pytest.mark.parametrize(("depth", "millions"), [(20, 40.55), (56, 125.49), (110, 252.89)])
def test_multiply_adds(depth, millions):
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        CifarResNet(depth).eval()(torch.zeros(1, 3, 32, 32))
    assert round(counter.get_total_flops() / 2e6, 2) == millions


@pytest.mark.parametrize(("depth", "nearest"), [(21, "20 and 26"), (18, "14 and 20"), (2, "8 and 14"), (1208, "1202")])
def test_an_impossible_depth_is_refused_with_the_nearest_valid_ones(depth, nearest):
    with pytest.raises(UserError, match=nearest):
        CifarResNet(depth)


def test_with_a_silent_branch_option_a_gives_every_second_pixel_then_zeros_after_a_relu():
    block = Block(16, 32, 2, "A", batch_norm=True)
    nn.init.zeros_(block.second[1].weight)
    x = torch.randn(2, 16, 7, 7)
    assert torch.equal(block(x), torch.cat([x[:, :, ::2, ::2].relu(), torch.zeros(2, 16, 4, 4)], 1))


def test_convolutions_start_from_he_initialisation():
    torch.manual_seed(0)
    weight = CifarResNet().blocks[6].first[0].weight  # 32 to 64 channels
    assert weight.std().item() == pytest.approx((2 / (64 * 9)) ** 0.5, rel=0.03)


@pytest.mark.parametrize("shortcut", ["none", "A", "B", "C"])
@pytest.mark.parametrize("batch_norm", [True, False])
def test_every_variant_reaches_all_its_parameters(shortcut, batch_norm):
    net = CifarResNet(8, shortcut, batch_norm, in_channels=1, num_classes=3).to(memory_format=torch.channels_last)
    net(torch.randn(4, 1, 28, 28)).square().sum().backward()
    assert all(parameter.grad is not None for parameter in net.parameters())
    assert any(isinstance(module, nn.BatchNorm2d) for module in net.modules()) == batch_norm
