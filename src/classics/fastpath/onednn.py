"""Layers with fixed weights, run by oneDNN."""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor


def suits_onednn(x: Tensor) -> bool:
    on_x86 = x.is_cpu and torch.backends.mkldnn.is_available() and "AVX" in torch.backends.cpu.get_cpu_capability()
    return on_x86 and (
        x.dtype == torch.float32 or (x.dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())
    )


def fixed_linear(weight: Tensor, bias: Tensor | None = None) -> Callable[[Tensor], Tensor]:
    """Without gradients. torch leaves fp32 products to MKL, which on AMD's CPUs has half of oneDNN's speed."""
    weight, bias = weight.detach(), None if bias is None else bias.detach()
    if not suits_onednn(weight):
        return lambda x: F.linear(x, weight, bias)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.contiguous(), 256)
    return lambda x: torch.ops.mkldnn._linear_pointwise(x, packed, bias, "none", [], "")
