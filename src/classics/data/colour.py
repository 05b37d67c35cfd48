"""Colour statistics, and the papers' colour noise on a whole batch at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from classics.data.augment import Normalisation
from classics.data.settings import Augment

LUMA = (0.299, 0.587, 0.114)


@dataclass(frozen=True)
class Colours:
    """Of pixels from 0 to 1."""

    mean: np.ndarray  # (C,)
    covariance: np.ndarray  # (C, C)

    @classmethod
    def of(cls, images: np.ndarray) -> "Colours":
        count, sums, products = images[:, 0].size, 0, 0
        for part in np.array_split(images, 1 + images.size // 1_000_000):
            pixels = part.swapaxes(0, 1).reshape(images.shape[1], -1).astype(float)
            sums, products = sums + pixels.sum(1), products + pixels @ pixels.T  # whole numbers, so exact
        mean = np.divide(sums, 255 * count)
        return cls(mean, np.divide(products, 255**2 * count) - np.outer(mean, mean))

    def normalisation(self, unit_variance: bool) -> Normalisation:
        std = np.sqrt(self.covariance.diagonal().clip(1e-4)) if unit_variance else np.full_like(self.mean, 1 / 255)
        return Normalisation(*(torch.tensor(each, dtype=torch.float32)[:, None, None] for each in (self.mean, std)))

    @cached_property
    def components(self) -> np.ndarray:
        """AlexNet, section 4.1: the covariance's eigenvectors p_i as columns, each times its eigenvalue λ_i."""
        eigenvalues, p = np.linalg.eigh(self.covariance)
        return p * eigenvalues * np.where(p[0] < 0, -1, 1)  # the solver may choose either sign


def colour_draws(augment: Augment, colours: Colours, random: np.random.Generator) -> np.ndarray:
    """One image's factors on brightness, contrast and saturation, then its shift in R, G and B."""
    factors = 1 + (augment.jitter or 0) * random.uniform(-1, 1, 3)
    shift = colours.components @ random.normal(0, augment.lighting or 0, 3)
    return np.concatenate([factors, shift], dtype=np.float32)


def recoloured(
    pixels: Tensor, normalisation: Normalisation, draws: Tensor | None = None, jitter: bool = False
) -> Tensor:
    """(N, H, W, 3) uint8 to normalised, channels-last floats. The changes are linear, and commute."""
    count, height, width, channels = pixels.shape
    x, shift = pixels.contiguous().float(), pixels.new_zeros(1, channels, dtype=torch.float32)
    if draws is not None:
        shift = draws[:, 3:]
    if draws is not None and jitter:
        brightness, contrast, saturation = draws[:, :3].T[:, :, None, None]
        luma = x.new_tensor(LUMA)[:, None]
        mean_grey = x.view(count, height, -1).mean(1).view(count, width, 3).mean(1) @ luma / 255
        shift = shift + (brightness * (1 - contrast))[:, 0] * mean_grey
        mixing = saturation * torch.eye(3, device=x.device) + (1 - saturation) * luma
        x = x.view(count, -1, 3) @ (brightness * contrast * mixing)

    def as_rows(values: Tensor) -> Tensor:
        """Whole rows of pixels keep the vector registers full, where three channels would not."""
        return values.expand(-1, channels, -1, width).permute(0, 2, 3, 1).flatten(2)

    std = normalisation.std.expand(1, channels, 1, 1)
    offset = (shift[:, :, None, None] - normalisation.mean) / std
    x = x.view(count, height, -1)
    torch.addcmul(as_rows(offset), x, as_rows(1 / (255 * std)), out=x)
    return x.view(pixels.shape).permute(0, 3, 1, 2)
