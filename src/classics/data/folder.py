"""A user's own photos: a folder for each class, with or without `train` and `val` above those, or no classes at all."""

import hashlib
import os
import unicodedata
from functools import cached_property

import numpy as np

from classics.data import synsets
from classics.data.images import Contents, Images
from classics.data.io.listing import Listing, listing
from classics.data.io.photos import Photos, left_out
from classics.data.split import turns
from classics.errors import UserError

TEST_NAMES = ("val", "valid", "validation", "test")  # the first that exists is tested
SPLIT_NAMES = {"train", "training", "testing", *TEST_NAMES}
HOLDOUT = 0.2
MAX_PHOTOS = 8_000_000  # weights list their training photos, in a header of at most 100 MB


class Folder(Images):
    """No photo is both trained on and tested: copies are known by their content."""

    faults: list[str] | None = None  # if this is a list, damaged files are added to it, and are no error

    @cached_property
    def files(self) -> Listing:
        if not self.has_own_root:
            raise UserError("Say where the images are: data.root=FOLDER.")
        if not self.root.is_dir():
            raise UserError(f"There is no folder {self.root}.")
        files = listing(self.root)
        if not len(files):
            raise UserError(" ".join([f"{self.root} holds no images.", *left_out(files.others)]))
        if len(files) > MAX_PHOTOS:
            raise UserError(f"{self.root} holds more than the limit of {MAX_PHOTOS:,} photos.")
        return files

    def read(self) -> Contents:
        files, notes = self.files, left_out(self.files.others)
        train_folder, test_folder = _split_folders(files)
        train, classes = _labelled(files, train_folder)
        if train_folder and (unused := len(files) - _count_under(files, (train_folder, test_folder))):
            notes.append(f"Images outside {train_folder} and {test_folder or 'val'} are not used: {unused:,}.")
        if not test_folder:
            return self._held_out(train.checked(self.faults), classes, notes)

        test, _ = _labelled(files, test_folder, classes)
        train, test = train.checked(self.faults), test.checked(self.faults)
        test = test[_order_by_name(test)]
        copies = np.isin(test.marks, train.marks)
        leaks = [f"{files.path(entry)} is also in {train_folder}, so it is not tested." for entry in test.which[copies]]
        if leaks:
            notes.append(f"{len(leaks):,} of the images in {test_folder} are also in {train_folder}, and are left out.")
        return Contents(train, test[~copies], synsets.named(classes), notes, leaks)

    def idle_arguments(self) -> dict[str, str]:
        idle = super().idle_arguments()
        del idle["holdout"]
        test_folder = _split_folders(self.files)[1]
        return idle | ({"holdout": f"the folder {test_folder} is the test split"} if test_folder else {})

    def _held_out(self, photos: Photos, classes: list[str], notes: list[str]) -> Contents:
        """Hold out the same share of each class, of the photos that no weights in use were trained on.

        A class keeps at least one photo to train on. Of a photo with copies, all go to training or one to the test.
        """
        share = HOLDOUT if self.holdout is None else self.holdout
        if not 0 < share <= 1:
            raise UserError(f"data.holdout={share} is the share of the images to test on: above 0, and at most 1.")
        if self.seen.unknown and self.holdout is None:
            raise UserError(
                f"{self.seen.unknown} does not list the photos that it was trained on, and its folder is gone or has "
                f"changed. If it saw none in {self.root}, say which share to test on, as in data.holdout=0.2 or 1."
            )
        order = _order_by_name(photos)
        if share == 1:
            return Contents(photos[:0], photos[order], synsets.named(classes), notes)

        distinct = order[np.sort(np.unique(photos.marks[order], return_index=True)[1])]
        seen = self.seen.among(photos)
        if self.holdout is None and self.seen.only_tested and len(self.seen.marks):
            held = order[~seen[order]]
        else:
            sizes = np.bincount(photos.labels[distinct], minlength=len(classes))
            wanted = np.minimum(np.ceil(share * sizes - 1e-9), sizes - 1)
            fresh = distinct[~seen[distinct]]
            held = fresh[turns(photos.labels[fresh]) < wanted[photos.labels[fresh]]]
        notes = [*notes, f"With no val folder, {len(held):,} of the {len(photos):,} images are held out to test on."]
        if seen.any():
            notes.append(f"The weights were trained on {seen.sum():,} of them, and none of those is tested.")
        if copies := len(photos) - len(distinct):
            notes.append(f"{copies:,} are copies of others, and never lie on both sides.")
        train = photos[~np.isin(photos.marks, photos.marks[held])]
        return Contents(train, photos[held], synsets.named(classes), notes)


def _paths(files: Listing) -> list[list[str]]:
    """Return the parts of each folder's path, composed as Unicode: macOS decomposes names."""
    return [unicodedata.normalize("NFC", path).split("/") for path, _ in files.folders]


def _count_under(files: Listing, tops: tuple[str | None, ...]) -> int:
    return int(np.array([path[0] in tops for path in _paths(files)])[files.table[:, 0]].sum())


def _split_folders(files: Listing) -> tuple[str | None, str | None]:
    """Return the names of the training and the test folder, where those exist."""
    paths = _paths(files)
    tops = {path[0].lower(): path[0] for path in paths if path[0]}
    if "train" not in tops:
        if tops and tops.keys() <= SPLIT_NAMES:
            raise UserError(
                f"{files.root} has {' and '.join(sorted(tops))}, but no train. Point data.root at one of them."
            )
        return None, None
    test_folder = next((tops[name] for name in TEST_NAMES if name in tops), None)
    filled = (paths[folder] for folder in np.unique(files.table[:, 0]))
    has_classes = any(path[0] == tops["train"] and len(path) > 1 for path in filled)
    if not (has_classes or test_folder or tops.keys() <= SPLIT_NAMES):  # a class, as beside bus and car
        return None, None
    return tops["train"], test_folder


def _labelled(files: Listing, split: str | None, classes: list[str] | None = None) -> tuple[Photos, list[str]]:
    """Return the photos of one split, and the classes. A photo's class is its first folder within the split.

    For a test split, `classes` are those of train.
    """

    def class_of(path: list[str]) -> str | None:
        """Return "" for the split's own folder, and None outside it."""
        if split is None:
            return path[0]
        return "".join(path[1:2]) if path[0] == split else None

    names = [class_of(path) for path in _paths(files)]
    found = sorted(set(filter(None, names)))
    filled = {names[folder] for folder in np.unique(files.table[:, 0])}
    classes = classes or found or ["image"]
    if "" in filled and (found or classes != ["image"]):
        loose = files.path(int(np.argmax(np.array([name == "" for name in names])[files.table[:, 0]])))
        raise UserError(f"{loose} lies in no class's folder. Move it into one, or out of {files.root}.")
    if strangers := sorted(filter(None, filled - {*classes})):
        raise UserError(f"{files.root / str(split)} has the class '{strangers[0]}', which train lacks.")
    numbers = {None: -1, "": 0} | {name: number for number, name in enumerate(classes)}
    labels = np.array([numbers.get(name, -1) for name in names])[files.table[:, 0]]
    return Photos(files, np.flatnonzero(labels >= 0), labels[labels >= 0]), classes


def _order_by_name(photos: Photos) -> np.ndarray:
    """Return a shuffle by the files' names: alike for every seed, and little changed when photos are added."""
    names = (os.fsencode(photos.listing.name(entry)) for entry in photos.which.tolist())
    return np.argsort(
        np.frombuffer(b"".join(hashlib.blake2s(n, digest_size=8).digest() for n in names), ">u8"), stable=True
    )
