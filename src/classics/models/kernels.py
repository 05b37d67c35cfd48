"""Two standard layers, steered around torch's CPU kernels for bf16, which are slower than those for fp32."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def attention_weights(q: Tensor, k: Tensor) -> Tensor:
    return (q / math.sqrt(q.shape[-1]) @ k.mT).softmax(-1)


def attend(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    if q.is_cpu and q.dtype == torch.bfloat16:
        return attention_weights(q, k) @ v
    return F.scaled_dot_product_attention(q, k, v)


class GroupNorm(nn.GroupNorm):
    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.float()).to(x.dtype)
