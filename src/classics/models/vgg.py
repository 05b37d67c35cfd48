"""Very Deep Convolutional Networks for Large-Scale Image Recognition (Simonyan and Zisserman, arXiv 1409.1556).

The six configurations of Table 1, and section 4.1's net B with one 5×5 layer for each 3×3 pair. A larger
image than the net was built for is evaluated densely (section 3.2). Both initialisations expect pixels on
the 0 to 255 scale. Glorot's is the default, since the authors found that it makes pre-training net A unnecessary.
"""

from typing import Literal

import torch.nn.functional as F
from torch import Tensor, nn

from classics.models.alexnet import LocalResponseNorm
from classics.models.scaling import is_small, scaled

Configuration = Literal["A", "A-LRN", "B", "B-5x5", "C", "D", "E"]
WIDTHS = (64, 128, 256, 512, 512)
KERNELS = {  # by stage
    "A": ("3", "3", "33", "33", "33"),
    "A-LRN": ("3", "3", "33", "33", "33"),
    "B": ("33", "33", "33", "33", "33"),
    "B-5x5": ("5", "5", "5", "5", "5"),
    "C": ("33", "33", "331", "331", "331"),
    "D": ("33", "33", "333", "333", "333"),
    "E": ("33", "33", "3333", "3333", "3333"),
}
ADAPTATION = "VGG's 32-pixel form has linear layers of 512 units and He initialisation, and expects unit variance."


class VGG(nn.Module):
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
        small = is_small(image_size)
        self.adaptation = ADAPTATION * small
        self.depth = sum(map(len, KERNELS[configuration])) + 3
        self.features = nn.Sequential()
        channels = in_channels
        for kernels, outputs in zip(KERNELS[configuration], (scaled(c, width) for c in WIDTHS), strict=True):
            for size in map(int, kernels):
                self.features.extend([nn.Conv2d(channels, outputs, size, padding=size // 2), nn.ReLU(inplace=True)])
                channels = outputs
            self.features.append(nn.MaxPool2d(2, ceil_mode=small))
        if configuration == "A-LRN":
            self.features.insert(2, LocalResponseNorm(scaled(WIDTHS[0], width)))

        self.side = -(-image_size // 32) if small else 7
        units = scaled(512 if small else 4096, width)
        self.hidden = nn.Sequential(
            *(nn.Linear(channels * self.side**2, units), nn.ReLU(inplace=True), nn.Dropout(dropout)),
            *(nn.Linear(units, units), nn.ReLU(inplace=True), nn.Dropout(dropout)),
        )
        self.fc = nn.Linear(units, num_classes)

        for layer in self.modules():
            if isinstance(layer, nn.Conv2d | nn.Linear) and layer.bias is not None:
                nn.init.zeros_(layer.bias)
                if init == "gaussian" or (small and layer is self.fc):
                    nn.init.normal_(layer.weight, std=0.01)
                elif small:
                    nn.init.kaiming_normal_(layer.weight, nonlinearity="relu")
                else:
                    nn.init.xavier_uniform_(layer.weight)

    def forward(self, x: Tensor) -> Tensor:
        x = self.features(x)  # (N, 512, 7, 7), or larger
        windows = F.unfold(x, self.side).transpose(1, 2)  # (N, positions, 512 × 7 × 7): one position at 224 pixels
        return self.fc(self.hidden(windows.flatten(0, 1))).view(len(x), windows.shape[1], -1).mean(1)
