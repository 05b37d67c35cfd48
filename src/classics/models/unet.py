"""The U-Net of Denoising Diffusion Probabilistic Models (Ho, Jain and Abbeel, arXiv 2006.11239), appendix B.

What the appendix leaves out follows the authors' code: the paddings, the time embedding, group norm's 32 groups,
and an initialisation under which every residual branch, and the net itself, starts at about zero.
"""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.layers import Dropout, GroupNorm, attend

ALMOST_ZERO = 1e-5  # the gain of the last layer of each branch


def _initialised(layer: nn.Conv2d | nn.Linear, gain: float = 1.0) -> nn.Module:
    nn.init.xavier_uniform_(layer.weight, gain)
    nn.init.zeros_(layer.get_parameter("bias"))
    return layer


def conv(inputs: int, outputs: int, size: int = 3, gain: float = 1.0) -> nn.Module:
    return _initialised(nn.Conv2d(inputs, outputs, size, padding=size // 2), gain)


def linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Module:
    return _initialised(nn.Linear(inputs, outputs), gain)


def norm(channels: int) -> GroupNorm:
    """Group norm in 32 groups, or fewer in a narrow net: a group of one channel would cancel the time embedding."""
    return GroupNorm(math.gcd(32, channels // 4), channels, eps=1e-6)


def time_embedding(t: Tensor, width: int) -> Tensor:
    """Embed times as the Transformer's sinusoids. The paper counts t from 1, and the net from 0."""
    frequencies = torch.exp(-math.log(10_000) * torch.arange(width // 2, device=t.device) / (width // 2 - 1))
    angles = (t[:, None] - 1) * frequencies
    return torch.cat([angles.sin(), angles.cos()], 1)


class Attention(nn.Module):
    """Self-attention among all pixels, with one head and a residual connection."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.norm = norm(channels)
        self.q, self.k, self.v = (linear(channels, channels) for _ in range(3))
        self.out = linear(channels, channels, ALMOST_ZERO)

    def forward(self, x: Tensor) -> Tensor:
        pixels = self.norm(x).flatten(2).mT[:, None]  # (N, 1, H × W, C)
        mixed = attend(self.q(pixels), self.k(pixels), self.v(pixels))
        return x + self.out(mixed).view(len(x), *x.shape[2:], -1).permute(0, 3, 1, 2)

    def extra_multiply_adds(self, x: Tensor) -> int:
        """Count the multiply-adds outside the linear layers: queries times keys, then weights times values."""
        images, channels, height, width = x.shape
        return 2 * images * (height * width) ** 2 * channels


class Block(nn.Module):
    """A residual block of two convolutions, with the time embedding added between them, and optional attention."""

    def __init__(self, inputs: int, outputs: int, time: int, dropout: float, attends: bool) -> None:
        super().__init__()
        self.norm1, self.conv1, self.time = norm(inputs), conv(inputs, outputs), linear(time, outputs)
        self.norm2, self.drop, self.conv2 = norm(outputs), Dropout(dropout), conv(outputs, outputs, 3, ALMOST_ZERO)
        self.shortcut = conv(inputs, outputs, 1) if inputs != outputs else nn.Identity()
        self.attention = Attention(outputs) if attends else nn.Identity()

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        h = self.conv1(F.silu(self.norm1(x)))
        h += self.time(time)[:, :, None, None]
        h = self.conv2(self.drop(F.silu(self.norm2(h))))
        h += self.shortcut(x)
        return self.attention(h)


class Down(nn.Module):
    """Halve the map's side by a strided convolution, padded at the right and bottom as in TensorFlow."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = _initialised(nn.Conv2d(channels, channels, 3, stride=2))

    def forward(self, x: Tensor, time: Tensor) -> Tensor:
        return self.conv(F.pad(x, (0, 1, 0, 1)))


class Up(nn.Module):
    """Double the map's side by repeating each pixel, then convolve."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = conv(channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(F.interpolate(x, scale_factor=2.0))


class UNet(nn.Module):
    """A U-Net that maps a noisy image and its time to an image of the same size.

    Level i has `width` × `multipliers[i]` channels. The levels in `attention`, counted from 0, have self-attention.
    """

    def __init__(
        self,
        width: int = 128,
        multipliers: Sequence[int] = (1, 2, 2, 2),
        attention: Sequence[int] = (1,),
        blocks: int = 2,
        dropout: float = 0.1,
        in_channels: int = 3,
        out_channels: int = 3,
    ) -> None:
        super().__init__()
        if width % 8 or not (8 <= width <= 512 and 1 <= blocks <= 8 and 1 <= len(multipliers) <= 8):
            raise UserError("A U-Net needs a width in multiples of 8 up to 512, and 1 to 8 blocks and levels.")
        if not all(1 <= multiplier <= 16 for multiplier in multipliers):
            raise UserError("model.multipliers must be from 1 to 16.")
        self.width, time = width, 4 * width
        self.time = nn.Sequential(linear(width, time), nn.SiLU(), linear(time, time), nn.SiLU())
        self.first = conv(in_channels, width)
        self.down, self.up = nn.ModuleList(), nn.ModuleList()
        skips = [width]  # the channels of each tensor that crosses the U
        for level, multiplier in enumerate(multipliers):
            if level:
                self.down.append(Down(skips[-1]))
                skips.append(skips[-1])
            for _ in range(blocks):
                self.down.append(Block(skips[-1], width * multiplier, time, dropout, level in attention))
                skips.append(width * multiplier)
        channels = skips[-1]
        self.middle = nn.ModuleList(Block(channels, channels, time, dropout, attends) for attends in (True, False))
        for level, multiplier in reversed(list(enumerate(multipliers))):
            for _ in range(blocks + 1):
                inputs, channels = channels + skips.pop(), width * multiplier
                self.up.append(Block(inputs, channels, time, dropout, level in attention))
            if level:
                self.up.append(Up(channels))
        self.norm, self.last = norm(channels), conv(channels, out_channels, 3, ALMOST_ZERO)

    def forward(self, x: Tensor, t: Tensor) -> Tensor:
        time = self.time(time_embedding(t, self.width))
        skips = [self.first(x)]  # (N, 128, 32, 32)
        for module in self.down:
            skips.append(module(skips[-1], time))
        h = skips[-1]  # (N, 256, 4, 4)
        for module in self.middle:
            h = module(h, time)
        for module in self.up:
            h = module(h) if isinstance(module, Up) else module(torch.cat([h, skips.pop()], 1), time)
        return self.last(F.silu(self.norm(h)))
