"""Colour statistics, and the papers' colour noise on a whole batch at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from classics.data.settings import Augment
from classics.data.transforms.augment import Normalisation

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
        mean = np.asarray(sums) / (255 * count)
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
    """Draw one image's shift in R, G and B, then with jitter its factors on brightness, contrast and saturation."""
    shift = colours.components @ random.normal(0, augment.lighting or 0, 3)
    factors = 1 + augment.jitter * random.uniform(-1, 1, 3) if augment.jitter else shift[:0]
    return np.concatenate([shift, factors], dtype=np.float32)


def recoloured(pixels: Tensor, normalisation: Normalisation, draws: Tensor | None = None) -> Tensor:
    """Apply colour noise and normalisation in one pass, from (N, H, W, 4) uint8 to (N, 3, H, W)."""
    x = pixels.permute(0, 3, 1, 2)[:, :3].to(torch.float32, memory_format=torch.contiguous_format)
    scale, shift = x.new_ones(()), x.new_zeros(()) if draws is None else draws[:, :3, None, None]
    if draws is not None and draws.shape[1] > 3:
        brightness, contrast, saturation = draws[:, 3:].T[:, :, None, None, None]
        grey = (x[:, 0] * LUMA[0]).add_(x[:, 1], alpha=LUMA[1]).add_(x[:, 2], alpha=LUMA[2])[:, None]
        shift = shift + brightness * (1 - contrast) * grey.mean((2, 3), keepdim=True) / 255
        scale = brightness * contrast
        x.mul_(saturation).add_(grey.mul_(1 - saturation))
    return x.mul_(scale / (255 * normalisation.std)).add_((shift - normalisation.mean) / normalisation.std)
