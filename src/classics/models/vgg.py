"""Very Deep Convolutional Networks for Large-Scale Image Recognition (Simonyan and Zisserman, arXiv 1409.1556).

The six configurations of Table 1, and section 4.1's net B with one 5×5 layer for each 3×3 pair. A larger
image than the net was built for is evaluated densely (section 3.2). Both initialisations expect pixels on
the 0 to 255 scale. Glorot's is the default, since the authors found that it makes pre-training net A unnecessary.
"""

import math
from typing import Literal

import torch.nn.functional as F
from torch import Tensor, nn

from classics.models.alexnet import LocalResponseNorm
from classics.models.heads import weight_layers
from classics.models.scaling import is_small, scaled

Configuration = Literal["A", "A-LRN", "B", "B-5x5", "C", "D", "E"]
CHANNELS = (64, 128, 256, 512, 512)
TABLE_1 = {  # the kernel sizes in each of the five stages
    "A": ([3], [3], [3, 3], [3, 3], [3, 3]),
    "A-LRN": ([3], [3], [3, 3], [3, 3], [3, 3]),
    "B": ([3, 3], [3, 3], [3, 3], [3, 3], [3, 3]),
    "B-5x5": ([5], [5], [5], [5], [5]),
    "C": ([3, 3], [3, 3], [3, 3, 1], [3, 3, 1], [3, 3, 1]),
    "D": ([3, 3], [3, 3], [3, 3, 3], [3, 3, 3], [3, 3, 3]),
    "E": ([3, 3], [3, 3], [3, 3, 3, 3], [3, 3, 3, 3], [3, 3, 3, 3]),
}


def convolutions(configuration: Configuration, width: float, in_channels: int) -> nn.Sequential:
    """One column of Table 1, down to its last pool: five stages of convolutions, each ending in a max pool."""
    layers, inputs = nn.Sequential(), in_channels
    for sizes, channels in zip(TABLE_1[configuration], CHANNELS, strict=True):
        outputs = scaled(channels, width)
        for size in sizes:
            layers.extend([nn.Conv2d(inputs, outputs, size, padding=size // 2), nn.ReLU(inplace=True)])
            inputs = outputs
        layers.append(nn.MaxPool2d(2))
    if configuration == "A-LRN":
        layers.insert(2, LocalResponseNorm(scaled(CHANNELS[0], width)))  # after the first ReLU
    return layers


def fully_connected(inputs: int, units: int, dropout: float) -> nn.Sequential:
    """Table 1's two FC-4096 layers."""
    return nn.Sequential(
        *(nn.Linear(inputs, units), nn.ReLU(inplace=True), nn.Dropout(dropout)),
        *(nn.Linear(units, units), nn.ReLU(inplace=True), nn.Dropout(dropout)),
    )


class VGG(nn.Module):
    """Table 1. Configuration D is known as VGG-16, and E as VGG-19."""

    adaptation = ""

    def __init__(
        self,
        configuration: Configuration = "D",
        init: Literal["glorot", "gaussian"] = "glorot",
        dropout: float = 0.5,
        width: float = 1.0,
        in_channels: int = 3,
        num_classes: int = 1000,
        image_size: int = 224,
    ) -> None:
        super().__init__()
        self.depth = sum(len(sizes) for sizes in TABLE_1[configuration]) + 3
        self.features = convolutions(configuration, width, in_channels)
        if is_small(image_size):
            self._build_small(init, dropout, width, num_classes, image_size)
            return
        self.side, units = 7, scaled(4096, width)
        self.hidden = fully_connected(scaled(512, width) * 7 * 7, units, dropout)
        self.fc = nn.Linear(units, num_classes)

        for layer in weight_layers(self):  # section 3.1
            nn.init.zeros_(layer.bias)
            if init == "gaussian":
                nn.init.normal_(layer.weight, std=0.01)
            else:
                nn.init.xavier_uniform_(layer.weight)

    def forward(self, x: Tensor) -> Tensor:
        x = self.features(x)  # (N, 512, 7, 7), or larger
        windows = F.unfold(x, self.side).transpose(1, 2)  # (N, positions, 512 × 7 × 7): one position at 224 pixels
        logits = self.fc(self.hidden(windows.flatten(0, 1)))
        return logits.view(len(x), windows.shape[1], -1).mean(1)

    def _build_small(self, init: str, dropout: float, width: float, num_classes: int, image_size: int) -> None:
        """Build the rest of the 32-pixel form, which is not in the paper."""
        self.adaptation = (
            "VGG's 32-pixel form has linear layers of 512 units and He initialisation, and expects unit variance."
        )
        for layer in self.features:
            if isinstance(layer, nn.MaxPool2d):
                layer.ceil_mode = True  # so that a map of one pixel survives
        self.side, units = math.ceil(image_size / 32), scaled(512, width)
        self.hidden = fully_connected(scaled(512, width) * self.side**2, units, dropout)
        self.fc = nn.Linear(units, num_classes)

        for layer in weight_layers(self):
            nn.init.zeros_(layer.bias)
            if init == "gaussian" or layer is self.fc:
                nn.init.normal_(layer.weight, std=0.01)
            else:
                nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
