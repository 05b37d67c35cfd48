"""Labelled images in memory, and subsets of them."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, Self

import numpy as np
from PIL import Image

from classics.data.io.picture import Picture
from classics.errors import UserError

SUBSET, EPOCH, PIXELS, CROPS, VALIDATION, ITEMS = range(6)  # separate random streams under one seed


class Examples(Protocol):
    """A split, in memory or in files."""

    @property
    def labels(self) -> np.ndarray: ...
    @property
    def digest(self) -> str: ...
    def picture(self, index: int) -> Picture: ...
    def __len__(self) -> int: ...
    def __getitem__(self, which: slice | np.ndarray) -> Self: ...


@dataclass(frozen=True)
class Split:
    images: np.ndarray  # (N, C, H, W) uint8
    labels: np.ndarray  # (N,) integers

    @cached_property
    def digest(self) -> str:
        """Identifies the content, whatever files it came in."""
        digest = hashlib.sha256(np.ascontiguousarray(self.images).data)
        digest.update(self.labels.tobytes())
        return digest.hexdigest()

    def picture(self, index: int) -> Picture:
        return Picture(Image.fromarray(np.squeeze(self.images[index].transpose(1, 2, 0))))

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice | np.ndarray) -> "Split":
        return Split(self.images[which], self.labels[which])


def turns(labels: np.ndarray) -> np.ndarray:
    """Return, for each example, how many of its class come before it."""
    by_class = np.argsort(labels, kind="stable")
    found = np.empty(len(labels), dtype=int)
    found[by_class] = np.arange(len(labels)) - np.searchsorted(labels[by_class], labels[by_class])
    return found


def balanced_order(labels: np.ndarray, seed: int) -> np.ndarray:
    """Return an order in which every prefix is as class-balanced as the labels allow."""
    shuffled = np.random.default_rng([seed, SUBSET]).permutation(len(labels))
    return shuffled[np.argsort(turns(labels[shuffled]), kind="stable")]


def stratified_order(labels: np.ndarray) -> np.ndarray:
    """Return a fixed order in which every prefix has about the same share of each class."""
    shuffled = np.random.default_rng([VALIDATION]).permutation(len(labels))
    share = (turns(labels[shuffled]) + 0.5) / np.bincount(labels)[labels[shuffled]]
    return shuffled[np.argsort(share, kind="stable")]


class HeldOut(NamedTuple):
    """Indices into a training set."""

    train: np.ndarray
    val: np.ndarray


def hold_out(labels: np.ndarray, size: int, marks: np.ndarray | None = None) -> HeldOut:
    """Hold out `size` examples, the same share of each class. Examples with equal `marks` are copies of one image.

    Of those, all are trained on, or one is held out and the others are left out.
    """
    order = stratified_order(labels)
    if marks is None:
        return HeldOut(np.sort(order[size:]), order[:size])
    held = order[np.sort(np.unique(marks[order], return_index=True)[1])][:size]
    return HeldOut(np.flatnonzero(~np.isin(marks, marks[held])), held)


def subset_size(key: str, wanted: int | float | None, available: int) -> int:
    """Return the number of images that `wanted` means: a count, or a share if it is a decimal number up to 1.0."""
    if wanted is None:
        return available
    if wanted == 1 and isinstance(wanted, int) and key != "data.test_size":
        advice = (
            "Write a share, as in 0.1, or a larger count" if key == "data.val_size" else f"For all, write {key}=1.0"
        )
        raise UserError(f"{key}=1 could mean one image or all of them. {advice}.")
    size = round(wanted * available) if isinstance(wanted, float) and 0 < wanted <= 1 else wanted
    if not 1 <= size <= available or size != int(size):
        raise UserError(f"{key}={wanted} is out of range. Choose a whole number from 1 to {available}.")
    return int(size)
