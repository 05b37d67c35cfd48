"""The ViT paper's "ResNet (BiT)": bottlenecks with group norm and standardised kernels (section 4.1).

It is the baseline there, and the hybrid's stem. Small images get a 3×3 first layer of stride 1 and no pool.
"""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.layers import GroupNorm
from classics.models.scaling import is_small, scaled

ADAPTATION = "The ResNet's 32-pixel form has a 3×3 first layer of stride 1 and no max pool."


class StandardisedConv(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        variance, mean = torch.var_mean(self.weight, (1, 2, 3), correction=0, keepdim=True)
        return F.conv2d(x, (self.weight - mean) * (variance + 1e-5).rsqrt(), None, self.stride, self.padding)


def layer(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    conv = StandardisedConv(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(conv, GroupNorm(math.gcd(32, outputs // 2), outputs))


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        narrow = outputs // 4
        self.first, self.second = layer(inputs, narrow, 1), layer(narrow, narrow, 3, stride)
        self.third = layer(narrow, outputs, 1)
        nn.init.zeros_(self.third.get_parameter("1.weight"))  # each block starts as the identity
        self.shortcut = layer(inputs, outputs, 1, stride) if inputs != outputs else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return (self.third(self.second(self.first(x).relu_()).relu_()) + self.shortcut(x)).relu_()


class Stages(nn.Sequential):
    """Images to a feature map with `channels` channels, `stride` times smaller."""

    def __init__(self, blocks: Sequence[int], width: float, in_channels: int, image_size: int) -> None:
        if not (1 <= len(blocks) <= 4 and all(1 <= count <= 100 for count in blocks)):
            raise UserError(f"A ResNet takes one to four stages of 1 to 100 blocks, as [3,4,6,3], not {list(blocks)}.")
        small = is_small(image_size)
        channels = base = scaled(64, width)
        super().__init__(layer(in_channels, base, *((3, 1) if small else (7, 2))), nn.ReLU(inplace=True))
        self.append(nn.Identity() if small else nn.MaxPool2d(3, 2, padding=1))
        for stage, count in enumerate(blocks):
            for stride in [2 if stage else 1] + [1] * (count - 1):
                self.append(Bottleneck(channels, channels := 4 * base << stage, stride))
        self.channels, self.stride = channels, (1 if small else 4) << (len(blocks) - 1)


class BiT(nn.Module):
    def __init__(
        self,
        blocks: Sequence[int] = (3, 4, 6, 3),
        width: float = 1.0,
        in_channels: int = 3,
        num_classes: int = 1000,
        image_size: int = 224,
    ) -> None:
        super().__init__()
        self.depth, self.adaptation = 3 * sum(blocks) + 2, ADAPTATION * is_small(image_size)
        self.stages = Stages(blocks, width, in_channels, image_size)
        self.fc = nn.Linear(self.stages.channels, num_classes)
        nn.init.zeros_(self.fc.weight)
        nn.init.zeros_(self.fc.bias)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.stages(x).mean((2, 3)))
