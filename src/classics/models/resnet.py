"""Deep Residual Learning for Image Recognition (He, Zhang, Ren and Sun, arXiv 1512.03385).

The ImageNet nets of Table 1 and the CIFAR-10 nets of section 4.2, with the shortcut options of section 4.1.

Where the paper is silent: option A puts its zero channels after the kept ones, He initialisation
uses the fan-out, and the final linear layer keeps torch's default weights with a zero bias.
Not in the paper: `batch_norm=False`, which gives each convolution a bias instead, and `stride_in="3x3"`, the
"v1.5" of most published weights. The paper's bottleneck has its stride in the first 1×1 layer.
"""

from typing import Literal, get_args

import torch.nn.functional as F
from torch import Tensor, nn

from classics.errors import UserError, unknown
from classics.models.scaling import is_small, scaled

Shortcut = Literal["none", "A", "B", "C"]
MAX_DEPTH = 1202
TABLE_1 = {18: (2, 2, 2, 2), 34: (3, 4, 6, 3), 50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3)}


def layer(inputs: int, outputs: int, size: int, stride: int, batch_norm: bool) -> nn.Sequential:
    """A convolution with batch norm "right after" it and before the activation (section 3.4)."""
    conv = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=not batch_norm)
    nn.init.kaiming_normal_(conv.weight, mode="fan_out", nonlinearity="relu")
    if conv.bias is not None:
        nn.init.zeros_(conv.bias)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs)) if batch_norm else nn.Sequential(conv)


class PaddedIdentity(nn.Module):
    """Option A across a change of shape: every second pixel, and zeros for the new channels."""

    def __init__(self, new_channels: int, stride: int) -> None:
        super().__init__()
        self.new_channels, self.stride = new_channels, stride

    def forward(self, x: Tensor) -> Tensor:
        kept = F.avg_pool2d(x, 1, self.stride)  # x[:, :, ::2, ::2], with a gradient that stays channels-last
        return F.pad(kept, (0, 0, 0, 0, 0, self.new_channels))


def shortcut_of(option: Shortcut, inputs: int, outputs: int, stride: int, batch_norm: bool) -> nn.Module | None:
    """Return a block's shortcut under one of section 4.1's options, or None for a plain net."""
    if option not in get_args(Shortcut):
        raise unknown("shortcut", option, get_args(Shortcut))
    reshapes = outputs != inputs or stride > 1
    if option == "none":
        return None
    if option == "C" or (option == "B" and reshapes):
        return layer(inputs, outputs, 1, stride, batch_norm)
    return PaddedIdentity(outputs - inputs, stride) if reshapes else nn.Identity()


class Block(nn.Module):
    """Fig. 2: y = F(x) + x (eq. 1), or F(x) + W_s x (eq. 2). In a plain net, y = F(x)."""

    def __init__(self, inputs: int, outputs: int, stride: int, shortcut: Shortcut, batch_norm: bool) -> None:
        super().__init__()
        self.first = layer(inputs, outputs, 3, stride, batch_norm)
        self.second = layer(outputs, outputs, 3, 1, batch_norm)
        self.shortcut = shortcut_of(shortcut, inputs, outputs, stride, batch_norm)

    def residual(self, x: Tensor) -> Tensor:
        return self.second(self.first(x).relu_())

    def forward(self, x: Tensor) -> Tensor:
        y = self.residual(x)
        if self.shortcut is not None:
            y += self.shortcut(x)
        return y.relu_()


class Bottleneck(Block):
    """Fig. 5, right: F narrows to a quarter of the channels around its 3×3 layer."""

    def __init__(self, inputs: int, outputs: int, stride: int, shortcut: Shortcut, stride_in: str) -> None:
        nn.Module.__init__(self)
        strides = (stride, 1) if stride_in == "1x1" else (1, stride)
        self.first = layer(inputs, outputs // 4, 1, strides[0], True)
        self.second = layer(outputs // 4, outputs // 4, 3, strides[1], True)
        self.third = layer(outputs // 4, outputs, 1, 1, True)
        self.shortcut = shortcut_of(shortcut, inputs, outputs, stride, True)

    def residual(self, x: Tensor) -> Tensor:
        return self.third(super().residual(x).relu_())


class ResNet(nn.Module):
    """Table 1: a 7×7 convolution and a pool, four stages of blocks, and a linear layer."""

    adaptation = ""

    def __init__(
        self,
        depth: Literal[18, 34, 50, 101, 152] = 50,
        shortcut: Shortcut = "B",
        stride_in: Literal["1x1", "3x3"] = "1x1",
        width: float = 1.0,
        in_channels: int = 3,
        num_classes: int = 1000,
        image_size: int = 224,
    ) -> None:
        super().__init__()
        self.depth, base = depth, scaled(64, width)
        if is_small(image_size):
            self._build_small_stem(in_channels, base)
        else:
            self.stem = layer(in_channels, base, 7, stride=2, batch_norm=True)
            self.pool: nn.Module = nn.MaxPool2d(3, 2, padding=1)
        self.blocks, channels = nn.Sequential(), base
        for stage, count in enumerate(TABLE_1[depth]):  # conv2_x to conv5_x
            inner = base * 2**stage  # 64, 128, 256 or 512: the channels of the 3×3 layers
            for index in range(count):
                stride = 2 if stage > 0 and index == 0 else 1
                if depth < 50:
                    outputs = inner
                    self.blocks.append(Block(channels, outputs, stride, shortcut, batch_norm=True))
                else:
                    outputs = 4 * inner
                    self.blocks.append(Bottleneck(channels, outputs, stride, shortcut, stride_in))
                channels = outputs
        self.fc = nn.Linear(channels, num_classes)
        nn.init.zeros_(self.fc.bias)

    def forward(self, x: Tensor) -> Tensor:
        x = self.pool(self.stem(x).relu_())  # (N, 64, 56, 56)
        x = self.blocks(x)  # (N, 512 or 2048, 7, 7)
        return self.fc(x.mean((2, 3)))

    def _build_small_stem(self, in_channels: int, channels: int) -> None:
        """Build the stem of the 32-pixel form, which is not in the paper."""
        self.adaptation = "The ImageNet ResNet's 32-pixel form has a 3×3 first layer of stride 1 and no max pool."
        self.stem = layer(in_channels, channels, 3, stride=1, batch_norm=True)
        self.pool = nn.Identity()


class CifarResNet(nn.Module):
    """Section 4.2's net of 6n + 2 layers: a 3×3 convolution, three stages of n blocks, and a linear layer."""

    def __init__(
        self,
        depth: int = 20,
        shortcut: Shortcut = "A",
        batch_norm: bool = True,
        in_channels: int = 3,
        num_classes: int = 10,
    ) -> None:
        super().__init__()
        self.depth, n = depth, blocks_per_stage(depth)
        self.stem = layer(in_channels, 16, 3, 1, batch_norm)
        self.blocks, channels = nn.Sequential(), 16
        for outputs in [16] * n + [32] * n + [64] * n:
            stride = 2 if outputs > channels else 1
            self.blocks.append(Block(channels, outputs, stride, shortcut, batch_norm))
            channels = outputs
        self.fc = nn.Linear(64, num_classes)
        nn.init.zeros_(self.fc.bias)

    def forward(self, x: Tensor) -> Tensor:
        x = self.stem(x).relu_()  # (N, 16, 32, 32)
        x = self.blocks(x)  # (N, 64, 8, 8)
        return self.fc(x.mean((2, 3)))  # (N, classes)


def blocks_per_stage(depth: int) -> int:
    """Return n for a depth of 6n + 2, and refuse any other depth."""
    valid = range(8, MAX_DEPTH + 1, 6)
    if depth not in valid:
        nearest = sorted(sorted(valid, key=lambda option: abs(option - depth))[:2])
        raise UserError(
            f"Depth {depth} is not 6n + 2 between 8 and {MAX_DEPTH}. "
            f"The nearest valid depths are {nearest[0]} and {nearest[1]}."
        )
    return (depth - 2) // 6
