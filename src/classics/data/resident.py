"""Small image sets that stay on the device as uint8.

A training batch and its augmentation depend on (seed, step) alone. Each rank takes its own slice of
that batch, so the number of devices changes nothing and a resumed run sees what it would have seen.
"""

import hashlib
import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, islice
from pathlib import Path
from typing import ClassVar, Literal

import numpy as np
import platformdirs
import torch
from lightning import LightningDataModule
from torch import Tensor

from classics.data.augment import Normalisation, crop_and_mirror
from classics.errors import UserError

Batch = tuple[Tensor, Tensor]
Pixels = Literal["grey", "binary"]  # from 0 to 1, for generative models, with no mean taken off
CPU = torch.device("cpu")
_SUBSET, _EPOCH, _PIXELS = range(3)  # separate random streams under one seed


@dataclass(frozen=True)
class Split:
    images: np.ndarray  # (N, C, H, W) uint8
    labels: np.ndarray  # (N,) uint8

    @cached_property
    def digest(self) -> str:
        """Identifies the content, whatever files it came in."""
        digest = hashlib.sha256(np.ascontiguousarray(self.images).data)
        digest.update(self.labels.tobytes())
        return digest.hexdigest()

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice | np.ndarray) -> "Split":
        return Split(self.images[which], self.labels[which])


def balanced_order(labels: np.ndarray, seed: int) -> np.ndarray:
    """An order in which every prefix is as class-balanced as the labels allow."""
    shuffled = np.random.default_rng([seed, _SUBSET]).permutation(len(labels))
    turn = np.empty(len(labels), dtype=int)
    for label in np.unique(labels):
        members = labels[shuffled] == label
        turn[members] = np.arange(members.sum())
    return shuffled[np.argsort(turn, kind="stable")]


class ResidentImages(LightningDataModule):
    """A subclass names its `classes` and says how to `read` its two splits."""

    classes: ClassVar[tuple[str, ...]]
    default_mirrors: ClassVar[Sequence[str]] = ()

    def __init__(
        self,
        root: str | None = None,
        mirrors: Sequence[str] | None = None,
        train_size: int | float | None = None,
        test_size: int | None = None,
        seed: int = 0,
        steps: int = 0,
        batch_size: int = 128,
        micro_batch: int | None = None,
        pad: int = 0,
        mirror: bool = False,
        pixels: Pixels | None = None,
        resample: bool | None = None,
    ) -> None:
        super().__init__()
        folder = root or os.environ.get("CLASSICS_DATA") or platformdirs.user_cache_dir("classics")
        self.root = Path(folder).expanduser()
        self.mirrors = self.default_mirrors if mirrors is None else mirrors
        self.train_size, self.test_size = train_size, test_size
        self.seed, self.batch_size, self.micro_batch = seed, batch_size, micro_batch
        self.steps = range(steps)  # a resumed run narrows this
        self.pad, self.mirror = pad, mirror
        self.pixels, self.resample = pixels, resample

    def read(self) -> tuple[Split, Split]:
        """The whole training and test sets, downloaded if need be."""
        raise NotImplementedError

    def is_official(self) -> bool:
        """Whether the content is the publisher's."""
        raise NotImplementedError

    @cached_property
    def whole(self) -> tuple[Split, Split]:
        return self.read()

    @property
    def digest(self) -> dict[str, str]:
        return {"train": self.whole[0].digest, "test": self.whole[1].digest}

    @property
    def image_shape(self) -> tuple[int, ...]:
        return self.whole[0].images.shape[1:]

    @property
    def sizes(self) -> tuple[int, int]:
        """How many training and test examples are used."""
        train, test = self.whole
        return (
            _subset_size("data.train_size", self.train_size, len(train)),
            _subset_size("data.test_size", self.test_size, len(test)),
        )

    @cached_property
    def train(self) -> Split:
        train, size = self.whole[0], self.sizes[0]
        return train if size == len(train) else train[np.sort(balanced_order(train.labels, self.seed)[:size])]

    @cached_property
    def test(self) -> Split:
        return self.as_scored(self.whole[1][: self.sizes[1]])

    @cached_property
    def normalisation(self) -> Normalisation:
        """The per-pixel mean of the images trained on. Trained weights replace it with their own."""
        if self.pixels:
            return Normalisation(torch.zeros(()), torch.ones(()))
        mean = self.train.images.sum(0, dtype=np.uint32) / (255 * len(self.train))
        return Normalisation(torch.from_numpy(mean).float(), torch.ones(()))

    def train_batches(self, device: torch.device = CPU, rank: int = 0, world: int = 1) -> Iterator[Batch]:
        """This rank's augmented micro-batches for `self.steps`."""
        images, labels = _on_device(self.train, device)
        normalise = self.normalisation.to(device)
        for _, draws in zip(self.steps, self._draws(device), strict=False):
            share = draws.chunk(world)[rank]
            for part in share.split(self.micro_batch or len(share)):
                index, top, left, mirrored = part.unbind(1)
                batch = normalise(images.index_select(0, index))
                yield crop_and_mirror(batch, self.pad, top, left, mirrored), labels[index]

    def train_strides(self, stride: int, device: torch.device = CPU, rank: int = 0, world: int = 1) -> Iterator[Batch]:
        """This rank's flat images and their indices for up to `stride` steps: (steps, micro-batches, N, ...)."""
        resampled = self.pixels == "binary" and self.resample
        images = _on_device(self.train if resampled else self.as_scored(self.train), device)[0].flatten(1)
        draws = self._draws(device)
        for start in self.steps[::stride]:
            indices = torch.stack(list(islice(draws, min(stride, self.steps.stop - start))))[..., 0]
            share = indices.chunk(world, 1)[rank]
            share = share.reshape(len(share), -1, min(share.shape[1], self.micro_batch or share.shape[1]))
            batch = images.index_select(0, share.flatten()).view(*share.shape, -1)
            if resampled:
                thresholds = torch.from_numpy(_thresholds(batch.shape, [self.seed, _PIXELS, start, rank]))
                yield (batch > thresholds.to(device)).float(), share
            else:
                yield batch.float().div_(255), share

    def as_scored(self, split: Split) -> Split:
        """Binary pixels are drawn once, alike for every seed, so that all runs are scored on the same images."""
        if self.pixels != "binary":
            return split
        return Split((split.images > _thresholds(split.images.shape, [_PIXELS])) * np.uint8(255), split.labels)

    def unaltered_batches(self, split: Split, device: torch.device = CPU, size: int | None = None) -> Iterator[Batch]:
        images, labels = _on_device(split, device)
        normalise = self.normalisation.to(device)
        size = size or self.micro_batch or self.batch_size
        for start in range(0, len(split), size):
            yield normalise(images[start : start + size]), labels[start : start + size]

    def train_dataloader(self) -> Iterator[Batch]:
        trainer = self.trainer
        where = (trainer.strategy.root_device, trainer.global_rank, trainer.world_size) if trainer else (CPU, 0, 1)
        stride = getattr(trainer.lightning_module, "stride", None) if trainer else None
        return self.train_strides(stride, *where) if stride else self.train_batches(*where)

    def test_dataloader(self) -> Iterator[Batch]:
        return self.unaltered_batches(self.test)

    def _draws(self, device: torch.device) -> Iterator[Tensor]:
        """For each step, one row per example: its index, crop corner and mirroring.

        Epochs follow each other without a gap. One epoch's draws reach the device in one copy.
        """
        size = len(self.train)
        first_epoch, skip = divmod(self.steps.start * self.batch_size, size)
        waiting = torch.empty(0, 4, dtype=torch.int64, device=device)
        for epoch in count(first_epoch):
            random = np.random.default_rng([self.seed, _EPOCH, epoch])
            order = random.permutation(size)
            corners = random.integers(2 * self.pad + 1, size=(size, 2))
            table = np.column_stack([order, corners, random.integers(1 + self.mirror, size=size)])
            waiting = torch.cat([waiting, torch.from_numpy(table[skip:]).to(device)])
            skip = 0
            while len(waiting) >= self.batch_size:
                yield waiting[: self.batch_size]
                waiting = waiting[self.batch_size :]


def _subset_size(key: str, wanted: int | float | None, available: int) -> int:
    """A count, or a share if it is a decimal number up to 1.0."""
    if wanted is None:
        return available
    size = round(wanted * available) if isinstance(wanted, float) and 0 < wanted <= 1 else wanted
    if not 1 <= size <= available or size != int(size):
        raise UserError(f"{key}={wanted} is out of range. Choose a whole number from 1 to {available}.")
    return int(size)


def _thresholds(shape: Sequence[int], seed: list[int]) -> np.ndarray:
    """Random bytes. A grey value exceeds its own with probability value / 256."""
    size = math.prod(shape)
    return np.random.PCG64(seed).random_raw(size // 8 + 1).view(np.uint8)[:size].reshape(shape)


def _on_device(split: Split, device: torch.device) -> Batch:
    return torch.from_numpy(split.images).to(device), torch.from_numpy(split.labels).to(device).long()
