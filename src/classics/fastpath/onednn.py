"""Layers whose weights no longer change, run by oneDNN on an x86 CPU.

The weights are put into oneDNN's layout once, and not in every pass. torch also leaves fp32 matrix products to MKL,
which on AMD's CPUs has half of oneDNN's speed.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics import fastpath

Kernel = Callable[..., Tensor]


def suits(x: Tensor) -> bool:
    return fastpath.enabled and x.is_cpu and _works(x.dtype)


@cache
def _works(dtype: torch.dtype) -> bool:
    """Try each operator once against plain torch, since a new version may have changed or dropped it."""
    on_x86 = torch.backends.mkldnn.is_available() and "AVX" in torch.backends.cpu.get_cpu_capability()
    return on_x86 and dtype in (torch.float32, torch.bfloat16) and bool(fastpath.attempt(partial(_agrees, dtype)))


@torch.no_grad()
def _agrees(dtype: torch.dtype) -> bool:
    if dtype == torch.bfloat16 and not torch.ops.mkldnn._is_mkldnn_bf16_supported():
        return False
    x = torch.arange(-8.0, 8, dtype=dtype).view(2, 2, 2, 2)  # small whole numbers, which bf16 holds exactly
    layer = nn.Conv2d(2, 2, 1, bias=False, device="meta")
    layer.weight = nn.Parameter(x[1, 0].view(2, 2, 1, 1))
    convolve, y = convolution(layer, x, relu=True), layer(x)
    pairs = [(convolve(x), y.relu()), (convolve(x, x), (y + x).relu()), (_linear(x[1, 0])(x), F.linear(x, x[1, 0]))]
    return all(torch.equal(ours, torchs) for ours, torchs in pairs)


def fixed_linear(weight: Tensor, bias: Tensor | None = None) -> Kernel:
    """Return a linear layer without gradients: oneDNN's where that works, and else torch's."""
    weight, bias = weight.detach(), None if bias is None else bias.detach()
    return _linear(weight, bias) if suits(weight) else partial(F.linear, weight=weight, bias=bias)


def _linear(weight: Tensor, bias: Tensor | None = None) -> Kernel:
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 256)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")


def convolution(layer: nn.Conv2d, like: Tensor, relu: bool) -> Kernel:
    """Return `layer` for inputs such as `like`. It can add a shortcut, and end in a ReLU, in the same pass."""
    ops, geometry = torch.ops.mkldnn, (layer.padding, layer.stride, layer.dilation, layer.groups)
    weight = ops._reorder_convolution_weight(layer.weight.detach().to(like.dtype), *geometry, like.shape)
    bias = None if layer.bias is None else layer.bias.detach().to(like.dtype)
    activation: Any = "relu" if relu else "none", [], ""

    def convolve(x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        if shortcut is None:
            return ops._convolution_pointwise(x, weight, bias, *geometry, *activation)
        return ops._convolution_pointwise.binary(x, shortcut, weight, bias, *geometry, "add", 1.0, *activation)

    return convolve
