"""Gradient-Based Learning Applied to Document Recognition (LeCun, Bottou, Bengio and Haffner, 1998).

LeNet-5 in the form in which it is taught, as the lineage's starting point: C3 sees all six maps of S2, the
pools have no weights, and a softmax replaces the RBF outputs. That makes 61,706 parameters, not 60,000.
"""

import torch.nn.functional as F
from torch import Tensor, nn

SIZE = 32


class LeNet(nn.Module):
    """Fig. 2, with its layers' names: two convolutions with pools, then three fully connected layers."""

    depth = 5

    def __init__(self, in_channels: int = 1, num_classes: int = 10, image_size: int = SIZE) -> None:
        super().__init__()
        self.adaptation = "LeNet-5 has full connections in C3, plain average pooling and a softmax output."
        self.resizes = image_size != SIZE
        if self.resizes:
            self.adaptation += " Its images are resized to 32 pixels."
        self.c1, self.c3 = nn.Conv2d(in_channels, 6, 5), nn.Conv2d(6, 16, 5)
        self.c5, self.f6, self.fc = nn.Linear(16 * 5 * 5, 120), nn.Linear(120, 84), nn.Linear(84, num_classes)

    def forward(self, x: Tensor) -> Tensor:
        if self.resizes:
            x = F.interpolate(x, (SIZE, SIZE), mode="bilinear", antialias=True)
        x = F.avg_pool2d(self.c1(x).tanh(), 2)  # (N, 6, 14, 14)
        x = F.avg_pool2d(self.c3(x).tanh(), 2)  # (N, 16, 5, 5)
        return self.fc(self.f6(self.c5(x.flatten(1)).tanh()).tanh())
