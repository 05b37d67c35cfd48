"""ImageNet Classification with Deep Convolutional Neural Networks (Krizhevsky, Sutskever and Hinton, 2012).

The net of section 3.5 and Fig. 2, with the initialisation of section 5, which expects pixels on the 0 to 255
scale. Two groups of channels stand for its two GPUs. The paper gives no paddings: these yield its map sizes.
"""

from typing import Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.models.scaling import is_small, scaled

Activation = Literal["relu", "tanh"]
ADAPTATION = (
    "AlexNet's 32-pixel form has a 5×5 first layer of stride 1, padded pools, He initialisation "
    "and linear layers of 1,024 units. It expects unit variance, and its LRN takes activations for ten times as large."
)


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
        root = F.conv2d(a * a, self.band).mul_(self.alpha).add_(self.k).rsqrt()
        return a * (root * root.sqrt())


class AlexNet(nn.Module):
    depth = 8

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
    ) -> None:
        super().__init__()
        small = is_small(image_size)
        self.adaptation = ADAPTATION * small
        c1, c2, c3, c4, c5, units = (scaled(c, width) for c in (96, 256, 384, 384, 256, 1024 if small else 4096))

        def act() -> nn.Module:
            return _activation(activation)

        def norm(channels: int) -> nn.Module:
            return LocalResponseNorm(channels, alpha=1e-2 if small else 1e-4) if lrn else nn.Identity()

        def pool() -> nn.Module:  # section 3.4
            return nn.MaxPool2d(3, 2, padding=int(small)) if overlap else nn.MaxPool2d(2, 2, ceil_mode=small)

        first = nn.Conv2d(in_channels, c1, 5, padding=2) if small else nn.Conv2d(in_channels, c1, 11, 4, padding=2)
        self.features = nn.Sequential(
            *(first, act(), norm(c1), pool()),  # (N, 96, 27, 27)
            *(nn.Conv2d(c1, c2, 5, padding=2, groups=groups), act(), norm(c2), pool()),  # (N, 256, 13, 13)
            *(nn.Conv2d(c2, c3, 3, padding=1), act()),
            *(nn.Conv2d(c3, c4, 3, padding=1, groups=groups), act()),
            *(nn.Conv2d(c4, c5, 3, padding=1, groups=groups), act(), pool()),  # (N, 256, 6, 6)
        )
        side = -(-image_size // 8) if small else ((image_size - 7) // 4 + 1 - 7 * overlap) // 8
        self.hidden = nn.Sequential(
            *(nn.Linear(c5 * side * side, units), act(), nn.Dropout(dropout)),
            *(nn.Linear(units, units), act(), nn.Dropout(dropout)),
        )
        self.fc = nn.Linear(units, num_classes)

        layers = [layer for layer in self.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
        for number, layer in enumerate(layers, 1):
            assert layer.bias is not None
            nn.init.normal_(layer.weight, std=0.01)
            nn.init.constant_(layer.bias, bias if number in (2, 4, 5, 6, 7) and not small else 0)
            if small and layer is not self.fc:
                nn.init.kaiming_normal_(layer.weight, nonlinearity=activation)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.hidden(self.features(x).flatten(1)))


class FourLayerNet(nn.Module):
    """Fig. 1's "four-layer convolutional network", which the paper does not specify.

    Ours has three 5×5 layers, each with a pool, and a linear one, all with torch's default initialisation.
    """

    depth = 4

    def __init__(
        self, activation: Activation = "relu", in_channels: int = 3, num_classes: int = 10, image_size: int = 32
    ) -> None:
        super().__init__()
        self.features = nn.Sequential()
        for inputs, outputs in ((in_channels, 32), (32, 32), (32, 64)):
            conv = nn.Conv2d(inputs, outputs, 5, padding=2)
            self.features.extend([conv, _activation(activation), nn.MaxPool2d(3, 2, padding=1)])
        self.fc = nn.Linear(64 * (-(-image_size // 8)) ** 2, num_classes)

    def forward(self, x: Tensor) -> Tensor:
        return self.fc(self.features(x).flatten(1))


def _activation(name: Activation) -> nn.Module:
    return nn.ReLU(inplace=True) if name == "relu" else nn.Tanh()
