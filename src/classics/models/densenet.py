"""Densely Connected Convolutional Networks (Huang, Liu, van der Maaten and Weinberger, arXiv 1608.06993).

The ImageNet nets of Table 1, and on small images the three-block nets of Table 2. A basic net's first layer
has 16 channels, as in the paper; the authors' later code gives it 2k, which no longer matches Table 2.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from classics.errors import UserError
from classics.models.scaling import is_small

TABLE_1 = {121: (6, 12, 24, 16), 161: (6, 12, 36, 24), 169: (6, 12, 32, 32), 201: (6, 12, 48, 32), 264: (6, 12, 64, 48)}
MAX_DEPTH = 1000


class Composite(nn.Module):
    """Section 3's H: batch norm, ReLU and a convolution, with dropout where there is no augmentation."""

    def __init__(self, inputs: int, outputs: int, size: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.dropout = nn.BatchNorm2d(inputs), dropout
        self.conv = nn.Conv2d(inputs, outputs, size, padding=size // 2, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return F.dropout(self.conv(self.norm(x).relu_()), self.dropout, self.training)


class Layer(nn.Module):
    """Eq. 2: x_l = H([x_0, ..., x_l-1]). A bottleneck first reduces its input to 4k channels."""

    def __init__(self, inputs: int, k: int, bottleneck: bool, dropout: float, save_memory: bool) -> None:
        super().__init__()
        self.first = Composite(inputs, 4 * k, 1, dropout) if bottleneck else Composite(inputs, k, 3, dropout)
        self.second = Composite(4 * k, k, 3, dropout) if bottleneck else nn.Identity()
        self.save_memory = save_memory

    def forward(self, earlier: list[Tensor]) -> Tensor:
        if self.save_memory and self.training:  # the concatenations grow with the square of the depth: keep none
            x = checkpoint(self._concatenate_and_convolve, *earlier, use_reentrant=False, context_fn=self._contexts)
        else:
            x = self._concatenate_and_convolve(*earlier)
        return self.second(x)

    def _concatenate_and_convolve(self, *earlier: Tensor) -> Tensor:
        return self.first(torch.cat(earlier, 1))

    def _contexts(self) -> tuple[AbstractContextManager[None], AbstractContextManager[None]]:
        """Return the contexts of the forward pass, and of its recomputation in the backward pass."""
        return nullcontext(), self._frozen_statistics()

    @contextmanager
    def _frozen_statistics(self) -> Iterator[None]:
        """Stop batch norm from updating its running statistics, which would count a recomputed batch twice."""
        norm = self.first.norm
        kept = norm.momentum, norm.num_batches_tracked
        norm.momentum, norm.num_batches_tracked = 0.0, None
        try:
            yield
        finally:
            norm.momentum, norm.num_batches_tracked = kept


class Block(nn.ModuleList):
    """Fig. 1's dense block: each layer reads the block's input and the outputs of all earlier layers."""

    def forward(self, x: Tensor) -> Tensor:
        features = [x]
        for layer in self:
            features.append(layer(features))
        return torch.cat(features, 1)


def imagenet_stem(inputs: int, outputs: int) -> nn.Sequential:
    """Table 1's first two rows: a 7×7 convolution and a max pool, each of stride 2."""
    conv = nn.Conv2d(inputs, outputs, 7, stride=2, padding=3, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True), nn.MaxPool2d(3, 2, padding=1))


def cifar_stem(inputs: int, outputs: int) -> nn.Sequential:
    """Section 3's first layer for 32-pixel images: one 3×3 convolution."""
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1, bias=False))


class DenseNet(nn.Module):
    """Fig. 2: dense blocks, with a transition that halves the map between each two.

    `growth` is the paper's k. DenseNet-BC has `bottleneck` layers and a `compression` θ of 0.5.
    """

    adaptation = ""

    def __init__(
        self,
        depth: int = 121,
        growth: int = 32,
        bottleneck: bool = True,
        compression: float = 0.5,
        dropout: float = 0.0,
        save_memory: bool = False,
        in_channels: int = 3,
        num_classes: int = 1000,
        image_size: int = 224,
    ) -> None:
        super().__init__()
        if not (1 <= growth <= 256 and 0 < compression <= 1):
            raise UserError("model.growth must be from 1 to 256, and model.compression above 0 and at most 1.")
        self.depth, self.growth = depth, growth
        channels = 2 * growth if bottleneck and compression < 1 else 16
        self.stem = cifar_stem(in_channels, channels)  # even if replaced: a seed's weights depend on every draw
        if not is_small(image_size):
            self.stem = imagenet_stem(in_channels, channels)
        elif depth in TABLE_1:
            self.adaptation = "DenseNet's ImageNet blocks follow a 3×3 first layer and no pool."

        self.blocks, self.transitions = nn.ModuleList(), nn.ModuleList()
        for index, layers in enumerate(layers_per_block(depth, bottleneck)):
            if index > 0:
                compressed = int(compression * channels)
                self.transitions.append(Composite(channels, compressed, 1, dropout))
                channels = compressed
            block = Block()
            for _ in range(layers):
                block.append(Layer(channels, growth, bottleneck, dropout, save_memory))
                channels += growth
            self.blocks.append(block)
        self.norm, self.fc = nn.BatchNorm2d(channels), nn.Linear(channels, num_classes)

        nn.init.zeros_(self.fc.bias)
        for layer in self.modules():
            if isinstance(layer, nn.Conv2d):
                nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")

    def forward(self, x: Tensor) -> Tensor:
        x = self.blocks[0](self.stem(x))  # (N, 256, 56, 56) in DenseNet-121
        for transition, block in zip(self.transitions, self.blocks[1:], strict=True):
            x = block(F.avg_pool2d(transition(x), 2))
        return self.fc(self.norm(x).relu_().mean((2, 3)))


def layers_per_block(depth: int, bottleneck: bool) -> tuple[int, ...]:
    """Return the number of layers in each dense block: Table 1's four, or else three equal ones."""
    if bottleneck and depth in TABLE_1:
        return TABLE_1[depth]
    step = 6 if bottleneck else 3
    if depth not in range(4 + step, MAX_DEPTH + 1, step):
        raise UserError(
            f"Depth {depth} is not {step}n + 4 up to {MAX_DEPTH}, such as 40 or 100, "
            f"nor one of the ImageNet nets with bottlenecks: {', '.join(map(str, TABLE_1))}."
        )
    return ((depth - 4) // step,) * 3
