"""What any source of weights provides."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from torch import Tensor

from classics import run_identity
from classics.data.settings import Views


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
    pixels: str | None = None  # the recipe's augment.pixels
    views: dict[str, Any] = field(default_factory=dict)  # its test protocol, if it has one
    published_as: str | None = None
    seen: np.ndarray | None = None  # the marks of the photos that it was trained on, if it says
    shards: tuple[Path, ...] = ()  # the files of the tensors, if `file` is only their index
    test_protocol: tuple[int, dict[str, Any]] | None = None  # a side and views that its publisher tests at instead

    def for_test(self, side: int | None, asked: Views) -> "Trained":
        """Return these weights with the size and views that their publisher tests at, unless the user chose others."""
        if not self.test_protocol or side not in (None, self.test_protocol[0]):
            return self
        if asked.scales or asked.crops not in (None, 1):
            return self
        side, views = self.test_protocol
        return replace(self, image_shape=(self.image_shape[0], side, side), views=views)

    @property
    def name(self) -> str:
        return self.published_as or str(self.file)

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the file, or of its shards one after the other."""
        digest = hashlib.sha256()
        for path in self.shards or [self.file]:
            with path.open("rb") as file:
                hashlib.file_digest(file, lambda: digest)
        return digest.hexdigest()

    @property
    def description_digest(self) -> str:
        """A hash of all that comes with the tensors, which the hub keeps in other files."""
        return run_identity.digest(
            [self.model, self.mean.tolist(), self.std.tolist(), self.classes, self.image_shape, self.views]
        )

    @cached_property
    def content_hash(self) -> bytes:
        """A hash of the tensors alone, so that it outlasts a change of the file around them."""
        digest = hashlib.sha256()
        for name in sorted(self.state):
            digest.update(self.state[name].float().contiguous().numpy().data)
        return digest.digest()
