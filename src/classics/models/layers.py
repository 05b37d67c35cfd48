"""Attention, group norm and dropout, in forms that avoid what torch does slowly or imprecisely on a CPU."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def attention_weights(q: Tensor, k: Tensor) -> Tensor:
    """Return softmax(q kᵀ / √d). Scaling q first keeps the products within fp16's range."""
    return (q / math.sqrt(q.shape[-1]) @ k.mT).softmax(-1)


def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    """Scaled dot-product attention. In bf16 on a CPU, plain matrix products train faster than torch's kernel."""
    if q.is_cpu and q.dtype == torch.bfloat16:
        return attention_weights(q, k) @ v
    return F.scaled_dot_product_attention(q, k, v)


class GroupNorm(nn.GroupNorm):
    """Group norm computed in fp32 on every device, as autocast computes it on a GPU."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.float()).to(x.dtype)


class Dropout(nn.Dropout):
    """Dropout with a faster mask on a CPU, where each 64-bit random number decides four elements and not one."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and x.is_cpu and 0 < self.p < 0.999) or torch.compiler.is_compiling():
            return super().forward(x)
        draws = torch.empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        strides = torch.empty_like(x, device="meta").stride()  # the mask gets x's memory layout
        uniform = draws.view(torch.int16).as_strided(x.shape, strides)  # from -2^15 to under 2^15
        kept = uniform.ge_(round(self.p * 2**16) - 2**15)
        return (x * kept.to(x.dtype)).div_(1 - self.p)
