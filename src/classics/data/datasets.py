"""A user's torch Datasets as one of our data sets, with its splits, its augmentation and its exact resuming.

Every item is read once, to check it and to identify it. Images of one size then stay in memory as bytes, and
others are read as they are needed. Datasets that normalise or augment their own images are used as they are.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch
from torch.utils.data import IterableDataset

from classics.data.images import Contents, Images
from classics.data.io.photos import with_progress
from classics.data.io.prepared import MAX_RESIDENT_BYTES
from classics.data.io.threads import chunks
from classics.data.items import LABEL_KEYS, Items, as_bytes, key_among, mark_of, read_item
from classics.data.own_splits import IN_WORDS, Given, contents_of, split_named
from classics.data.seeded import seeded
from classics.data.split import Split
from classics.errors import UserError

READ_AGAIN = 64  # items, to see whether a Dataset draws random numbers
ITEMS_AT_ONCE = 256  # for the progress bar
ORDERS = {1: ("train",), 2: ("train", "test"), 3: ("train", "val", "test")}
EXPECTED = "(train, test) or (train, val, test) torch Datasets, one Dataset, or a LightningDataModule"
AS_GIVEN = (
    "Your Datasets normalise or augment their images, so they are used as they are, without the recipe's "
    "preprocessing and augmentation. For those, give plain PIL images or bytes."
)
NOT_REPEATABLE = "They draw from a generator that cannot be seeded, so no run repeats exactly."


class Datasets(Images):
    """Holds what `read_datasets` returned."""

    contents: Contents

    def read(self) -> Contents:
        return self.contents

    def idle_arguments(self) -> dict[str, str]:
        return {}


@dataclass
class _Pass:
    """What one pass over a Dataset has found."""

    dataset: Any
    labels: list[Any] = field(default_factory=list)
    marks: list[int] = field(default_factory=list)
    shapes: set[tuple[int, ...]] = field(default_factory=set)
    kept: np.ndarray | None = None  # all its images, if they are bytes of one shape that fit in memory
    is_plain: bool = True  # whether they are bytes, and the same each time
    repeats: bool = True  # whether they are the same under one seed

    def read(self, split: str) -> "_Pass":
        with seeded(0):
            state = torch.get_rng_state()
            for indices in with_progress(list(chunks(len(self.dataset), ITEMS_AT_ONCE)), "Reading your Dataset"):
                for index in indices:
                    self._add(index)
            self.is_plain &= torch.equal(state, torch.get_rng_state())
        self.repeats = self._is_alike_under(0)
        self.is_plain &= self.repeats and self._is_alike_under(1)
        if not self.repeats:  # its images are then known by their places alone
            self.marks = [mark_of(np.array(f"{split} {index}".encode())) for index in range(len(self.marks))]
        return self

    def _add(self, index: int) -> None:
        image, label = read_item(self.dataset, index)
        pixels = as_bytes(image)
        self.is_plain &= pixels is not None
        self.shapes.add(image.shape)
        self.labels.append(label)
        self.marks.append(mark_of(image if pixels is None else pixels))
        if not index and len(self.dataset) * image.size <= MAX_RESIDENT_BYTES:
            self.kept = np.empty((len(self.dataset), *image.shape), np.uint8)
        if self.kept is not None and self.is_plain and len(self.shapes) == 1:
            self.kept[index] = pixels
        else:
            self.kept = None

    def _is_alike_under(self, seed: int) -> bool:
        again = _Pass(self.dataset, is_plain=False)
        with seeded(seed):
            for index in range(min(READ_AGAIN, len(self.marks))):
                again._add(index)
        return again.marks == self.marks[:READ_AGAIN]

    def given(self, in_memory: bool) -> Given:
        is_mixed = len({isinstance(label, str) for label in self.labels}) > 1
        labels, marks = np.array(self.labels, object if is_mixed else None), np.array(self.marks, np.uint64)
        labels = labels.astype(int) if labels.dtype == bool else labels
        if in_memory and self.kept is not None:
            return Given(Split(self.kept, labels), marks)
        return Given(Items(self.dataset, np.arange(len(marks)), labels, marks), marks)


def read_datasets(found: object, name: str) -> tuple[Contents, bool]:
    """Return the contents of what the user's function `name` gave, and whether its images are plain pixels."""
    datasets = _by_split(found, name)
    passes = {split: _Pass(dataset).read(split) for split, dataset in datasets.items()}
    shapes = sorted({shape for each in passes.values() for shape in each.shapes})
    is_plain = all(each.is_plain for each in passes.values())
    if len(shapes) > 1 and not (is_plain and all(shape[0] in (1, 3) for shape in shapes)):
        raise UserError(
            f"The images of {name} should all have one shape, and have {shapes[0]} and {shapes[-1]}. "
            "Resize them, or give plain PIL images, which may differ in size."
        )
    in_memory = is_plain and len(shapes) == 1 and all(each.kept is not None for each in passes.values())
    notes = [] if is_plain else [AS_GIVEN]
    if not all(each.repeats for each in passes.values()):
        notes.append(NOT_REPEATABLE)
    names = {split: _class_names(dataset) for split, dataset in datasets.items()}
    if len(set(filter(None, names.values()))) > 1:
        raise UserError(f"The splits of {name} list different classes, so one label would mean two things.")
    given = {split: each.given(in_memory) for split, each in passes.items()}
    return contents_of(given, max(names.values()), notes), is_plain


def _by_split(found: Any, name: str) -> dict[str, Any]:
    if isinstance(found, Mapping):
        datasets = {split: each for key, each in found.items() if (split := split_named(str(key)))}
    elif isinstance(found, tuple | list) and len(found) in ORDERS:
        datasets = dict(zip(ORDERS[len(found)], found, strict=True))
    else:
        datasets = {"train": found}
    if not datasets:
        raise UserError(f"{name} should give splits named train and test, and gave {', '.join(map(repr, found))}.")
    for split, each in datasets.items():
        if isinstance(each, IterableDataset):
            raise UserError(f"{name} gave an IterableDataset. Make it a list, or give a LightningDataModule.")
        if isinstance(each, str | tuple | np.ndarray | torch.Tensor) or not _is_indexed(each):
            raise UserError(f"{name} should give {EXPECTED}, and gave a {type(each).__name__}.")
        if not len(each):
            raise UserError(f"The {IN_WORDS[split]} split of {name} is empty.")
    return datasets


def _is_indexed(dataset: object) -> bool:
    return hasattr(dataset, "__len__") and hasattr(dataset, "__getitem__")


def _class_names(dataset: Any) -> tuple[str, ...]:
    """Return the names that a Dataset has for its labels: torchvision's `classes`, or Hugging Face's features."""
    if getattr(dataset, "target_transform", None):  # the labels may no longer index them
        return ()
    names: Sequence[object] | None = getattr(dataset, "classes", None)
    if isinstance(features := getattr(dataset, "features", None), Mapping):
        names = getattr(features.get(key_among(features, LABEL_KEYS)), "names", None)
    if names is None and isinstance(dataset, torch.utils.data.Subset):
        return _class_names(dataset.dataset)
    return tuple(map(str, names)) if isinstance(names, list | tuple | np.ndarray) else ()
