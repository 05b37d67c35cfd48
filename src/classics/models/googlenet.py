"""Going Deeper with Convolutions (Szegedy et al., arXiv 1409.4842).

GoogLeNet as in Table 1 and Fig. 3: 5×5 kernels, LRN, and no batch norm. Where the paper is silent, it follows
the Caffe replication that the first author helped with: the paddings, the LRN's constants, and an
initialisation that expects pixels on the 0 to 255 scale.
"""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.alexnet import LocalResponseNorm
from classics.models.heads import weight_layers
from classics.models.scaling import is_small, scaled

# Table 1: #1×1, #3×3 reduce, #3×3, #5×5 reduce, #5×5, pool proj.
TABLE_1 = {
    "3a": (64, 96, 128, 16, 32, 32),
    "3b": (128, 128, 192, 32, 96, 64),
    "4a": (192, 96, 208, 16, 48, 64),
    "4b": (160, 112, 224, 24, 64, 64),
    "4c": (128, 128, 256, 24, 64, 64),
    "4d": (112, 144, 288, 32, 64, 64),
    "4e": (256, 160, 320, 32, 128, 128),
    "5a": (256, 160, 320, 32, 128, 128),
    "5b": (384, 192, 384, 48, 128, 128),
}
POOL_BEFORE = ("4a", "5a")
AUXILIARY_ON = ("4a", "4d")


def conv(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, padding=size // 2), nn.ReLU(inplace=True))


class Inception(nn.Module):
    """Fig. 2b. Without `reductions`, the 3×3 and 5×5 layers read the whole input, as in Fig. 2a."""

    def __init__(self, inputs: int, widths: list[int], reductions: bool) -> None:
        super().__init__()
        one, reduce_3, three, reduce_5, five, projection = widths

        def branch(reduced: int, outputs: int, size: int) -> nn.Module:
            if not reductions:
                return conv(inputs, outputs, size)
            return nn.Sequential(conv(inputs, reduced, 1), conv(reduced, outputs, size))

        pool = nn.Sequential(nn.MaxPool2d(3, 1, padding=1), conv(inputs, projection, 1))
        self.branches = nn.ModuleList(
            [conv(inputs, one, 1), branch(reduce_3, three, 3), branch(reduce_5, five, 5), pool]
        )
        self.outputs = one + three + five + projection

    def forward(self, x: Tensor) -> Tensor:
        return torch.cat([branch(x) for branch in self.branches], 1)


def auxiliary_head(pool: nn.Module, inputs: int, width: float, num_classes: int) -> nn.Sequential:
    """Section 5's extra classifier on a middle layer. `pool` reduces that layer's map to 4×4."""
    channels, units = scaled(128, width), scaled(1024, width)
    hidden = nn.Linear(channels * 4 * 4, units), nn.ReLU(inplace=True), nn.Dropout(0.7)
    return nn.Sequential(pool, conv(inputs, channels, 1), nn.Flatten(), *hidden, nn.Linear(units, num_classes))


class GoogLeNet(nn.Module):
    """Table 1: a stem, nine Inception modules and a linear layer.

    In training it returns a tuple: its own logits, then those of the auxiliary heads. `inceptions` keeps only that
    many modules, for a net that trains quickly.
    """

    auxiliary_weight = 0.3  # of each auxiliary head's loss (section 5)
    adaptation = ""

    def __init__(
        self,
        auxiliary: bool = True,
        reductions: bool = True,
        dropout: float = 0.4,
        width: float = 1.0,
        in_channels: int = 3,
        num_classes: int = 1000,
        image_size: int = 224,
        inceptions: int | None = None,
    ) -> None:
        super().__init__()
        if inceptions is not None and not 1 <= inceptions <= len(TABLE_1):
            raise UserError(f"model.inceptions={inceptions} is out of range. Choose from 1 to {len(TABLE_1)}.")
        self.table = dict(list(TABLE_1.items())[:inceptions])
        self.depth = 4 + len(self.table) * (2 if reductions else 1)
        self.dropout = dropout
        if is_small(image_size):
            self._build_small(auxiliary, reductions, width, in_channels, num_classes)
            return
        c1, c2 = scaled(64, width), scaled(192, width)
        middle = conv(c1, c1, 1), conv(c1, c2, 3)
        pool, norm = nn.MaxPool2d(3, 2, ceil_mode=True), partial(LocalResponseNorm, k=1, alpha=1e-4 / 5)
        self.stem = nn.Sequential(conv(in_channels, c1, 7, stride=2), pool, norm(c1), *middle, norm(c2), pool)
        self.pool = nn.MaxPool2d(3, 2, ceil_mode=True)
        self._add_inceptions(c2, nn.AvgPool2d(5, 3) if auxiliary else None, reductions, width, num_classes)

        for layer in weight_layers(self):
            nn.init.kaiming_uniform_(layer.weight, nonlinearity="linear")  # Caffe's "xavier"
            nn.init.constant_(layer.bias, 0 if _gives_logits(layer, num_classes) else 0.2)

    def _add_inceptions(
        self, channels: int, auxiliary_pool: nn.Module | None, reductions: bool, width: float, num_classes: int
    ) -> None:
        """Add all that follows the stem. Without an `auxiliary_pool` there are no auxiliary heads."""
        self.inceptions, self.auxiliary = nn.ModuleDict(), nn.ModuleDict()
        for name, widths in self.table.items():
            module = Inception(channels, [scaled(each, width) for each in widths], reductions)
            self.inceptions[name] = module
            channels = module.outputs
            if auxiliary_pool is not None and name in AUXILIARY_ON:
                self.auxiliary[name] = auxiliary_head(auxiliary_pool, channels, width, num_classes)
        self.fc = nn.Linear(channels, num_classes)

    def forward(self, x: Tensor) -> Tensor | tuple[Tensor, ...]:
        x = self.stem(x)  # (N, 192, 28, 28)
        auxiliary_logits = []
        for name, module in self.inceptions.items():
            x = module(self.pool(x) if name in POOL_BEFORE else x)
            if self.training and name in self.auxiliary:
                auxiliary_logits.append(self.auxiliary[name](x))
        logits = self.fc(F.dropout(x.mean((2, 3)), self.dropout, self.training))
        return (logits, *auxiliary_logits) if auxiliary_logits else logits

    def _build_small(self, auxiliary: bool, reductions: bool, width: float, in_channels: int, num_classes: int) -> None:
        """Build the 32-pixel form, which is not in the paper."""
        self.adaptation = (
            "GoogLeNet's 32-pixel form has a 3×3 first layer of stride 1, one pool in its stem, no LRN and "
            "He initialisation, and expects unit variance."
        )
        c1, c2 = scaled(64, width), scaled(192, width)
        middle = conv(c1, c1, 1), conv(c1, c2, 3)
        self.stem = nn.Sequential(conv(in_channels, c1, 3), nn.MaxPool2d(3, 2, padding=1), *middle)
        self.pool = nn.MaxPool2d(3, 2, padding=1)
        self._add_inceptions(c2, nn.AdaptiveAvgPool2d(4) if auxiliary else None, reductions, width, num_classes)

        for layer in weight_layers(self):
            nn.init.kaiming_uniform_(layer.weight, nonlinearity="relu")
            nn.init.zeros_(layer.bias)
            if _gives_logits(layer, num_classes):
                nn.init.normal_(layer.weight, std=1e-3)


def _gives_logits(layer: nn.Module, num_classes: int) -> bool:
    return isinstance(layer, nn.Linear) and layer.out_features == num_classes
