"""Describes a LightningDataModule of the user's to the runner. The Trainer gets that module itself."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import torch
from lightning import LightningDataModule
from lightning.pytorch.utilities.model_helpers import is_overridden
from torch import Tensor

from classics.data.images import Contents, Images
from classics.data.split import Examples
from classics.data.training_batches import CPU, Batch
from classics.data.transforms.augment import Normalisation
from classics.errors import UserError, one_line

HASHED_EXAMPLES = 2048  # of each split, to notice when the data has changed
LIMITS = (
    "With your own LightningDataModule, a resumed run does not repeat its batches exactly, several devices may count "
    "a test image twice, and there is no test curve."
)


@dataclass(frozen=True)
class Loaded:
    """The first `size` examples of a loader."""

    loader: Callable[[], Any]
    size: int

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, which: Any) -> "Loaded":
        return replace(self, size=len(range(self.size)[which]))

    def examples(self) -> Iterator[tuple[Tensor, Tensor]]:
        pairs = (zip(*images_and_labels(batch), strict=True) for batch in self.loader())
        return islice((example for batch in pairs for example in batch), self.size)

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(str(self.size).encode())
        with torch.random.fork_rng(devices=()):
            torch.manual_seed(0)  # shuffling and torchvision's random transforms then repeat
            dataset = getattr(self.loader(), "dataset", ())
            for name in ("data", "targets", "samples", "tensors"):  # where the usual data sets keep their content
                if (content := getattr(dataset, name, None)) is not None:
                    for part in content if name == "tensors" else [content]:
                        digest.update(np.asarray(part).tobytes() if hasattr(part, "shape") else repr(part).encode())
                    return digest.hexdigest()
            for image, label in self[:HASHED_EXAMPLES].examples():
                digest.update(image.float().numpy().tobytes() + label.numpy().tobytes())
        return digest.hexdigest()


class ForeignData(Images):
    def __init__(self, module: LightningDataModule) -> None:
        super().__init__()
        self.module = module
        self.normalisation = Normalisation(torch.zeros(()), torch.ones(()))  # its own transforms do that

    @property
    def for_trainer(self) -> LightningDataModule:
        return self.module

    def has(self, split: str) -> bool:
        return is_overridden(f"{split}_dataloader", self.module, LightningDataModule)

    def read(self) -> Contents:
        name = type(self.module).__name__
        if not (self.has("train") and self.has("test")):
            raise UserError(f"{name} needs a train_dataloader and a test_dataloader.")
        try:
            torch.manual_seed(0)  # a random split then comes out alike in every process
            self.module.prepare_data()
            for stage in ("fit", "test"):
                self.module.setup(stage)
            loaders = self.module.train_dataloader, self.module.test_dataloader
            splits: list[Any] = [Loaded(each, _length(each())) for each in loaders]
            train, test = splits
            self.batch_size = len(images_and_labels(next(iter(train.loader())))[0])
            return Contents(train, test, self._classes(train), [LIMITS])
        except UserError:
            raise
        except Exception as error:
            raise UserError(f"{name} could not give its data: {one_line(error)}") from error

    def _classes(self, train: Loaded) -> tuple[str, ...]:
        dataset = getattr(train.loader(), "dataset", None)
        if names := getattr(self.module, "classes", None) or getattr(dataset, "classes", None):
            return tuple(map(str, names))
        count = getattr(self.module, "num_classes", None)
        return tuple(map(str, range(count or 1 + max(int(images_and_labels(b)[1].max()) for b in train.loader()))))

    def idle_arguments(self) -> dict[str, str]:
        return {}

    @cached_property
    def first_batch(self) -> Any:
        loaded: Any = self.whole.train
        return next(iter(loaded.loader()))

    @property
    def image_shape(self) -> tuple[int, ...]:
        return tuple(images_and_labels(self.first_batch)[0].shape[1:])

    @property
    def validation_size(self) -> int:
        return _length(self.module.val_dataloader()) if self.has("val") else 0

    @property
    def sizes(self) -> tuple[int, int]:
        return len(self.whole.train), len(self.whole.test)

    @cached_property
    def train(self) -> Examples:
        return self.whole.train

    @cached_property
    def test(self) -> Examples:
        return self.whole.test

    def unaltered_batches(self, split: Any, device: torch.device = CPU, size: int | None = None) -> Iterator[Batch]:
        examples = split.examples()
        while batch := list(islice(examples, size or self.batch_size)):
            images, labels = zip(*batch, strict=True)
            yield torch.stack(images).to(device), torch.stack(labels).to(device)


def images_and_labels(batch: Any) -> Batch:
    """Find them in a tuple or a dict: the first tensor with several dimensions, and the first with whole numbers."""
    items = batch.values() if isinstance(batch, dict) else [batch] if isinstance(batch, Tensor) else batch
    tensors = [item for item in items if isinstance(item, Tensor)]
    images = next((each for each in tensors if each.ndim > 1), None)
    if images is None:
        raise UserError("Each batch of your LightningDataModule should hold a tensor of images, and their labels.")
    labels = (each for each in tensors if each.ndim == 1 and not each.is_floating_point())
    return images, next(labels, torch.zeros(len(images), dtype=torch.int64))


def _length(loader: Any) -> int:
    if hasattr(getattr(loader, "dataset", None), "__len__"):
        return len(loader.sampler if loader.batch_size else loader.dataset)
    return sum(len(images_and_labels(batch)[0]) for batch in loader)
