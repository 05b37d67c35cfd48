"""ImageNet Classification with Deep Convolutional Neural Networks (Krizhevsky, Sutskever and Hinton, 2012).

The net of section 3.5 and Fig. 2, with the initialisation of section 5, which expects pixels on the 0 to 255
scale. Two groups of channels stand for its two GPUs. The paper gives no paddings: these yield its map sizes.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.models.heads import weight_layers
from classics.models.scaling import is_small, scaled

Activation = Literal["relu", "tanh"]
CHANNELS = (96, 256, 384, 384, 256)
ONE_TOWER = (48, 128, 192, 192, 256)


class LocalResponseNorm(nn.Module):
    """Section 3.3: b = a / (k + alpha Σ a²)^0.75, summed over n neighbouring channels.

    torch's own layer divides that sum by n, and is several times slower than a 1×1 convolution with a band of ones.
    """

    band: Tensor

    def __init__(self, channels: int, k: float = 2, n: int = 5, alpha: float = 1e-4) -> None:
        super().__init__()
        self.k, self.alpha = k, alpha
        band = torch.ones(channels, channels).triu(-(n // 2)).tril(n // 2)
        self.register_buffer("band", band[:, :, None, None], persistent=False)

    def forward(self, a: Tensor) -> Tensor:
        if a.dtype == torch.float16:  # here a² overflows from a = 256, so scale first
            shrunk = a * math.sqrt(self.alpha)
            sums = F.conv2d(shrunk * shrunk, self.band)
        else:
            sums = F.conv2d(a * a, self.band).mul_(self.alpha)
        root = sums.add_(self.k).rsqrt()
        return a * (root * root.sqrt())


class AlexNet(nn.Module):
    """Fig. 2: five convolutions and three linear layers. `overlap` chooses section 3.4's overlapping pools.

    `one_tower` gives section 3.2's net for one GPU: one group, with half the kernels in all convolutions but the last.
    """

    depth = 8
    adaptation = ""

    def __init__(
        self,
        lrn: bool = True,
        overlap: bool = True,
        dropout: float = 0.5,
        groups: Literal[1, 2] = 2,
        activation: Activation = "relu",
        bias: float = 1.0,
        width: float = 1.0,
        in_channels: int = 3,
        num_classes: int = 1000,
        image_size: int = 224,
        one_tower: bool | None = None,
    ) -> None:
        super().__init__()
        self.channels = [scaled(channels, width) for channels in (ONE_TOWER if one_tower else CHANNELS)]
        groups = 1 if one_tower else groups
        if is_small(image_size):
            self._build_small(lrn, overlap, dropout, groups, activation, width, in_channels, num_classes, image_size)
            return
        c1, c2, c3, c4, c5 = self.channels
        units, window = scaled(4096, width), 3 if overlap else 2
        act, pool = activation_layer(activation), partial(nn.MaxPool2d, window, stride=2)
        norm = LocalResponseNorm if lrn else nn.Identity
        self.features = nn.Sequential(
            *(nn.Conv2d(in_channels, c1, 11, stride=4, padding=2), act(), norm(c1), pool()),  # (N, 96, 27, 27)
            *(nn.Conv2d(c1, c2, 5, padding=2, groups=groups), act(), norm(c2), pool()),  # (N, 256, 13, 13)
            *(nn.Conv2d(c2, c3, 3, padding=1), act()),
            *(nn.Conv2d(c3, c4, 3, padding=1, groups=groups), act()),
            *(nn.Conv2d(c4, c5, 3, padding=1, groups=groups), act(), pool()),  # (N, 256, 6, 6)
        )
        self.hidden = nn.Sequential(
            *(nn.Linear(c5 * final_side(image_size, window) ** 2, units), act(), nn.Dropout(dropout)),
            *(nn.Linear(units, units), act(), nn.Dropout(dropout)),
        )
        self.fc = nn.Linear(units, num_classes)

        for number, layer in enumerate(weight_layers(self), 1):  # section 5
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.constant_(layer.bias, bias if number in (2, 4, 5, 6, 7) else 0)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.hidden(self.features(x).flatten(1)))

    def _build_small(
        self,
        lrn: bool,
        overlap: bool,
        dropout: float,
        groups: int,
        activation: Activation,
        width: float,
        in_channels: int,
        num_classes: int,
        image_size: int,
    ) -> None:
        """Build the 32-pixel form, which is not in the paper."""
        self.adaptation = (
            "AlexNet's 32-pixel form has a 5×5 first layer of stride 1, padded pools, He initialisation "
            "and linear layers of 1,024 units. It expects unit variance, and its LRN has an alpha of 0.01, not 0.0001."
        )
        c1, c2, c3, c4, c5 = self.channels
        units, act = scaled(1024, width), activation_layer(activation)
        pool = partial(nn.MaxPool2d, 3, 2, padding=1) if overlap else partial(nn.MaxPool2d, 2, 2, ceil_mode=True)
        norm = LocalResponseNorm if lrn else nn.Identity
        self.features = nn.Sequential(
            *(nn.Conv2d(in_channels, c1, 5, padding=2), act(), norm(c1, alpha=1e-2), pool()),  # (N, 96, 16, 16)
            *(nn.Conv2d(c1, c2, 5, padding=2, groups=groups), act(), norm(c2, alpha=1e-2), pool()),  # (N, 256, 8, 8)
            *(nn.Conv2d(c2, c3, 3, padding=1), act()),
            *(nn.Conv2d(c3, c4, 3, padding=1, groups=groups), act()),
            *(nn.Conv2d(c4, c5, 3, padding=1, groups=groups), act(), pool()),  # (N, 256, 4, 4)
        )
        self.hidden = nn.Sequential(
            *(nn.Linear(c5 * math.ceil(image_size / 8) ** 2, units), act(), nn.Dropout(dropout)),
            *(nn.Linear(units, units), act(), nn.Dropout(dropout)),
        )
        self.fc = nn.Linear(units, num_classes)

        for layer in weight_layers(self):
            nn.init.normal_(layer.weight, std=0.01)  # only fc keeps these, but a seed's weights depend on every draw
            nn.init.zeros_(layer.bias)
            if layer is not self.fc:
                nn.init.kaiming_normal_(layer.weight, nonlinearity=activation)


class FourLayerNet(nn.Module):
    """Fig. 1's "four-layer convolutional network", which the paper does not specify.

    Ours has three 5×5 layers, each with a pool, and a linear one, all with torch's default initialisation.
    """

    depth = 4

    def __init__(
        self, activation: Activation = "relu", in_channels: int = 3, num_classes: int = 10, image_size: int = 32
    ) -> None:
        super().__init__()
        act = activation_layer(activation)
        self.features = nn.Sequential()
        for inputs, outputs in ((in_channels, 32), (32, 32), (32, 64)):
            self.features.extend([nn.Conv2d(inputs, outputs, 5, padding=2), act(), nn.MaxPool2d(3, 2, padding=1)])
        self.fc = nn.Linear(64 * math.ceil(image_size / 8) ** 2, num_classes)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.features(x).flatten(1))


def activation_layer(name: Activation) -> Callable[[], nn.Module]:
    return partial(nn.ReLU, inplace=True) if name == "relu" else nn.Tanh


def final_side(image_size: int, window: int) -> int:
    """Return the side of AlexNet's last feature map, which is 6 for the paper's 224 pixels."""
    side = (image_size + 2 * 2 - 11) // 4 + 1  # after the first convolution
    for _pool in range(3):
        side = (side - window) // 2 + 1
    return side
