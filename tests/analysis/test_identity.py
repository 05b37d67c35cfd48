import pytest
import torch

from classics.analysis.identity import identity
from classics.models.resnet import Block, CifarResNet

IMAGES = torch.randn(4, 3, 4, 4, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize(("shortcut", "share"), [("A", 1), ("none", 0)])
def test_with_all_weights_at_zero_a_residual_block_copies_its_input_and_a_plain_one_erases_it(shortcut, share):
    block, x = Block(3, 3, 1, shortcut, batch_norm=True).requires_grad_(False), IMAGES.relu()
    for parameter in block.parameters():
        parameter.zero_()
    assert torch.equal(block(x), share * x)


def test_the_copys_error_starts_at_that_of_the_untrained_stage_and_the_net_is_left_alone():
    torch.manual_seed(0)
    net = CifarResNet(8).eval()
    before = {name: value.clone() for name, value in net.state_dict().items()}
    found = identity(net, [(IMAGES, None)])
    torch.testing.assert_close(net.state_dict(), before, rtol=0, atol=0)
    x = net.train().stem(IMAGES).relu()
    first = 100 * (net.blocks[0](x) - x).square().mean() / x.var()
    assert found.series["curve"][0] == [1, pytest.approx(first.item(), rel=1e-4)]
    assert found.summary["error"] < first / 100
    assert found.summary["zero_weights_error"] == 0
