"""Runs the measurements that `measure=[...]` names, and turns them into a run's records."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import nn

from classics.analysis import latent, layers
from classics.analysis.measurement import Measurement
from classics.data.resident import ResidentImages
from classics.errors import UserError, unknown
from classics.files import replacing

TEST_IMAGES = 1000

Function = Callable[..., Measurement]
# On one batch of unaltered training images, before and after training.
BY_LAYER: dict[str, Function] = {"responses": layers.responses, "gradients": layers.gradients}
# On the first test images, after training.
LATENT: dict[str, Function] = {
    function.__name__: function
    for function in (latent.manifold, latent.samples, latent.reconstructions, latent.codes, latent.gradient_variance)
}


def check(names: Sequence[str], net: nn.Module) -> None:
    for name in names:
        if name not in BY_LAYER | LATENT:
            raise unknown("measure", name, BY_LAYER | LATENT)
        if (name in LATENT) != hasattr(net, "decode"):
            raise UserError(f"measure=[{name}] is for {'a VAE' if name in LATENT else 'a classifier'}.")


@dataclass
class Measurements:
    names: Sequence[str]
    net: nn.Module
    data: ResidentImages

    def __post_init__(self) -> None:
        self.taken: dict[str, Measurement] = {}

    def by_layer(self, device: torch.device, prefix: str = "") -> None:
        for name in (name for name in self.names if name in BY_LAYER):
            batch = next(self.data.unaltered_batches(self.data.train[: self.data.batch_size], device))
            self.taken[prefix + name] = BY_LAYER[name](self.net, *batch)

    def latent(self, device: torch.device) -> None:
        for name in (name for name in self.names if name in LATENT):
            batch = next(self.data.unaltered_batches(self.data.test[:TEST_IMAGES], device, TEST_IMAGES))
            self.taken[name] = LATENT[name](self.net, *batch)

    def metrics(self) -> dict[str, float]:
        named = ((f"{name}/{key}", value) for name, each in self.taken.items() for key, value in each.summary.items())
        return {key: value for key, value in named if math.isfinite(value)}

    def save(self, folder: Path) -> dict[str, Any]:
        """Write the images, and return the rest as fields of result.json."""
        images = {name: each.image for name, each in self.taken.items() if each.image is not None}
        for name, image in images.items():
            with replacing(folder / f"{name}.png") as file:
                Image.fromarray(image).save(file, "png", optimize=True)
        return {
            "by_layer": {name: _rounded(each.by_layer) for name, each in self.taken.items() if each.by_layer},
            "points": {name: list(map(_rounded, each.points)) for name, each in self.taken.items() if each.points},
            "images": list(images),
        }


def _rounded(values: Sequence[float]) -> list[float | None]:
    return [float(f"{value:.5g}") if math.isfinite(value) else None for value in values]
