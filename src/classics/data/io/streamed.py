"""Batches of images that are decoded and cut as they are needed."""

from collections.abc import Callable, Iterable, Iterator
from itertools import tee

import numpy as np
import torch
from torch import Tensor

from classics.data.io.picture import BadPicture, Picture
from classics.data.io.threads import ahead_of, chunks, mapped
from classics.data.settings import Augment, Views
from classics.data.split import CROPS, Examples
from classics.data.transforms import crops
from classics.data.transforms.augment import Normalisation
from classics.data.transforms.colour import Colours, colour_draws, recoloured

VIEWS_AT_ONCE = {True: 16, False: 128}  # on a CPU, few enough to stay in the cache
Part = tuple[int, int, Tensor]  # a step, the place of this micro-batch in its batch, and its draws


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
    """Yield cropped and recoloured batches. Each image draws from (seed, step, its place in the batch), on any rank."""

    def load(item: tuple[int, int, list[int]]) -> tuple[np.ndarray, np.ndarray]:
        step, place, (index, _, _, mirrored) = item
        random = np.random.default_rng([seed, CROPS, step, place])
        image = crops.random_crop(examples.picture(index), side, augment, random)
        if augment.randaugment:
            from classics.data.transforms.randaugment import randaugment

            image[:3] = randaugment(image[:3], *augment.randaugment, random)
        pixels = crops.mirrored(image) if mirrored else image
        return pixels.permute(1, 2, 0).numpy(), colour_draws(augment, colours, random)

    parts, again = tee(parts)
    groups = ([(step, place, row) for place, row in enumerate(draws.tolist(), first)] for step, first, draws in again)
    normalisation = normalisation.to(device)
    for (_, _, draws), loaded in zip(parts, mapped(load, groups, ahead_of(device)), strict=True):
        pixels, noise = (torch.from_numpy(np.stack(each)).to(device) for each in zip(*loaded, strict=True))
        labels = torch.from_numpy(examples.labels[draws[:, 0].numpy()]).to(device).long()
        yield recoloured(pixels, normalisation, noise), labels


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
        stacks = (np.stack([v.permute(0, 2, 3, 1).numpy() for v in group], 1) for group in zip(*images, strict=True))
        pixels = (torch.from_numpy(stack).to(device) for stack in stacks)
        yield indices, [recoloured(each.flatten(0, 1), normalisation).unflatten(0, each.shape[:2]) for each in pixels]
