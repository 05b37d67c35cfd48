"""Makes a data set's contents of the splits that a user gives, as arrays or as torch Datasets."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from classics.data.images import Contents
from classics.data.split import stratified_order
from classics.errors import UserError

SPLIT_WORDS = {"train": "train(?:ing)?", "val": "val(?:id(?:ation)?)?|dev", "test": "test(?:ing)?"}
IN_WORDS = {"train": "training", "val": "validation", "test": "test"}
TESTED_ONE_IN = 5  # of a set that has no test split


class Given(NamedTuple):
    examples: Any  # a Split or Items, whose labels are still the user's: numbers, names or None
    marks: np.ndarray  # a hash of each image


def split_named(word: str) -> str | None:
    return next((split for split, words in SPLIT_WORDS.items() if re.fullmatch(words, word.lower())), None)


def contents_of(given: dict[str, Given], names: Sequence[str] = (), notes: Sequence[str] = ()) -> Contents:
    """Number the labels, make a test split if there is none, and keep every image on one side only."""
    notes, given = list(notes), dict(given)
    if "test" not in given and "val" in given:
        given["test"] = given.pop("val")
        notes.append("With no test split, the validation split is tested. To validate, add data.val_size.")
    classes, splits = _numbered({split: each.examples for split, each in given.items()}, names)
    marks = {split: each.marks for split, each in given.items()}

    def take(split: str, source: str, which: Any) -> None:
        splits[split], marks[split] = splits[source][which], marks[source][which]

    if "train" not in splits:
        take("train", "test", slice(0))
    elif "test" not in splits:
        held = marks["train"] % TESTED_ONE_IN == 0  # by content, so an image stays on its side as the set grows
        notes.append(f"With no test split, {held.sum():,} of the {len(held):,} images are held out to test on.")
        take("test", "train", held)
        take("train", "train", ~held)
    leaks = []
    for split, other in (("test", "train"), ("val", "train"), ("val", "test")):
        if split in splits and (copies := np.isin(marks[split], marks[other])).any():
            overlap = f"{IN_WORDS[split]} images are also {IN_WORDS[other]} images"
            if copies.all():
                raise UserError(f"All the {overlap}. Give splits that share none.")
            leaks.append(f"{copies.sum():,} of the {len(copies):,} {overlap}, and are left out.")
            take(split, split, ~copies)
    if not len(splits["test"]):
        raise UserError(f"{len(splits['train'])} images are too few to hold out a test split. Give more.")
    take("test", "test", stratified_order(splits["test"].labels))  # so that the first N stand for all
    return Contents(
        splits["train"], splits["test"], classes, [*notes, *leaks], leaks, val=splits.get("val"), marks=marks["train"]
    )


def _numbered(splits: dict[str, Any], names: Sequence[str]) -> tuple[tuple[str, ...], dict[str, Any]]:
    """Return the classes, and the splits with labels that index them."""
    kinds = {split: each.labels.dtype.kind for split, each in splits.items()}
    if set(kinds.values()) == {"O"} and not any(each.labels.astype(bool).any() for each in splits.values()):
        return ("image",), {split: replace(each, labels=np.zeros(len(each), int)) for split, each in splits.items()}
    if set(kinds.values()) not in ({"i"}, {"U"}):
        raise UserError(
            "The labels should all be numbers or all be names, in every split. Some are not, or are missing."
        )
    values = np.unique(np.concatenate([each.labels for each in splits.values()]))
    if not names:
        if len(strange := np.setdiff1d(values, splits["train"].labels if "train" in splits else values)):
            raise UserError(f"The label {strange[0]} is on no training image. All splits should use the same labels.")
        numbered = {split: replace(each, labels=np.searchsorted(values, each.labels)) for split, each in splits.items()}
        return tuple(map(str, values)), numbered
    known = np.array(names) if values.dtype.kind == "U" else np.arange(len(names))
    if len(strange := np.setdiff1d(values, known)):
        expected = "one of their names" if values.dtype.kind == "U" else f"0 to {len(names) - 1}"
        raise UserError(
            f"The set names {len(names)} classes, so a label should be {expected}, and one is {strange[0]}."
        )
    order = np.argsort(known)
    labels = {split: order[np.searchsorted(known, each.labels, sorter=order)] for split, each in splits.items()}
    return tuple(names), {split: replace(each, labels=labels[split]) for split, each in splits.items()}
