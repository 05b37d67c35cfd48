"""Deep Residual Learning for Image Recognition (He, Zhang, Ren and Sun, arXiv 1512.03385).

The CIFAR-10 nets of section 4.2 and Table 6, with the shortcut options of section 4.1.

Where the paper is silent: option A puts its zero channels after the kept ones, He initialisation
uses the fan-out, and the final linear layer keeps torch's default weights with a zero bias.
Not in the paper: `batch_norm=False`, which gives each convolution a bias instead.
"""

from typing import Literal, get_args

import torch.nn.functional as F
from torch import Tensor, nn

from classics.errors import UserError, unknown

Shortcut = Literal["none", "A", "B", "C"]
MAX_DEPTH = 1202


def layer(inputs: int, outputs: int, size: int, stride: int, batch_norm: bool) -> nn.Sequential:
    """A convolution with batch norm "right after" it and before the activation (section 3.4)."""
    conv = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=not batch_norm)
    nn.init.kaiming_normal_(conv.weight, mode="fan_out", nonlinearity="relu")
    if conv.bias is not None:
        nn.init.zeros_(conv.bias)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs)) if batch_norm else nn.Sequential(conv)


class PaddedIdentity(nn.Module):
    """Option A across a change of shape: every second pixel, and zeros for the new channels."""

    def __init__(self, new_channels: int) -> None:
        super().__init__()
        self.new_channels = new_channels

    def forward(self, x: Tensor) -> Tensor:
        kept = F.avg_pool2d(x, 1, stride=2)  # x[:, :, ::2, ::2], with a gradient that stays channels-last
        return F.pad(kept, (0, 0, 0, 0, 0, self.new_channels))


class Block(nn.Module):
    """Fig. 2: y = F(x) + x (eq. 1), or F(x) + W_s x (eq. 2). In a plain net, y = F(x)."""

    def __init__(self, inputs: int, outputs: int, shortcut: Shortcut, batch_norm: bool) -> None:
        super().__init__()
        widens = outputs != inputs
        stride = 2 if widens else 1
        self.first = layer(inputs, outputs, 3, stride, batch_norm)
        self.second = layer(outputs, outputs, 3, 1, batch_norm)
        self.shortcut: nn.Module | None
        if shortcut == "none":
            self.shortcut = None
        elif shortcut == "C" or (shortcut == "B" and widens):
            self.shortcut = layer(inputs, outputs, 1, stride, batch_norm)
        else:
            self.shortcut = PaddedIdentity(outputs - inputs) if widens else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        y = self.second(self.first(x).relu_())
        if self.shortcut is not None:
            y += self.shortcut(x)
        return y.relu_()


class CifarResNet(nn.Module):
    """6n + 2 layers: a 3×3 convolution, three stages of n blocks, and a linear layer."""

    def __init__(
        self,
        depth: int = 20,
        shortcut: Shortcut = "A",
        batch_norm: bool = True,
        in_channels: int = 3,
        num_classes: int = 10,
    ) -> None:
        super().__init__()
        if shortcut not in get_args(Shortcut):
            raise unknown("shortcut", shortcut, get_args(Shortcut))
        n = blocks_per_stage(depth)
        widths = [16] * n + [32] * n + [64] * n
        self.stem = layer(in_channels, 16, 3, 1, batch_norm)
        self.blocks = nn.Sequential(
            *(Block(a, b, shortcut, batch_norm) for a, b in zip([16, *widths], widths, strict=False))
        )
        self.fc = nn.Linear(64, num_classes)
        nn.init.zeros_(self.fc.bias)

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x).relu_()  # (N, 16, 32, 32)
        x = self.blocks(x)  # (N, 64, 8, 8)
        return self.fc(x.mean((2, 3)))  # (N, classes)


def blocks_per_stage(depth: int) -> int:
    valid = range(8, MAX_DEPTH + 1, 6)
    if depth not in valid:
        nearest = sorted(sorted(valid, key=lambda option: abs(option - depth))[:2])
        raise UserError(
            f"Depth {depth} is not 6n + 2 between 8 and {MAX_DEPTH}. "
            f"The nearest valid depths are {nearest[0]} and {nearest[1]}."
        )
    return (depth - 2) // 6
