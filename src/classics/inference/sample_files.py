"""Samples images from a VAE or a DDPM into numbered PNG files.

Image i depends on (seed, i) alone, up to rounding. So a larger request begins with the same images, ranks can
share one, and an interrupted one goes on with the files that are missing.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from classics.analysis.measurement import as_bytes
from classics.data.io.threads import chunks
from classics.files import replacing
from classics.machine import hardware
from classics.models.ddpm import DDPM, Sampler

BLOCK = 16  # images that share a generator
PIXELS_AT_ONCE = {"cpu": 16 * 32**2, "mps": 64 * 32**2, "cuda": 256 * 32**2}
CODES_AT_ONCE = 256


@dataclass(frozen=True)
class Settings:
    count: int
    seed: int
    steps: int | None
    sampler: Sampler
    precision: str


def file_of(folder: Path, index: int) -> Path:
    return folder / f"{index:06}.png"


def read(folder: Path, indices: range) -> Tensor:
    """Read sampled images as (N, C, H, W) uint8."""
    files = (Image.open(file_of(folder, index)) for index in indices)
    return torch.from_numpy(np.stack([np.atleast_3d(np.asarray(file)) for file in files])).permute(0, 3, 1, 2)


def write(
    net: Any,
    image_shape: tuple[int, ...],
    settings: Settings,
    folder: Path,
    rank: int = 0,
    world: int = 1,
    advance: Callable[[float], object] = lambda _images: None,
) -> None:
    """Sample this rank's share of the images that `folder` lacks."""
    device = next(net.parameters()).device
    size = max(1, PIXELS_AT_ONCE[device.type] // math.prod(image_shape[1:])) if isinstance(net, DDPM) else CODES_AT_ONCE
    folder.mkdir(parents=True, exist_ok=True)
    for indices in list(chunks(settings.count, 1 << size.bit_length() - 1))[rank::world]:
        if all(file_of(folder, index).exists() for index in indices):
            continue
        with torch.no_grad(), hardware.arithmetic(device.type, settings.precision):
            images = _images(net.eval(), settings, indices, device, advance).view(-1, *image_shape)
        for index, image in zip(indices, as_bytes(images), strict=True):
            with replacing(file_of(folder, index), durable=False) as file:
                Image.fromarray(image).save(file, "png", compress_level=1)


def _images(
    net: Any, settings: Settings, indices: range, device: torch.device, advance: Callable[[float], object]
) -> Tensor:
    """Sample images, from 0 to 1. A VAE's are the decoder's means for codes from the prior."""
    blocks = range(indices.start // BLOCK, indices[-1] // BLOCK + 1)
    seeds = (np.random.SeedSequence([settings.seed, block]).generate_state(1)[0] for block in blocks)
    generators = [torch.Generator(device).manual_seed(int(seed)) for seed in seeds]

    def noise(*shape: int) -> Tensor:
        drawn = torch.cat([torch.randn(BLOCK, *shape, generator=each, device=device) for each in generators])
        return drawn[indices.start % BLOCK :][: len(indices)]

    if not isinstance(net, DDPM):
        advance(len(indices))
        return net.decode(noise(net.latent)).mean
    x, stops = noise(*net.image_shape), net.process.stops(settings.steps)
    for x, _ in net.denoise(x, stops, lambda _: noise(*net.image_shape), settings.sampler):  # noqa: B020
        advance(len(x) / (len(stops) - 1))
    return (x.contiguous() + 1) / 2
