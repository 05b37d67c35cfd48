"""What a measurement on a trained net gives, and how images are laid out for one."""

from dataclasses import dataclass, field

import numpy as np
from torch import Tensor
from torchvision.utils import make_grid


@dataclass(frozen=True)
class Measurement:
    summary: dict[str, float] = field(default_factory=dict)  # single numbers, which claims can refer to
    by_layer: list[float] = field(default_factory=list)  # from input to output
    points: list[list[float]] = field(default_factory=list)  # x, y and class
    image: np.ndarray | None = None


def as_bytes(image: Tensor) -> np.ndarray:
    """(C, H, W) from 0 to 1, as the (H, W) or (H, W, 3) uint8 that Pillow takes."""
    return image.mul(255).round().clamp(0, 255).byte().permute(1, 2, 0).squeeze(2).cpu().numpy()


def grid(images: Tensor, columns: int) -> np.ndarray:
    return as_bytes(make_grid(images, columns, padding=1, pad_value=0.25)[: images.shape[1]])
