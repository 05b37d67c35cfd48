"""What any source of weights provides."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from torch import Tensor


@dataclass(frozen=True)
class Trained:
    """Weights, with all that is needed to use them. `model` comes from the file: never trust it."""

    file: Path
    state: dict[str, Tensor]
    model: dict[str, Any]
    mean: Tensor
    std: Tensor
    classes: tuple[str, ...]
    image_shape: tuple[int, ...]
    data: str  # the names of the data set and the task that it was trained on
    task: str = "classifier"
    pixels: str | None = None  # grey or binary, for a generative model

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.file.read_bytes()).hexdigest()
