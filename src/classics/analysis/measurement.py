"""What a measurement on a trained net gives, and how images are laid out for one."""

from dataclasses import dataclass, field

import numpy as np
import torch.nn.functional as F
from torch import Tensor

LINE = 0.25


@dataclass(frozen=True)
class Measurement:
    summary: dict[str, float] = field(default_factory=dict)  # single numbers, which claims can refer to
    by_layer: list[float] = field(default_factory=list)  # from input to output
    points: list[list[float]] = field(default_factory=list)  # x, y and class
    image: np.ndarray | None = None
    series: dict[str, list[list[float]]] = field(default_factory=dict)  # by name: x and y, or x, y and a value
    samples: dict[str, list[float]] = field(default_factory=dict)  # by image or head; their means are summaries


def as_bytes(images: Tensor) -> np.ndarray:
    """(..., C, H, W) from 0 to 1, each as the (H, W) or (H, W, 3) uint8 that Pillow takes."""
    return images.mul(255).round().clamp(0, 255).byte().movedim(-3, -1).squeeze(-1).cpu().numpy()


def grid(images: Tensor, columns: int) -> np.ndarray:
    """Row by row, with a grey line around each."""
    columns = min(columns, len(images))
    cells = F.pad(images, (1, 0, 1, 0, 0, 0, 0, -len(images) % columns), value=LINE).unflatten(0, (-1, columns))
    return as_bytes(F.pad(cells.permute(2, 0, 3, 1, 4).flatten(3).flatten(1, 2), (0, 1, 0, 1), value=LINE))


def stretched(images: Tensor) -> Tensor:
    """Each from 0 to 1, with zero at mid-grey."""
    return 0.5 + images / (2 * images.flatten(1).abs().amax(1).clamp_min(1e-12)[:, None, None, None])
