"""Images and labels in one of NumPy's .npz files, under the names that Keras, MedMNIST and most people give them."""

import re
import zipfile
from pathlib import Path

import numpy as np

from classics.data.images import Contents, Images
from classics.data.io.prepared import MAX_RESIDENT_BYTES
from classics.data.io.threads import chunks
from classics.data.items import channels_first, mark_of
from classics.data.own_splits import IN_WORDS, SPLIT_WORDS, Given, contents_of, split_named
from classics.data.split import Split
from classics.errors import UserError, one_line

KINDS = {"images": r"x|images?|imgs?|data|inputs?|arr0", "labels": r"y|labels?|targets?|arr1"}
CLASS_NAMES = r"classes|(class|label|target)names"
FEWEST_LEVELS = 16  # fractional values that would round to fewer grey levels are refused
IMAGES_AT_ONCE = 1024
EXPECTED = "x_train, y_train, x_test and y_test, or images and labels"


class Npz(Images):
    def read(self) -> Contents:
        if not self.has_own_root:
            raise UserError("Say where the arrays are: data.root=FILE.npz.")
        if not self.root.is_file():
            raise UserError(f"There is no file {self.root}.")
        try:
            return _contents(_arrays(self.root))
        except UserError as error:
            raise UserError(f"{self.root}: {error}") from error


def _arrays(path: Path) -> dict[str, np.ndarray]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(each.file_size for each in archive.infolist()) > MAX_RESIDENT_BYTES:
                raise UserError("Its arrays pass the limit of 5 GB. Save bytes, or give a Dataset with data=custom.")
        with np.load(path, allow_pickle=False) as file:
            return {name: np.asarray(file[name]) for name in file.files}
    except UserError:
        raise
    except Exception as error:  # a damaged file can raise nearly anything
        if "allow_pickle" in str(error):
            raise UserError(
                "It holds Python objects, and reading those could run code. Save plain arrays: images of one size, "
                "and names with .astype(str)."
            ) from error
        raise UserError(f"It is damaged, or was not written by numpy.savez ({one_line(error)}).") from error


def _contents(arrays: dict[str, np.ndarray]) -> Contents:
    roles = _roles(arrays)
    splits = [split for split in SPLIT_WORDS if (split, "images") in roles]
    if not splits or any(split not in (*splits, None) for split, _ in roles) or "arr_2" in arrays:
        raise UserError(f"It should hold {EXPECTED}, and holds {', '.join(arrays) or 'nothing'}.")
    notes = [f"The array {name} is not used." for name in arrays if name not in roles.values()]
    given, scales = {}, {}
    for split in splits:
        name, label_name = roles[split, "images"], roles.get((split, "labels"))
        images, scales[name], is_rounded = _pixels(arrays[name], name)
        if is_rounded:
            notes.append(f"The values of {name} are rounded to 256 levels.")
        labels = _labels(arrays[label_name], label_name) if label_name else np.full(len(images), None)
        if len(labels) != len(images):
            raise UserError(f"{name} holds {len(images):,} images, and {label_name} {len(labels):,} labels.")
        given[split] = Given(Split(images, labels), np.array(list(map(mark_of, images)), np.uint64))
    shapes = {IN_WORDS[split]: each.examples.images.shape[1:] for split, each in given.items()}
    if len(set(shapes.values())) > 1:
        raise UserError(f"Its images should have one shape: {', '.join(f'{k} {v}' for k, v in shapes.items())}.")
    if len(set(scales.values())) > 1:
        to_one, to_255 = (pick(scales, key=scales.__getitem__) for pick in (max, min))
        raise UserError(f"{to_one} runs from 0 to 1 and {to_255} to 255. Scale all splits alike.")
    names = arrays[roles[None, "classes"]].ravel() if (None, "classes") in roles else np.array([])
    return contents_of(given, tuple(_as_text(names).tolist()), notes)


def _roles(arrays: dict[str, np.ndarray]) -> dict[tuple[str | None, str], str]:
    """Return the arrays' names by split and kind. An array that names no split is for training."""
    found: dict[tuple[str | None, str], str] = {}
    for name in arrays:
        plain = re.sub(r"[\W_]", "", name.lower())
        word = re.search("|".join(SPLIT_WORDS.values()), plain)
        split, rest = (split_named(word[0]), plain.replace(word[0], "", 1)) if word else ("train", plain)
        kind = next((kind for kind, words in KINDS.items() if re.fullmatch(words, rest)), None)
        role = (None, "classes") if re.fullmatch(CLASS_NAMES, plain) else (split, kind) if kind else None
        if role and found.setdefault(role, name) != name:
            raise UserError(f"{found[role]} and {name} could both be its {role[1]}. Keep one of them.")
    return found


def _pixels(array: np.ndarray, name: str) -> tuple[np.ndarray, int, bool]:
    """Return images as (N, C, H, W) bytes, the factor that took them there, and whether that rounded them."""
    if array.dtype.kind not in "buif" or array.ndim not in (3, 4) or not array.size:
        raise UserError(
            f"{name} should hold numbers in the shape (N, H, W), (N, H, W, C) or (N, C, H, W), and is "
            f"{array.dtype.name} {array.shape}."
        )
    low, high = float(array.min()), float(array.max())
    scale, array = 255 if high <= 1 else 1, channels_first(array)
    wrong_range = UserError(
        f"{name} runs from {low:.4g} to {high:.4g}, and pixels should fill 0 to 255, or 0 to 1. "
        "To use other values as they are, give a TensorDataset with data=custom."
    )
    if not 0 <= low <= high <= 255:
        raise wrong_range
    if array.dtype == np.uint8 and scale == 1:
        return np.ascontiguousarray(array), scale, False
    pixels, is_rounded = np.empty(array.shape, np.uint8), False
    for part in chunks(len(array), IMAGES_AT_ONCE):
        scaled = array[part.start : part.stop] * np.float32(scale)
        pixels[part.start : part.stop] = rounded = np.rint(scaled)
        is_rounded |= bool(np.abs(scaled - rounded).max() > 0.1)
    if is_rounded and high * scale < FEWEST_LEVELS:
        raise wrong_range
    return pixels, scale, is_rounded


def _labels(array: np.ndarray, name: str) -> np.ndarray:
    """Return one whole number or one name for each image. A column and one-hot rows will do too."""
    if array.ndim == 2 and 1 in array.shape:
        array = array.ravel()
    is_number = array.dtype.kind in "buif"
    if array.ndim == 2 and is_number and np.isin(array, (0, 1)).all() and (array.sum(1) == 1).all():
        return array.argmax(1)
    if array.ndim == 1 and array.dtype.kind in "US":
        return _as_text(array)
    if array.ndim == 1 and is_number and np.isfinite(array).all() and not (array % 1).any():
        return array.astype(np.int64)
    raise UserError(f"{name} should hold one class for each image, as a whole number, a name or a one-hot row.")


def _as_text(array: np.ndarray) -> np.ndarray:
    return np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array.astype(str)
