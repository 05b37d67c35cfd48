"""What a measurement of a net needs, what it gives, and how its pictures are laid out.

A measurement is one function. Its parameters name the inputs that it wants (docs/commands.md lists them), and
`@Needs(...)` above it says the rest. `measure=[NAME]` finds any such function in this package by its name.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np
import torch.nn.functional as F
from torch import Tensor

LINE = 0.25  # the grey between the cells of a grid

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Needs:
    """Decorates a measurement with the nets that it suits, its cost, and the labels of its numbers."""

    net: str = "any net"  # completes the message "measure=[NAME] is for ..."
    suits: Callable[[Any], bool] = lambda _net: True
    classifier: bool = False  # the task must be classification
    images: int = 1000  # how many it takes or samples, unless eval.images is set
    passes: float = 1  # forward passes for each image, for the estimate of a run's time
    runs_sampler: bool = False  # those passes are repeated for each step of a DDPM's sampler
    training_batch: bool = False  # `images` and `labels` are a training batch, and it is also taken before training
    gradients: bool = False  # autograd stays on
    outputs_only: bool = False  # it looks at no layer, so a faster copy of the net will do
    prepare: Callable[[], object] | None = None  # called before training, as for a download
    labels: Mapping[str, str] = field(default_factory=dict)  # for reports, by key. "" labels the measurement itself

    def __call__(self, function: Function) -> Function:
        vars(function)["needs"] = self
        return function


@dataclass(frozen=True)
class Measurement:
    """What a measurement returns: numbers, curves or a picture. Every field is optional."""

    summary: dict[str, float] = field(default_factory=dict)  # single numbers, which claims can refer to
    by_layer: list[float] = field(default_factory=list)  # from input to output
    points: list[list[float]] = field(default_factory=list)  # x, y and class
    image: np.ndarray | None = None
    series: dict[str, list[list[float]]] = field(default_factory=dict)  # by name: x and y, or x, y and a value
    samples: dict[str, list[float]] = field(default_factory=dict)  # by image or head; their means are summaries


def as_bytes(images: Tensor) -> np.ndarray:
    """Convert (..., C, H, W) images from 0 to 1 to the (..., H, W) or (..., H, W, 3) uint8 that Pillow takes."""
    return images.mul(255).round().clamp(0, 255).byte().movedim(-3, -1).squeeze(-1).cpu().numpy()


def grid(images: Tensor, columns: int) -> np.ndarray:
    """Lay images from 0 to 1 out as one picture, row by row, with a grey line around each."""
    columns = min(columns, len(images))
    blanks = math.ceil(len(images) / columns) * columns - len(images)  # they fill the last row
    cells = F.pad(images, (1, 0, 1, 0, 0, 0, 0, blanks), value=LINE).unflatten(0, (-1, columns))
    picture = cells.permute(2, 0, 3, 1, 4).flatten(3).flatten(1, 2)  # (C, rows × H, columns × W)
    return as_bytes(F.pad(picture, (0, 1, 0, 1), value=LINE))


def stretched(images: Tensor) -> Tensor:
    """Scale each image of signed values to fit from 0 to 1, with zero at mid-grey."""
    return 0.5 + images / (2 * images.flatten(1).abs().amax(1).clamp_min(1e-12)[:, None, None, None])
