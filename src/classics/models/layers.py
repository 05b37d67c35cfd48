"""Standard layers, steered around what torch does slowly on a CPU. Each computes what its plain form does."""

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
    """In fp32, as autocast has it on a GPU."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(x.float()).to(x.dtype)


class Dropout(nn.Dropout):
    """Each 64-bit draw decides four elements, where torch draws for every one."""

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and x.is_cpu and 0 < self.p < 0.999) or torch.compiler.is_compiling():
            return super().forward(x)
        bits = torch.empty(x.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None).view(torch.int16)
        kept = bits.as_strided(x.shape, torch.empty_like(x, device="meta").stride()).ge_(round(self.p * 2**16) - 2**15)
        return (x * kept.to(x.dtype)).div_(1 - self.p)


class DoublingConv(nn.Conv2d):
    """Doubles each pixel, then convolves 3×3. On a large map, one transposed 4×4 layer does so in 4/9 of the work."""

    def __init__(self, channels: int) -> None:
        super().__init__(channels, channels, 3, padding=1)

    def forward(self, x: Tensor) -> Tensor:
        if x.shape[2] < 16:
            return super().forward(F.interpolate(x, scale_factor=2.0))
        sums = F.avg_pool2d(self.weight.flip(2, 3), 2, stride=1, padding=1, divisor_override=1)
        kernel = sums.transpose(0, 1).contiguous(memory_format=torch.channels_last)
        return F.conv_transpose2d(x, kernel, self.bias, stride=2, padding=1)
