"""What every data set has: its splits and subsets, their order, and their batches.

A training batch and its augmentation depend on (seed, step) alone. Each rank takes its own slice of
that batch, so the number of devices changes nothing and a resumed run sees what it would have seen.

The recipe, not the set, decides where images are kept. One that only pads and mirrors has them on the device
as uint8, photos as thumbnails. One that crops has them decoded as they are needed.
"""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import ClassVar

import numpy as np
import platformdirs
import torch
from lightning import LightningDataModule
from torch import Tensor

from classics.data.io import prepared, streamed
from classics.data.io.photos import Photos
from classics.data.settings import Augment, Views
from classics.data.split import EPOCH, PIXELS, Examples, Split, balanced_order, subset_size
from classics.data.transforms.augment import Normalisation, crop_and_mirror
from classics.data.transforms.colour import Colours

Batch = tuple[Tensor, Tensor]
CPU = torch.device("cpu")
THUMBNAIL, CROP = 32, 224  # the sides of photos for a recipe that names none
COLOUR_IMAGES, COLOUR_SIDE = 512, 64  # the sample behind the colour statistics of a set that is not in memory
PREPARED_SIDE = 320  # the short side of a prepared copy, for a recipe that names no scale


def data_folder() -> Path:
    return Path(os.environ.get("CLASSICS_DATA") or platformdirs.user_cache_dir("classics")).expanduser()


@dataclass(frozen=True)
class Contents:
    train: Examples
    test: Examples
    classes: tuple[str, ...]
    notes: Sequence[str] = ()  # what the user should know about them


class Images(LightningDataModule):
    """A subclass says how to `read` its contents."""

    default_mirrors: ClassVar[Sequence[str]] = ()

    def __init__(
        self,
        root: str | None = None,
        mirrors: Sequence[str] | None = None,
        train_size: int | float | None = None,
        test_size: int | None = None,
        holdout: float | None = None,
        prepared: bool | None = None,
        seed: int = 0,
        steps: int = 0,
        batch_size: int = 128,
        micro_batch: int | None = None,
        image_size: int | None = None,
        augment: Augment | None = None,
        views: Views | None = None,
    ) -> None:
        super().__init__()
        self.root, self.has_own_root = Path(root).expanduser() if root else data_folder(), bool(root)
        self.mirrors = self.default_mirrors if mirrors is None else mirrors
        self.train_size, self.test_size, self.holdout, self.prepared = train_size, test_size, holdout, prepared
        self.seed, self.batch_size, self.micro_batch = seed, batch_size, micro_batch
        self.steps = range(steps)  # a resumed run narrows this
        self.image_size, self.augment, self.views = image_size, augment or Augment(), views or Views()
        self.streams = bool(self.augment.crop or self.views.crops)

    def read(self) -> Contents:
        """The whole set, downloaded if need be."""
        raise NotImplementedError

    def is_official(self) -> bool:
        """Whether the content is the publisher's."""
        raise NotImplementedError

    @cached_property
    def whole(self) -> Contents:
        return self.read()

    @property
    def classes(self) -> tuple[str, ...]:
        return self.whole.classes

    def take_classes(self, classes: tuple[str, ...]) -> None:
        """Number the test labels as trained weights do, if they know every class that has a test image."""
        whole, numbers = self.whole, {name: number for number, name in enumerate(classes)}
        labels = np.array([numbers.get(name, -1) for name in whole.classes])[whole.test.labels]
        if classes != whole.classes and isinstance(whole.test, Photos) and (labels >= 0).all():
            self.whole = Contents(whole.test[:0], replace(whole.test, labels=labels), classes, whole.notes)

    @property
    def digest(self) -> dict[str, str]:
        return {"train": self.whole.train.digest, "test": self.whole.test.digest}

    @property
    def image_shape(self) -> tuple[int, ...]:
        own = self.whole.test.images.shape[1:] if isinstance(self.whole.test, Split) else None
        if own and not self.streams and self.image_size in (None, own[1]):
            return own
        side = self.image_size or (own[1] if own else CROP if self.streams else THUMBNAIL)
        return 3, side, side

    @property
    def sizes(self) -> tuple[int, int]:
        """How many training and test examples are used."""
        tests = len(self.whole.test)
        return (
            subset_size("data.train_size", self.train_size, len(self.whole.train)),
            tests and subset_size("data.test_size", self.test_size and min(self.test_size, tests), tests),
        )

    @cached_property
    def train(self) -> Examples:
        train, size = self.whole.train, self.sizes[0]
        return train if size == len(train) else train[np.sort(balanced_order(train.labels, self.seed)[:size])]

    @cached_property
    def test(self) -> Examples:
        return self.as_tested(self.whole.test[: self.sizes[1]])

    def as_tested(self, examples: Examples) -> Examples:
        return examples if self.streams else self.as_scored(self.in_memory(examples))

    @cached_property
    def resident(self) -> Split:
        return self.in_memory(self.train)

    def in_memory(self, examples: Examples) -> Split:
        if isinstance(examples, Split) and examples.images.shape[1:] == self.image_shape:
            return examples
        return prepared.thumbnails(examples, self.image_shape[1])

    @cached_property
    def colours(self) -> Colours:
        if not self.augment.crop:
            return Colours.of(self.resident.images)
        sample = self.train[:: math.ceil(len(self.train) / COLOUR_IMAGES)]
        return Colours.of(prepared.thumbnails(sample, COLOUR_SIDE).images)

    @cached_property
    def normalisation(self) -> Normalisation:
        """From the images trained on. Trained weights replace it with their own."""
        match self.augment.pixels:
            case "grey" | "binary":
                return Normalisation(torch.zeros(()), torch.ones(()))
            case "signed":
                return Normalisation(torch.tensor(0.5), torch.tensor(0.5))
            case "mean" | "standard":
                return self.colours.normalisation(self.augment.pixels == "standard")
        mean = self.resident.images.sum(0, dtype=np.uint32) / (255 * len(self.train))
        return Normalisation(torch.from_numpy(mean).float(), torch.ones(()))

    def train_batches(self, device: torch.device = CPU, rank: int = 0, world: int = 1) -> Iterator[Batch]:
        """This rank's augmented micro-batches for `self.steps`."""
        if not self.steps:
            return
        if self.augment.crop:
            train, side = self.train, self.image_shape[1]
            if self.prepared and isinstance(train, Photos):
                train = prepared.smaller_jpegs(train, max(self.augment.scale or [PREPARED_SIDE]))
            settings = side, self.augment, self.colours, self.normalisation, self.seed, device
            yield from streamed.train_batches(train, self._parts(CPU, rank, world), *settings)
            return
        images, labels = _on_device(self.resident, device)
        normalise = self.normalisation.to(device)
        for _, _, part in self._parts(device, rank, world):
            index, top, left, mirrored = part.unbind(1)
            batch = normalise(images.index_select(0, index))
            yield crop_and_mirror(batch, self.augment.pad, top, left, mirrored), labels[index]

    def train_strides(self, stride: int, device: torch.device = CPU, rank: int = 0, world: int = 1) -> Iterator[Batch]:
        """This rank's flat images and their indices for up to `stride` steps: (steps, micro-batches, N, ...)."""
        resampled = self.augment.pixels == "binary" and self.augment.resample
        images = _on_device(self.resident if resampled else self.as_scored(self.resident), device)[0].flatten(1)
        draws = self._draws(device)
        for start in self.steps[::stride]:
            indices = torch.stack(list(islice(draws, min(stride, self.steps.stop - start))))[..., 0]
            share = indices.chunk(world, 1)[rank]
            share = share.reshape(len(share), -1, min(share.shape[1], self.micro_batch or share.shape[1]))
            batch = images.index_select(0, share.flatten()).view(*share.shape, -1)
            if resampled:
                thresholds = torch.from_numpy(_thresholds(batch.shape, [self.seed, PIXELS, start, rank]))
                yield (batch > thresholds.to(device)).float(), share
            else:
                yield batch.float().div_(255), share

    def as_scored(self, split: Split) -> Split:
        """Binary pixels are drawn once, alike for every seed, so that all runs are scored on the same images."""
        if self.augment.pixels != "binary":
            return split
        return Split((split.images > _thresholds(split.images.shape, [PIXELS])) * np.uint8(255), split.labels)

    def unaltered_batches(
        self, split: Examples, device: torch.device = CPU, size: int | None = None
    ) -> Iterator[Batch]:
        """One view of each image."""
        if self.streams:
            batches = self.view_batches(split, device, size, self.views.single())
            yield from ((groups[0][0], labels) for groups, labels in batches)
            return
        images, labels = _on_device(self.in_memory(split), device)
        normalise = self.normalisation.to(device)
        size = size or self.micro_batch or self.batch_size
        for start in range(0, len(split), size):
            yield normalise(images[start : start + size]), labels[start : start + size]

    def view_batches(
        self, split: Examples, device: torch.device = CPU, size: int | None = None, views: Views | None = None
    ) -> Iterator[tuple[list[Tensor], Tensor]]:
        """All the views of the test protocol, in groups of shape (views, images, 3, H, W)."""
        settings = self.image_shape[1], views or self.views, self.normalisation, size, device
        for indices, groups in streamed.view_batches(split.picture, len(split), *settings):
            yield groups, torch.from_numpy(split.labels[indices]).to(device).long()

    def train_dataloader(self) -> Iterator[Batch]:
        trainer = self.trainer
        where = (trainer.strategy.root_device, trainer.global_rank, trainer.world_size) if trainer else (CPU, 0, 1)
        stride = getattr(trainer.lightning_module, "stride", None) if trainer else None
        return self.train_strides(stride, *where) if stride else self.train_batches(*where)

    def test_dataloader(self) -> Iterator[Batch]:
        return self.unaltered_batches(self.test)

    def _parts(self, device: torch.device, rank: int, world: int) -> Iterator[streamed.Part]:
        for step, draws in zip(self.steps, self._draws(device), strict=False):
            share = draws.chunk(world)[rank]
            size = self.micro_batch or len(share)
            for start in range(0, len(share), size):
                yield step, rank * len(share) + start, share[start : start + size]

    def _draws(self, device: torch.device) -> Iterator[Tensor]:
        """For each step, one row per example: its index, crop corner and mirroring.

        Epochs follow each other without a gap. One epoch's draws reach the device in one copy.
        """
        size = len(self.train)
        first_epoch, skip = divmod(self.steps.start * self.batch_size, size)
        waiting = torch.empty(0, 4, dtype=torch.int64, device=device)
        for epoch in count(first_epoch):
            random = np.random.default_rng([self.seed, EPOCH, epoch])
            order = random.permutation(size)
            corners = random.integers(2 * self.augment.pad + 1, size=(size, 2))
            table = np.column_stack([order, corners, random.integers(1 + self.augment.mirror, size=size)])
            waiting = torch.cat([waiting, torch.from_numpy(table[skip:]).to(device)])
            skip = 0
            while len(waiting) >= self.batch_size:
                yield waiting[: self.batch_size]
                waiting = waiting[self.batch_size :]


def _thresholds(shape: Sequence[int], seed: list[int]) -> np.ndarray:
    """Random bytes. A grey value exceeds its own with probability value / 256."""
    size = math.prod(shape)
    return np.random.PCG64(seed).random_raw(size // 8 + 1).view(np.uint8)[:size].reshape(shape)


def _on_device(split: Split, device: torch.device) -> Batch:
    return torch.from_numpy(split.images).to(device), torch.from_numpy(split.labels).to(device).long()
