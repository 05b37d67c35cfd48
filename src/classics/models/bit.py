"""The ViT paper's "ResNet (BiT)": bottlenecks with group norm and standardised kernels (section 4.1).

That paper uses it as the baseline for ViT, and as the stem of the hybrid.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.layers import GroupNorm
from classics.models.scaling import is_small, scaled


class StandardisedConv(nn.Conv2d):
    """Weight standardisation: each kernel is brought to mean 0 and variance 1 before it is applied."""

    def forward(self, x: Tensor) -> Tensor:
        variance, mean = torch.var_mean(self.weight, (1, 2, 3), correction=0, keepdim=True)
        return self._conv_forward(x, (self.weight - mean) * (variance + 1e-5).rsqrt(), self.bias)


def layer(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    """A standardised convolution, then group norm in up to 32 groups."""
    conv = StandardisedConv(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(conv, GroupNorm(math.gcd(32, outputs // 2), outputs))


class Bottleneck(nn.Module):
    """ResNet's 1×1, 3×3, 1×1 block, with its stride in the 3×3 layer."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        narrow = outputs // 4
        self.first, self.second = layer(inputs, narrow, 1), layer(narrow, narrow, 3, stride)
        self.third = layer(narrow, outputs, 1)
        nn.init.zeros_(self.third.get_parameter("1.weight"))  # each block starts as the identity
        self.shortcut = layer(inputs, outputs, 1, stride) if inputs != outputs else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        y = self.first(x).relu_()
        y = self.second(y).relu_()
        return (self.third(y) + self.shortcut(x)).relu_()


class Stages(nn.Sequential):
    """The ResNet without its head. Its feature map has `channels` channels, and is `stride` times smaller."""

    def __init__(self, blocks: Sequence[int], width: float, in_channels: int, image_size: int) -> None:
        if not (1 <= len(blocks) <= 4 and all(1 <= count <= 100 for count in blocks)):
            raise UserError(f"A ResNet takes one to four stages of 1 to 100 blocks, as [3,4,6,3], not {list(blocks)}.")
        super().__init__()
        base = scaled(64, width)
        if is_small(image_size):
            self._build_small_stem(in_channels, base)
        else:
            self.extend([layer(in_channels, base, 7, stride=2), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, padding=1)])
            self.stride, self.adaptation = 4, ""
        self.channels = base
        for stage, count in enumerate(blocks):
            outputs = 4 * base * 2**stage
            for index in range(count):
                stride = 2 if stage > 0 and index == 0 else 1
                self.append(Bottleneck(self.channels, outputs, stride))
                self.channels = outputs
                self.stride *= stride

    def _build_small_stem(self, in_channels: int, channels: int) -> None:
        """Build the stem of the 32-pixel form, which is not in the paper."""
        self.adaptation = "The ResNet's 32-pixel form has a 3×3 first layer of stride 1 and no max pool."
        self.extend([layer(in_channels, channels, 3), nn.ReLU(inplace=True), nn.Identity()])
        self.stride = 1


class BiT(nn.Module):
    """A ResNet classifier with this many `blocks` in each stage. The default is ResNet-50."""

    def __init__(
        self,
        blocks: Sequence[int] = (3, 4, 6, 3),
        width: float = 1.0,
        in_channels: int = 3,
        num_classes: int = 1000,
        image_size: int = 224,
    ) -> None:
        super().__init__()
        self.stages = Stages(blocks, width, in_channels, image_size)
        self.depth, self.adaptation = 3 * sum(blocks) + 2, self.stages.adaptation
        self.fc = nn.Linear(self.stages.channels, num_classes)
        nn.init.zeros_(self.fc.weight)
        nn.init.zeros_(self.fc.bias)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.stages(x).mean((2, 3)))
