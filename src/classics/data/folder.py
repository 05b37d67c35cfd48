"""A user's own photos: a folder for each class, with or without `train` and `val` above those, or no classes at all."""

import hashlib
import os
import unicodedata

import numpy as np

from classics.data import synsets
from classics.data.images import Contents, Images
from classics.data.io.listing import Listing, listing
from classics.data.io.photos import Photos, left_out
from classics.data.split import turns
from classics.errors import UserError

TEST_NAMES = ("val", "valid", "validation", "test")  # the first that exists is tested
HOLDOUT = 0.2


class Folder(Images):
    def read(self) -> Contents:
        if not self.has_own_root:
            raise UserError("Say where the images are: data.root=FOLDER.")
        if not self.root.is_dir():
            raise UserError(f"There is no folder {self.root}.")
        files = listing(self.root)
        if not len(files):
            raise UserError(" ".join([f"{self.root} holds no images.", *left_out(files.others)]))
        paths = [unicodedata.normalize("NFC", path).split("/") for path, _ in files.folders]  # macOS decomposes names
        tops = {path[0].lower(): path[0] for path in paths if path[0]}
        if "train" not in tops:
            if len(named := sorted(tops.keys() & {*TEST_NAMES, "training", "testing"})) == len(tops) > 0:
                raise UserError(f"{self.root} has {' and '.join(named)}, but no train. Point data.root at one of them.")
            return self._held_out(*_labelled(files, paths, None), left_out(files.others))

        tested = next((tops[name] for name in TEST_NAMES if name in tops), None)
        used = np.array([path[0] in (tops["train"], tested) for path in paths])[files.table[:, 0]]
        notes = left_out(files.others)
        if not used.all():
            notes.append(f"Images outside {tops['train']} and {tested or 'val'} are not used: {(~used).sum():,}.")
        train, classes = _labelled(files, paths, tops["train"])
        if not tested:
            return self._held_out(train, classes, notes)
        test, _ = _labelled(files, paths, tested, classes)
        return Contents(train, test[_fixed_order(test)], synsets.named(classes), notes)

    def is_official(self) -> bool:
        return False

    def _held_out(self, photos: Photos, classes: list[str], notes: list[str]) -> Contents:
        """The same share of each class. A class keeps at least one image to train on."""
        share = HOLDOUT if self.holdout is None else self.holdout
        if not 0 < share <= 1:
            raise UserError(f"data.holdout={share} is the share of the images to test on: above 0, and at most 1.")
        order = _fixed_order(photos)
        sizes = np.bincount(photos.labels)
        wanted = sizes if share == 1 else np.minimum(np.ceil(share * sizes - 1e-9), sizes - 1)
        held = turns(photos.labels[order]) < wanted[photos.labels[order]]
        if share < 1:
            notes = [
                *notes,
                f"With no val folder, {held.sum():,} of the {len(photos):,} images are held out to test on.",
            ]
        return Contents(photos[np.sort(order[~held])], photos[order[held]], synsets.named(classes), notes)


def _labelled(
    files: Listing, paths: list[list[str]], split: str | None, classes: list[str] | None = None
) -> tuple[Photos, list[str]]:
    """The images of one split. Its class is a file's first folder within that, and `classes` are those of train."""
    names = [[*path, ""][bool(split)] if split in (None, path[0]) else None for path in paths]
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


def _fixed_order(photos: Photos) -> np.ndarray:
    """Shuffled by the files' names: alike for every seed, and little changed when photos are added."""
    names = (os.fsencode(photos.listing.name(entry)) for entry in photos.which.tolist())
    return np.argsort(
        np.frombuffer(b"".join(hashlib.blake2s(n, digest_size=8).digest() for n in names), ">u8"), stable=True
    )
