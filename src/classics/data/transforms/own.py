"""A user's transform of each training image, such as one of torchvision's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from classics.data.seeded import each_seeded
from classics.errors import UserError, one_line

EXPECTED = "augment.transform should take a uint8 tensor (C, H, W) and return one of that shape, or floats from 0 to 1"


@dataclass(frozen=True)
class EachImage:
    """Applies `steps` in turn to each image of a batch, on the host, under that image's own seed."""

    steps: Sequence[Callable[[Any], Any]]

    def __call__(self, images: Tensor, seeds: Sequence[int]) -> Tensor:
        """Take bytes, and return floats on the same scale."""
        return each_seeded(self._one, images.clone(), seeds)

    def _one(self, image: Tensor) -> Tensor:
        result: Any = image
        for step in self.steps:
            result = step(result)
        if not isinstance(result, Tensor) or result.shape != image.shape:
            found = tuple(result.shape) if isinstance(result, Tensor) else f"a {type(result).__name__}"
            raise UserError(f"{EXPECTED}. For {tuple(image.shape)} it gave {found}.")
        plain = result.as_subclass(Tensor)
        return plain.float() * 255 if plain.is_floating_point() else plain.float()

    def check(self, images: Tensor) -> None:
        """Refuse a transform that fails on these images, or that normalises them, which the recipe does after it."""
        try:
            low, high = torch.aminmax(self(images, range(len(images))) / 255)
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"{EXPECTED}. It raised {one_line(error)}") from error
        if not -0.5 < low <= high < 1.5:  # noise may pass the ends a little
            raise UserError(f"{EXPECTED}. It gave {low:.3g} to {high:.3g}. The recipe normalises, so it should not.")
