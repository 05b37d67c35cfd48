"""A data set's augmented training batches, as functions of the seed and the step.

Each rank takes its own slice of a step's batch. So the number of devices changes nothing, and a resumed run sees
what it would have seen. Epochs follow each other without a gap, so every batch is full.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import Tensor

from classics.data.io import prepared, streamed
from classics.data.io.photos import Photos
from classics.data.loaders import Drawn, Steps
from classics.data.seeded import seeds_for
from classics.data.split import EPOCH, ITEMS, PIXELS, Split
from classics.data.transforms.augment import Normalisation, crop_and_mirror

if TYPE_CHECKING:
    from classics.data.images import Images

Batch = tuple[Tensor, Tensor]
CPU = torch.device("cpu")
PREPARED_SIDE = 320  # the short side of a prepared copy, for a recipe that names no scale


@dataclass(frozen=True)
class TrainingBatches:
    data: "Images"
    steps: range
    micro_batch: int | None = None
    device: torch.device = CPU
    rank: int = 0
    world: int = 1

    def one_by_one(self) -> Iterator[Batch]:
        """Yield this rank's images and labels, one micro-batch at a time."""
        if self.data.augment.crop:
            return self._decoded()
        if self.data.cuts_on_host:
            return self._altered()
        if self.data.augment.pixels == "binary":
            return self._binary()
        return (batch.cut(batch.draws) for batch in self.drawn())

    def drawn(self) -> Iterator[Drawn]:
        """Yield this rank's micro-batches of resident images, still to be gathered, shifted and mirrored."""
        if self.data.cuts_on_host:
            raise ValueError("these batches are made on the host")
        images, labels = on_device(self.data.resident, self.device)
        normalise = self.data.normalisation.to(self.device)

        def cut(draws: Tensor) -> Batch:
            index, top, left, mirrored = draws.unbind(1)
            batch = normalise(images.index_select(0, index))
            return crop_and_mirror(batch, self.data.augment.pad, top, left, mirrored), labels[index]

        for _, _, draws in self._parts(self.device):
            yield Drawn(draws, cut)

    def several_steps(self, at_once: int) -> Iterator[Steps]:
        """Yield this rank's flat images, without augmentation, for up to `at_once` steps at a time."""
        for images, indices, _ in self._flat(at_once):
            yield Steps(images, indices)

    def _decoded(self) -> Iterator[Batch]:
        data, train = self.data, self.data.train
        if data.prepared and isinstance(train, Photos):
            train = prepared.smaller_jpegs(train, max(data.augment.scale or [PREPARED_SIDE]))
        settings = data.image_shape[1], data.augment, data.colours
        if not data.transform:
            yield from streamed.train_batches(
                train, self._parts(CPU), *settings, data.normalisation, data.seed, self.device
            )
            return
        as_bytes = Normalisation(torch.zeros(()), torch.tensor(1 / 255))
        crops = streamed.train_batches(train, self._parts(CPU), *settings, as_bytes, data.seed, CPU)
        normalise = data.normalisation.to(self.device)
        for part, (images, labels) in zip(self._parts(CPU), crops, strict=True):
            altered = data.transform(images.round().clamp(0, 255).byte(), self._seeds(part))
            yield normalise(altered.to(self.device)), labels.to(self.device)

    def _altered(self) -> Iterator[Batch]:
        """Yield images that the user's code has altered one by one, then shifted and mirrored as all others are."""
        data = self.data
        for part in self._parts(CPU):
            indices, corners = part[2][:, 0].tolist(), part[2][:, 1:].to(self.device)
            images = data.altered(indices, self._seeds(part), self.device)
            labels = torch.from_numpy(data.train.labels[indices]).to(self.device).long()
            yield crop_and_mirror(images, data.augment.pad, *corners.unbind(1)), labels

    def _seeds(self, part: streamed.Part) -> list[int]:
        step, first, draws = part
        return seeds_for([self.data.seed, ITEMS, step], first, len(draws))

    def _binary(self) -> Iterator[Batch]:
        for images, indices, labels in self._flat(1):
            yield from zip(images[0].unflatten(2, self.data.image_shape), labels[indices[0]], strict=True)

    def _flat(self, at_once: int) -> Iterator[tuple[Tensor, Tensor, Tensor]]:
        """Yield images as in `Steps`, their indices, and the labels of the whole set."""
        data = self.data
        resampled = data.augment.pixels == "binary" and data.augment.resample
        images, labels = on_device(data.resident if resampled else data.binarised(data.resident), self.device)
        images, draws = images.flatten(1), self._draws(self.device)
        for start in self.steps[::at_once]:
            indices = torch.stack(list(islice(draws, min(at_once, self.steps.stop - start))))[..., 0]
            share = indices.chunk(self.world, 1)[self.rank]
            share = share.reshape(len(share), -1, min(share.shape[1], self.micro_batch or share.shape[1]))
            batch = images.index_select(0, share.flatten()).view(*share.shape, -1)
            if resampled:
                limits = torch.from_numpy(thresholds(batch.shape, [data.seed, PIXELS, start, self.rank]))
                yield (batch > limits.to(self.device)).float(), share, labels
            else:
                yield batch.float().div_(255), share, labels

    def _parts(self, device: torch.device) -> Iterator[streamed.Part]:
        for step, draws in zip(self.steps, self._draws(device), strict=False):
            share = draws.chunk(self.world)[self.rank]
            size = self.micro_batch or len(share)
            for start in range(0, len(share), size):
                yield step, self.rank * len(share) + start, share[start : start + size]

    def _draws(self, device: torch.device) -> Iterator[Tensor]:
        """Yield, for each step, one row per example: its index, its crop's corner and whether it is mirrored.

        One epoch's draws reach the device in one copy.
        """
        data, size = self.data, len(self.data.train)
        first_epoch, skip = divmod(self.steps.start * data.batch_size, size)
        waiting = torch.empty(0, 4, dtype=torch.int64, device=device)
        for epoch in count(first_epoch):
            random = np.random.default_rng([data.seed, EPOCH, epoch])
            order = random.permutation(size)
            corners = random.integers(2 * data.augment.pad + 1, size=(size, 2))
            table = np.column_stack([order, corners, random.integers(1 + data.augment.mirror, size=size)])
            waiting = torch.cat([waiting, torch.from_numpy(table[skip:]).to(device)])
            skip = 0
            while len(waiting) >= data.batch_size:
                yield waiting[: data.batch_size]
                waiting = waiting[data.batch_size :]


def thresholds(shape: Sequence[int], seed: list[int]) -> np.ndarray:
    """Return random bytes. A grey value exceeds its own with probability value / 256."""
    size = math.prod(shape)
    return np.random.PCG64(seed).random_raw(size // 8 + 1).view(np.uint8)[:size].reshape(shape)


def on_device(split: Split, device: torch.device) -> Batch:
    return torch.from_numpy(split.images).to(device), torch.from_numpy(split.labels).to(device).long()
