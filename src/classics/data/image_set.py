"""A data set's content, its splits and subsets, and its preprocessing.

The recipe, not the set, decides where images are kept. One that only pads and mirrors has them on the device
as uint8, photos as thumbnails. One that crops has them decoded as they are needed.
"""

import math
import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import platformdirs
import torch
from lightning import LightningDataModule

from classics.data import synsets
from classics.data.io import prepared
from classics.data.io.download import Remote, fetch
from classics.data.io.listing import holds_classes
from classics.data.io.photos import Photos
from classics.data.leaks import Seen
from classics.data.settings import Augment, Views
from classics.data.split import PIXELS, Examples, HeldOut, Split, balanced_order, hold_out, subset_size
from classics.data.training_batches import thresholds
from classics.data.transforms.augment import Normalisation
from classics.data.transforms.colour import Colours
from classics.data.transforms.own import EachImage
from classics.errors import UserError

THUMBNAIL, CROP = 32, 224  # the sides of photos for a recipe that names none
COLOUR_IMAGES, COLOUR_SIDE = 512, 64  # the sample behind the colour statistics of a set that is not in memory


def data_folder() -> Path:
    return Path(os.environ.get("CLASSICS_DATA") or platformdirs.user_cache_dir("classics")).expanduser()


@dataclass(frozen=True)
class Contents:
    train: Examples
    test: Examples
    classes: tuple[str, ...]
    notes: Sequence[str] = ()  # what the user should know about them
    leaks: Sequence[str] = ()  # a sentence for each test image that was left out because it is trained on too
    trained_on_test: int = 0  # test images that the weights were trained on, and that the user asked to test
    val: Examples | None = None  # the set's own validation split, which `val_size` replaces
    marks: np.ndarray | None = None  # a number for each training image, the same for copies
    held_out: dict[int, HeldOut] = field(default_factory=dict, init=False)  # validation splits, by size


class ImageSet(LightningDataModule):
    """What a set holds, how it is split, and how its pixels are normalised. `Images` adds the loaders."""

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
        val_size: int | float | None = None,
    ) -> None:
        super().__init__()
        self.root, self.has_own_root = Path(root).expanduser() if root else data_folder(), bool(root)
        self.mirrors = self.default_mirrors if mirrors is None else mirrors
        self.own_mirrors = mirrors
        self.has_extras = False  # whether a measurement has asked for a file of its own, with `place_of_extra`
        self.train_size, self.val_size, self.test_size = train_size, val_size, test_size
        self.holdout, self.prepared = holdout, prepared
        self.seed, self.steps, self.batch_size, self.micro_batch = seed, steps, batch_size, micro_batch
        self.image_size, self.augment, self.views = image_size, augment or Augment(), views or Views()
        self.streams = bool(self.augment.crop or self.views.crops)
        self.seen = Seen()  # the photos that the weights in use were trained on
        self.transform: EachImage | None = None  # alters each training image, as `augment.transform` does
        self.evaluation_batch_size: int | None = None
        self.tests_on_train = False  # whether the test also scores as many training images
        self.steps_per_call: int | None = None  # if set, the training loader yields `Steps`
        self._follows_task = augment is None

    # What the set holds

    def read(self) -> Contents:
        """Return the whole set, downloaded if need be."""
        raise NotImplementedError

    def downloads(self) -> list[Remote]:
        """Return the files that `read` would fetch now."""
        return []

    def download(self, remote: Remote, subfolder: str = "") -> Path:
        """Return a file of this set, fetched if need be, but never into a folder of the user's photos."""
        folder = self.root / subfolder
        if self.has_own_root and not (folder / remote.name).exists() and holds_classes(self.root):
            raise UserError(
                f"data.root={self.root} holds photos and no {type(self).__name__}. To use them, add data=folder. "
                f"To download {type(self).__name__}, give a folder of its own."
            )
        return fetch(remote, folder, self.mirrors)

    def place_of_extra(self, remote: Remote, mirrors: Sequence[str]) -> tuple[Path, Sequence[str]]:
        """Return the folder and the mirrors for a file that a measurement needs, such as a net's weights.

        A copy in `root` or in the usual data folder is used. A download goes into `root`, unless that holds
        photos or is read-only. The user's mirrors replace the file's own `mirrors`.
        """
        self.has_extras = True
        is_closed = isinstance(self.whole.test, Photos) or (self.root.exists() and not os.access(self.root, os.W_OK))
        copies = (folder for folder in (self.root, data_folder()) if (folder / remote.name).exists())
        folder = next(copies, data_folder() if is_closed else self.root)
        return folder, mirrors if self.own_mirrors is None else self.own_mirrors

    def is_official(self) -> bool:
        """Whether the content is the publisher's."""
        return False

    def idle_arguments(self) -> dict[str, str]:
        """Return the arguments that have no effect on this set, each with the reason."""
        idle = {"holdout": "this set has a test split of its own"}
        if not (self.default_mirrors or self.has_extras):
            idle["mirrors"] = "this set is not downloaded"
        if not (self.augment.crop and isinstance(self.whole.train, Photos)):
            idle["prepared"] = "only photos that are cropped for training have a prepared copy"
        return idle

    @cached_property
    def whole(self) -> Contents:
        contents = self.read()
        test, notes = self.seen.without(contents.test, keep=self.holdout == 1)
        trained_on = self.seen.count(test)
        return replace(contents, test=test, notes=[*contents.notes, *notes], trained_on_test=trained_on)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.whole.classes

    def take_classes(self, classes: tuple[str, ...]) -> None:
        """Number the labels as trained weights do, if they know every class that has a test image.

        Weights for ImageNet also know its classes by their WordNet ids, so any subset of those can be tested.
        """
        whole, numbers = self.whole, {name: number for number, name in enumerate(classes)}
        if classes == whole.classes or not isinstance(whole.test, Photos):
            return
        is_subset = set(whole.classes) <= set(synsets.IDS) and classes == synsets.imagenet_names()
        renumbered = np.array(
            [synsets.IDS.index(name) if is_subset else numbers.get(name, -1) for name in whole.classes]
        )
        test = replace(whole.test, labels=renumbered[whole.test.labels])
        if is_subset:
            photos: Any = whole.train
            train = replace(photos, labels=renumbered[photos.labels])
            note = f"These are {len(whole.classes)} of ImageNet's classes, and the net chooses among all 1,000."
            self.whole = replace(whole, train=train, test=test, classes=classes, notes=[*whole.notes, note])
        elif (test.labels >= 0).all():
            self.whole = replace(whole, train=whole.test[:0], test=test, classes=classes)

    @property
    def digest(self) -> dict[str, str]:
        splits = {"train": self.whole.train, "test": self.whole.test, "val": self.whole.val}
        return {name: split.digest for name, split in splits.items() if split is not None}

    @property
    def image_shape(self) -> tuple[int, ...]:
        own = self.whole.test.images.shape[1:] if isinstance(self.whole.test, Split) else None
        if own and not self.streams and self.image_size in (None, own[1]):
            return own
        if own and own[0] not in (1, 3):
            raise UserError(f"Images of {own[0]} channels cannot be resized or cropped. Use recipe=resnet_cifar.")
        side = self.image_size or (own[1] if own else CROP if self.streams else THUMBNAIL)
        return 3, side, side

    # Splits and subsets

    @property
    def sizes(self) -> tuple[int, int]:
        """How many training and test examples are used."""
        tests = len(self.whole.test)
        return (
            subset_size("data.train_size", self.train_size, self._split_sizes[0]),
            tests and subset_size("data.test_size", self.test_size and min(self.test_size, tests), tests),
        )

    @property
    def validation_size(self) -> int:
        return self._split_sizes[1]

    @property
    def _split_sizes(self) -> tuple[int, int]:
        """How many images there are to train on and to validate on."""
        if self.val_size is None:
            return len(self.whole.train), len(self.whole.val or ())
        train, val = self._validation_split
        if not len(train):
            raise UserError(f"data.val_size={self.val_size} leaves no image to train on.")
        return len(train), len(val)

    @property
    def _validation_split(self) -> HeldOut:
        """The planner gives all runs of a sweep one `whole`, so that keeps the split."""
        whole, train = self.whole, self.whole.train
        if not len(train):
            raise UserError("data.val_size is taken from the training images, and there are none.")
        size = subset_size("data.val_size", self.val_size, len(train))
        if size not in whole.held_out:
            marks = train.marks if isinstance(train, Photos) and train.hashes is not None else whole.marks
            whole.held_out[size] = hold_out(train.labels, size, marks)
        return whole.held_out[size]

    @cached_property
    def train(self) -> Examples:
        train, size = self.whole.train, self.sizes[0]
        if self.val_size is not None:
            train = train[self._validation_split.train]
        return train if size == len(train) else train[np.sort(balanced_order(train.labels, self.seed)[:size])]

    @cached_property
    def val(self) -> Examples:
        if self.val_size is None:
            return self.as_tested(self.whole.val or self.whole.train[:0])
        return self.as_tested(self.whole.train[self._validation_split.val])

    @cached_property
    def test(self) -> Examples:
        return self.as_tested(self.whole.test[: self.sizes[1]])

    def train_sample(self, size: int) -> Examples:
        """Return the first training images, to be scored as test images are."""
        return self.as_tested(self.train[:size])

    # Preprocessing

    def as_tested(self, examples: Examples) -> Examples:
        return examples if self.streams else self.binarised(self.in_memory(examples))

    @cached_property
    def resident(self) -> Split:
        return self.in_memory(self.train)

    def in_memory(self, examples: Examples) -> Split:
        if isinstance(examples, Split) and examples.images.shape[1:] == self.image_shape:
            return examples
        return prepared.thumbnails(examples, self.image_shape[1])

    def binarised(self, split: Split) -> Split:
        """Draw binary pixels, if the recipe has them. The draw is fixed, so all runs are scored on the same images."""
        if self.augment.pixels != "binary":
            return split
        return Split((split.images > thresholds(split.images.shape, [PIXELS])) * np.uint8(255), split.labels)

    @cached_property
    def colours(self) -> Colours:
        if not self.augment.crop:
            return Colours.of(self.resident.images)
        sample = self.train[:: math.ceil(len(self.train) / COLOUR_IMAGES)]
        return Colours.of(prepared.thumbnails(sample, COLOUR_SIDE).images)

    @cached_property
    def normalisation(self) -> Normalisation:
        """Computed from the images trained on. Trained weights replace it with their own."""
        match self.augment.pixels:
            case "grey" | "binary":
                return Normalisation(torch.zeros(()), torch.ones(()))
            case "signed":
                return Normalisation(torch.tensor(0.5), torch.tensor(0.5))
            case "mean" | "standard":
                return self.colours.normalisation(self.augment.pixels == "standard")
        mean = self.resident.images.sum(0, dtype=np.uint32) / (255 * len(self.train))
        return Normalisation(torch.from_numpy(mean).float(), torch.ones(()))
