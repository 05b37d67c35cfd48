"""Batches of images that are decoded and cut as they are needed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from classics.data.io import processes
from classics.data.io.photos import Photos
from classics.data.io.picture import BadPicture, Picture
from classics.data.io.threads import ahead_of, chunks, mapped
from classics.data.settings import Augment, Views
from classics.data.split import CROPS, Examples
from classics.data.transforms import crops
from classics.data.transforms.augment import Normalisation
from classics.data.transforms.colour import Colours, colour_draws, recoloured

VIEWS_AT_ONCE = {True: 16, False: 128}  # on a CPU, few enough to stay in the cache
CORES_FOR_PROCESSES = 4  # with fewer, the GIL is not what holds threads back
Part = tuple[int, int, Tensor]  # a step, the place of this micro-batch in its batch, and its draws


@dataclass(frozen=True)
class _Cropper:
    """Decodes and crops one training image. It draws from (seed, step, its place in the batch), wherever it runs."""

    examples: Examples
    side: int
    augment: Augment
    colours: Colours
    seed: int

    def __call__(self, item: tuple[int, int, list[int]]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return its pixels, its colour noise and its label."""
        step, place, (index, _, _, mirrored) = item
        random = np.random.default_rng([self.seed, CROPS, step, place])
        image = crops.random_crop(self.examples.picture(index), self.side, self.augment, random)
        if self.augment.randaugment:
            from classics.data.transforms.randaugment import randaugment

            image[:3] = randaugment(image[:3], *self.augment.randaugment, random)
        pixels = (crops.mirrored(image) if mirrored else image).permute(1, 2, 0).numpy()
        return pixels, colour_draws(self.augment, self.colours, random), np.array(self.examples.labels[index], np.int64)


def train_batches(
    examples: Examples,
    parts: Iterable[Part],
    side: int,
    augment: Augment,
    colours: Colours,
    normalisation: Normalisation,
    seed: int,
    device: torch.device,
) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield cropped and recoloured micro-batches, with their labels."""
    crop, workers = _Cropper(examples, side, augment, colours, seed), torch.get_num_threads()
    groups = ([(step, place, row) for place, row in enumerate(draws.tolist(), first)] for step, first, draws in parts)
    if device.type != "cpu" and isinstance(examples, Photos) and workers >= CORES_FOR_PROCESSES:
        batches = processes.mapped(crop, groups, workers - 1)
    else:
        batches = mapped(crop, groups, ahead_of(device))
    normalisation = normalisation.to(device)
    for loaded in batches:
        pixels, noise, labels = (_stacked(each, device) for each in zip(*loaded, strict=True))
        yield recoloured(pixels, normalisation, noise), labels


def _stacked(arrays: Sequence[np.ndarray], device: torch.device, axis: int = 0) -> Tensor:
    """Stack arrays on `device`. For a GPU they go through pinned memory, so that the host does not wait."""
    shape = (*arrays[0].shape[:axis], len(arrays), *arrays[0].shape[axis:])
    host = torch.empty(shape, dtype=getattr(torch, arrays[0].dtype.name), pin_memory=device.type == "cuda")
    np.stack(arrays, axis, out=host.numpy())
    return host.to(device, non_blocking=device.type == "cuda")


def images_per_batch(views: Views, side: int, size: int | None, device: torch.device) -> int:
    """Return how many images make about `size` views. Dense views differ in shape, so those come one at a time."""
    return 1 if views.is_dense else max(1, (size or VIEWS_AT_ONCE[device.type == "cpu"]) // crops.count(views, side))


def view_batches(
    picture: Callable[[int], Picture],
    count: int,
    side: int,
    views: Views,
    normalisation: Normalisation,
    size: int | None,
    device: torch.device,
    stand_in: Callable[[int, BadPicture], Picture] | None = None,
) -> Iterator[tuple[range, list[Tensor]]]:
    """Yield about `size` views at a time: the images' indices, and each group as (views, images, 3, H, W)."""
    size = images_per_batch(views, side, size, device)

    def load(index: int) -> list[Tensor]:
        try:
            return list(crops.views_of(picture(index), side, views))
        except BadPicture as error:
            if stand_in is None:
                raise
            return list(crops.views_of(stand_in(index, error), side, views))

    loaded = mapped(load, chunks(count, size), ahead_of(device))
    normalisation = normalisation.to(device)
    for indices, images in zip(chunks(count, size), loaded, strict=True):
        groups = ([views.permute(0, 2, 3, 1).numpy() for views in group] for group in zip(*images, strict=True))
        pixels = (_stacked(group, device, axis=1) for group in groups)
        yield indices, [recoloured(each.flatten(0, 1), normalisation).unflatten(0, each.shape[:2]) for each in pixels]
