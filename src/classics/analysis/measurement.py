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
    series: dict[str, list[list[float]]] = field(default_factory=dict)  # by name: x and y, or x, y and a value
    samples: dict[str, list[float]] = field(
        default_factory=dict
    )  # by image, head or the like; their means are summaries


def as_bytes(image: Tensor) -> np.ndarray:
    """(C, H, W) from 0 to 1, as the (H, W) or (H, W, 3) uint8 that Pillow takes."""
    return image.mul(255).round().clamp(0, 255).byte().permute(1, 2, 0).squeeze(2).cpu().numpy()


def grid(images: Tensor, columns: int) -> np.ndarray:
    return as_bytes(make_grid(images, columns, padding=1, pad_value=0.25)[: images.shape[1]])


def stretched(images: Tensor) -> Tensor:
    """Each from 0 to 1, with zero at mid-grey."""
    return 0.5 + images / (2 * images.flatten(1).abs().amax(1).clamp_min(1e-12)[:, None, None, None])
