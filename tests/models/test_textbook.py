import pytest
import torch
from torch import nn

from classics.errors import UserError
from classics.models.textbook import TextbookNet


def passed_back(**switches):
    """The gradient at a pixel, if each convolution multiplies by one and each sigmoid stands at its middle."""
    net = TextbookNet(6, in_channels=16, **switches).requires_grad_(False)
    for conv, _, activation in net.layers:
        nn.init.dirac_(conv.weight)
        activation.register_forward_hook(lambda _layer, _inputs, y: y - y.detach())
    net.fc = nn.Identity()
    x = torch.zeros(1, 16, 1, 1, requires_grad=True)
    return torch.autograd.grad(net(x).sum(), x)[0].mean().item()


def test_each_sigmoid_passes_a_quarter_of_the_gradient_back_and_a_shortcut_all_of_it_besides():
    assert passed_back() == pytest.approx(0.25**5)
    assert passed_back(shortcuts=True) == pytest.approx(0.25 * 1.25**4)


@pytest.mark.parametrize("depth", [1, 1001])
def test_a_depth_out_of_range_is_refused(depth):
    with pytest.raises(UserError, match=r"model\.depth"):
        TextbookNet(depth)
