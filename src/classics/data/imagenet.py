"""ILSVRC-2012 (Russakovsky et al., 2015) as people have it. It is only ever read, and no archive is extracted.

Class folders, a flat val folder, the Kaggle layout and the official tar files all give the same labels and
order. Labels always go through the WordNet ids, since the devkit numbers its classes in another order.
"""

import io
import re
import tarfile
from pathlib import Path

import numpy as np

from classics.data import synsets
from classics.data.images import Contents, Images
from classics.data.io.listing import Listing, listing
from classics.data.io.photos import Photos, left_out
from classics.errors import UserError

CLASSES, TRAIN_IMAGES, VAL_IMAGES = 1000, 1_281_167, 50_000
VAL_TAR_BYTES = 6_744_924_160
PLACES = ("{}", "ILSVRC/Data/CLS-LOC/{}", "Data/CLS-LOC/{}", "ILSVRC2012_img_{}", "ILSVRC2012_img_{}.tar")
DEVKIT, SOLUTION = "ILSVRC2012_devkit_t12", "LOC_val_solution.csv"
META, TRUTH = "data/meta.mat", "data/ILSVRC2012_validation_ground_truth.txt"


class ImageNet(Images):
    def read(self) -> Contents:
        bases = (self.root, *sorted(self.root.glob("[Ii]mage[Nn]et*")))
        root = next((base for base in bases if _find(base, "val")), None)
        if root is None:
            raise UserError(
                f"ImageNet is not in {self.root}, and cannot be downloaded without an account. Give data.root=FOLDER, "
                "which holds train and val folders, the Kaggle layout, or the official tar files and devkit."
            )
        val = listing(_find(root, "val") or root, archives=True)
        train = listing(place, archives=True) if (place := _find(root, "train")) else None
        names = [val.name(entry) for entry in range(len(val))]
        in_folders = _folder_ids(val)
        val_ids = [in_folders[folder] for folder in val.table[:, 0]]
        if None in val_ids:
            known = _published_ids(root)
            val_ids = [found or known.get(Path(name).stem) for found, name in zip(val_ids, names, strict=True)]
        ids = sorted(set(filter(None, _folder_ids(train) if train else [*in_folders, *val_ids])))
        numbers: dict[str | None, int] = {each: number for number, each in enumerate(ids)}

        order = np.array(sorted(range(len(val)), key=names.__getitem__), dtype=int)
        test = _photos(val, order, np.array([numbers.get(each, -1) for each in val_ids], dtype=int))
        training = test[:0]
        if train:
            labels = np.array([numbers.get(each, -1) for each in _folder_ids(train)])[train.table[:, 0]]
            training = _photos(train, np.argsort(labels, kind="stable"), labels)
        counts = len(ids), len(training) if train else TRAIN_IMAGES, len(test)
        notes = left_out([*val.others, *(train.others if train else ())])
        if counts != (CLASSES, TRAIN_IMAGES, VAL_IMAGES):
            notes.append(
                f"This ImageNet is incomplete: {len(ids):,} classes of {CLASSES:,}, {len(training):,} training images "
                f"of {TRAIN_IMAGES:,}, and {len(test):,} validation images of {VAL_IMAGES:,}."
            )
        return Contents(training, test, synsets.named(ids), notes)

    def is_official(self) -> bool:
        """Complete, and not a resized copy: a tar file adds under 2 kB to each image."""
        train, test = self.whole.train, self.whole.test
        assert isinstance(test, Photos)
        complete = len(train) in (0, TRAIN_IMAGES) and len(test) == VAL_IMAGES
        return complete and self.classes == synsets.imagenet_names() and 0 < VAL_TAR_BYTES - int(test.sizes.sum()) < 1e8


def _find(root: Path, split: str) -> Path | None:
    return next((path for place in PLACES if (path := root / place.format(split)).exists()), None)


def _folder_ids(files: Listing) -> list[str | None]:
    return [next(filter(synsets.is_synset, path.split("/")), None) for path, _ in files.folders]


def _photos(files: Listing, order: np.ndarray, labels: np.ndarray) -> Photos:
    if (labels < 0).any():
        raise UserError(f"{files.path(int(labels.argmin()))} has no label, or that of a class which train lacks.")
    return Photos(files, order, labels[order], upright=False)  # all published results ignore EXIF


def _published_ids(root: Path) -> dict[str, str]:
    """Return each validation image's WordNet id, by its name without the extension."""
    solution = next((path for base in (root, *root.resolve().parents[:3]) if (path := base / SOLUTION).exists()), None)
    source = solution or next((path for name in (DEVKIT, f"{DEVKIT}.tar.gz") if (path := root / name).exists()), None)
    if source is None:
        raise UserError(f"The validation images have no labels. Put {DEVKIT}.tar.gz or {SOLUTION} in {root}.")
    if solution:
        return dict(re.findall(r"(ILSVRC2012_val_\d{8})\W+(n\d{8})", solution.read_text("utf-8", "replace")))
    from scipy.io import loadmat

    try:
        meta, truth = (_from_devkit(source, name) for name in (META, TRUTH))
        by_number = {int(row[0]): str(row[1]) for row in loadmat(io.BytesIO(meta), squeeze_me=True)["synsets"]}
        numbers = map(int, re.findall(rb"\d+", truth))
        return {f"ILSVRC2012_val_{index:08}": by_number[number] for index, number in enumerate(numbers, 1)}
    except Exception as error:  # a damaged .mat file can raise nearly anything
        raise UserError(f"{source} is damaged: it should hold {META} and {TRUTH} ({error!r}).") from error


def _from_devkit(devkit: Path, name: str) -> bytes:
    if devkit.is_dir():
        return (devkit / name).read_bytes()
    with tarfile.open(devkit) as archive:
        file = archive.extractfile(f"{DEVKIT}/{name}")
        return file.read() if file else b""
