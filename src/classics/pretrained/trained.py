"""What any source of weights provides."""

from dataclasses import dataclass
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
    data: str  # the name of the data set that it was trained on
