"""Avoid two bugs in the backward pass of torch's convolution on a CPU, both seen in torch 2.14 with AVX-512.

- In bf16, on a map so small that some of the kernel's taps see only padding, the weight gradient can hold
  uninitialised memory. `Conv2d(128, 128, 5, padding=2)` on a 1×1 map is one case.
- A strided, channels-last 1×1 convolution with under 16 input channels can corrupt memory and crash the process.
"""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

NARROW = 16  # input channels


def guard_convolutions(net: nn.Module) -> None:
    """Make every `nn.Conv2d` in `net` avoid those bugs. Each keeps its class, its parameters and its result.

    This replaces `_conv_forward`, the method that applies a given weight. So it covers subclasses that call that
    method, but not code that calls `F.conv2d` itself.
    """
    for layer in net.modules():
        if isinstance(layer, nn.Conv2d) and type(layer)._conv_forward is nn.Conv2d._conv_forward:
            vars(layer)["_conv_forward"] = partial(_convolve, layer)  # deepcopy and pickle rebind a partial


def _convolve(conv: nn.Conv2d, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if isinstance(x, Tensor) and x.is_cpu and torch.is_grad_enabled():  # under torch.fx, x is no Tensor
        if _is_narrow_and_strided(conv, weight):
            subsampled = F.avg_pool2d(x, 1, conv.stride)  # x[:, :, ::2, ::2], with a gradient that stays channels-last
            return F.conv2d(subsampled, weight, bias, groups=conv.groups)
        if (x.dtype != torch.float32 or torch.is_autocast_enabled("cpu")) and _has_idle_taps(conv, x):
            return _with_cropped_kernel(conv, x, weight, bias)
    return nn.Conv2d._conv_forward(conv, x, weight, bias)


def _is_narrow_and_strided(conv: nn.Conv2d, weight: Tensor) -> bool:
    is_pointwise = conv.kernel_size == (1, 1) and conv.padding in ((0, 0), "valid")
    return is_pointwise and conv.stride != (1, 1) and weight.shape[1] < NARROW


def _has_idle_taps(conv: nn.Conv2d, x: Tensor) -> bool:
    """Return whether the map is so small that taps at the kernel's edge may see only padding."""
    if conv.padding_mode != "zeros":
        return False
    for axis in (-2, -1):
        before, _ = _padding(conv, axis)
        if before > 0 and x.shape[axis] < before + conv.stride[axis]:
            return True
    return False


def _with_cropped_kernel(conv: nn.Conv2d, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Pad `x` explicitly, and convolve it with only those taps that can see a pixel."""
    padded = F.pad(x, (*_padding(conv, -1), *_padding(conv, -2)))
    for axis in (-2, -1):
        taps, stride, dilation = conv.kernel_size[axis], conv.stride[axis], conv.dilation[axis]
        before, _ = _padding(conv, axis)
        travel = (padded.shape[axis] - dilation * (taps - 1) - 1) // stride * stride  # first window to last
        useful = [tap for tap in range(taps) if before - travel <= tap * dilation < before + x.shape[axis]] or [0]
        weight = weight.narrow(axis, useful[0], len(useful))
        padded = padded.narrow(axis, useful[0] * dilation, travel + (len(useful) - 1) * dilation + 1)
    return F.conv2d(padded, weight, bias, conv.stride, 0, conv.dilation, conv.groups)


def _padding(conv: nn.Conv2d, axis: int) -> tuple[int, int]:
    """Return the padding before and after the map along one axis."""
    if not isinstance(conv.padding, str):
        return conv.padding[axis], conv.padding[axis]
    total = conv.dilation[axis] * (conv.kernel_size[axis] - 1) if conv.padding == "same" else 0
    return total // 2, total - total // 2
