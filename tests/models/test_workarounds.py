import copy
import pickle
import subprocess
import sys

import pytest
import torch
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from torch import fx, nn

from classics.models.bit import StandardisedConv
from classics.models.workarounds import guard_convolutions


def guarded(net):
    net = copy.deepcopy(net)
    guard_convolutions(net)
    return net


def output_and_gradients(net, x):
    y = net(x.requires_grad_())
    return y, *torch.autograd.grad(y.square().sum(), [x, *net.parameters()])


def pairs(least, most):
    return st.tuples(st.integers(least, most), st.integers(least, most))


@settings(max_examples=200)
@pytest.mark.filterwarnings("ignore:Using padding='same'")
@given(
    kernel=st.just((1, 1)) | pairs(1, 5),
    stride=pairs(1, 3),
    padding=st.sampled_from([0, "same", "valid"]) | pairs(0, 4),
    dilation=pairs(1, 2),
    groups=st.integers(1, 2),
    sides=pairs(1, 5),
)
def test_a_guarded_convolution_computes_what_torchs_does(kernel, stride, padding, dilation, groups, sides):
    torch.manual_seed(0)
    conv = nn.Conv2d(2, 4, kernel, 1 if padding == "same" else stride, padding, dilation, groups).double()
    x = torch.randn(2, 2, *sides).double()
    try:
        expected = output_and_gradients(conv, x)
    except RuntimeError:  # the kernel is larger than the padded map
        assume(False)
    torch.testing.assert_close(output_and_gradients(guarded(conv), x), expected)


@pytest.fixture
def unfilled_memory_is_nan():
    before = torch.are_deterministic_algorithms_enabled()
    torch.use_deterministic_algorithms(True)
    yield
    torch.use_deterministic_algorithms(before)


@pytest.mark.parametrize("kind", [nn.Conv2d, StandardisedConv])
@pytest.mark.parametrize(("size", "stride", "side"), [(5, 1, 1), (7, 1, 2), (3, 2, 1), (5, 3, 2)])
def test_the_bf16_weight_gradient_on_a_tiny_map_is_that_of_fp32(kind, size, stride, side, unfilled_memory_is_nan):
    torch.manual_seed(0)
    conv, x = kind(128, 128, size, stride, size // 2), torch.randn(8, 128, side, side)
    expected = output_and_gradients(conv, x)[2]
    with torch.autocast("cpu", torch.bfloat16):
        found = output_and_gradients(guarded(conv), x)[2]
    assert (found - expected).norm() < 0.02 * expected.norm()


def test_narrow_strided_1x1_convolutions_do_not_crash_the_process():
    script = """
import torch
from classics.models.bit import StandardisedConv
from classics.models.workarounds import guard_convolutions

for kind in (torch.nn.Conv2d, StandardisedConv):
    for inputs in range(1, 20):
        conv = kind(inputs, 12, 1, stride=2).to(memory_format=torch.channels_last)
        guard_convolutions(conv)
        x = torch.randn(2, inputs, 56, 56).to(memory_format=torch.channels_last).requires_grad_()
        for _ in range(5):
            conv(x).square().sum().backward()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def affected_net():
    torch.manual_seed(0)
    return nn.Sequential(nn.Conv2d(3, 4, 1, stride=2), StandardisedConv(4, 4, 5, padding=2)).double()


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda net: pickle.loads(pickle.dumps(net))])
def test_a_copy_keeps_its_types_and_keys_and_follows_its_own_settings(duplicate):
    plain, x = affected_net(), torch.randn(2, 3, 4, 4).double()
    net = duplicate(guarded(plain))
    assert [type(layer) for layer in net] == [nn.Conv2d, StandardisedConv]
    assert list(net.state_dict()) == list(plain.state_dict())
    net[0].stride = plain[0].stride = (3, 3)
    torch.testing.assert_close(net(x), plain(x))


def test_a_guarded_net_can_be_traced_compiled_and_run_on_the_meta_device():
    plain, x = affected_net(), torch.randn(2, 3, 4, 4).double()
    net = guarded(plain)
    torch.testing.assert_close(torch.compile(net, fullgraph=True, backend="eager")(x), plain(x))
    assert guarded(plain).to("meta")(x.to("meta")).shape == plain(x).shape

    class Subclass(nn.Conv2d):  # torch.fx looks inside these, and not inside torch's own layers
        pass

    net.append(Subclass(4, 4, 1, stride=2).double())
    guard_convolutions(net)
    torch.testing.assert_close(fx.symbolic_trace(nn.Sequential(net[0], net[2]))(x), net[2](plain[0](x)))
