"""RandAugment (Cubuk et al., arXiv 1909.13719), drawing from a generator of its own so that threads can share it."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor
from torchvision.transforms.v2 import functional as T

GREY = [128.0] * 3


def _affine(
    x: Tensor, angle: float = 0, move: tuple[float, float] = (0, 0), shear: tuple[float, float] = (0, 0)
) -> Tensor:
    return T.affine(x, angle, list(move), 1.0, np.degrees(np.arctan(shear)).tolist(), fill=GREY)


def _cutout(x: Tensor, level: float, random: np.random.Generator) -> Tensor:
    half, (row, column) = round(abs(level) * 40 / 224 * x.shape[1]), random.integers(x.shape[1:])
    x = x.clone()
    x[:, max(0, row - half) : row + half, max(0, column - half) : column + half] = 128
    return x


# Each takes the image, a tenth of the level with a random sign, and the generator.
OPERATIONS: tuple[Callable[[Tensor, float, np.random.Generator], Tensor], ...] = (
    lambda x, m, _: T.autocontrast(x),
    lambda x, m, _: T.equalize(x),
    lambda x, m, _: T.invert(x),
    lambda x, m, _: T.posterize(x, min(8, int(4 * abs(m)))),
    lambda x, m, _: torch.where(x.int() < 256 * abs(m), x, 255 - x),
    lambda x, m, _: torch.where(x < 128, (x.int() + int(110 * abs(m))).clamp_max(255).byte(), x),
    lambda x, m, _: T.adjust_saturation(x, 0.1 + 1.8 * abs(m)),
    lambda x, m, _: T.adjust_contrast(x, 0.1 + 1.8 * abs(m)),
    lambda x, m, _: T.adjust_brightness(x, 0.1 + 1.8 * abs(m)),
    lambda x, m, _: T.adjust_sharpness(x, 0.1 + 1.8 * abs(m)),
    lambda x, m, _: _affine(x, angle=30 * m),
    lambda x, m, _: _affine(x, shear=(0.3 * m, 0)),
    lambda x, m, _: _affine(x, shear=(0, 0.3 * m)),
    lambda x, m, _: _affine(x, move=(100 / 224 * x.shape[2] * m, 0)),
    lambda x, m, _: _affine(x, move=(0, 100 / 224 * x.shape[1] * m)),
    _cutout,
)


def randaugment(image: Tensor, operations: int, level: int, random: np.random.Generator) -> Tensor:
    for choice, sign in random.integers((len(OPERATIONS), 2), size=(operations, 2)).tolist():
        image = OPERATIONS[choice](image, level / 10 * (2 * sign - 1), random)
    return image
