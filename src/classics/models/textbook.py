"""A net of no paper, in which the cause of vanishing gradients and each of its cures is a switch."""

from typing import Literal

from torch import Tensor, nn

from classics.errors import UserError

CHANNELS = 16
MAX_DEPTH = 1000


class TextbookNet(nn.Module):
    """`depth` - 1 convolutions of 16 channels, and a linear layer on their mean. All start from He initialisation.

    A sigmoid's slope is 1/4 at most, so each such layer shrinks the gradient on its way to the input. A ReLU's slope
    is 1 where it is active, batch norm restores each layer's scale, and `shortcuts` lead around every layer.
    """

    def __init__(
        self,
        depth: int = 20,
        activation: Literal["sigmoid", "relu"] = "sigmoid",
        batch_norm: bool = False,
        shortcuts: bool = False,
        in_channels: int = 3,
        num_classes: int = 10,
    ) -> None:
        super().__init__()
        if not 2 <= depth <= MAX_DEPTH:
            raise UserError(f"model.depth={depth} is out of range. Choose from 2 to {MAX_DEPTH}.")
        self.depth, self.shortcuts = depth, shortcuts
        self.layers = nn.ModuleList()
        for inputs in [in_channels] + [CHANNELS] * (depth - 2):
            conv = nn.Conv2d(inputs, CHANNELS, 3, padding=1, bias=False)
            nn.init.kaiming_normal_(conv.weight, nonlinearity="relu")
            norm = nn.BatchNorm2d(CHANNELS) if batch_norm else nn.Identity()
            self.layers.append(nn.Sequential(conv, norm, nn.Sigmoid() if activation == "sigmoid" else nn.ReLU()))
        self.fc = nn.Linear(CHANNELS, num_classes)

    def forward(self, x: Tensor) -> Tensor:
        first, *others = self.layers
        x = first(x)
        for layer in others:
            x = x + layer(x) if self.shortcuts else layer(x)
        return self.fc(x.mean((2, 3)))
