"""Reads the items of a user's torch Dataset: an image and a label, in any of their usual forms."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor

from classics.data.io.picture import Picture
from classics.errors import UserError, one_line

IMAGE_KEYS = ("pixel_values", "image", "img", "images", "x")
LABEL_KEYS = ("label", "labels", "fine_label", "target", "y")
MOST_COLOURS = 4  # an axis of at most this length is taken for the channels


@dataclass(frozen=True)
class Items:
    """Some items of a Dataset, read as they are needed."""

    dataset: Any
    which: np.ndarray  # indices into the Dataset
    labels: np.ndarray
    marks: np.ndarray  # a hash of each image

    def __len__(self) -> int:
        return len(self.which)

    def __getitem__(self, which: slice | np.ndarray) -> "Items":
        return replace(self, which=self.which[which], labels=self.labels[which], marks=self.marks[which])

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.marks.tobytes() + self.labels.tobytes()).hexdigest()

    def array(self, index: int) -> np.ndarray:
        return read_item(self.dataset, int(self.which[index]))[0]

    def tensor(self, index: int) -> Tensor:
        """Return an image as the Dataset gives it, with bytes scaled from 0 to 1."""
        image = self.array(index)
        return torch.tensor(image, dtype=torch.float32) / (255 if image.dtype == np.uint8 else 1)

    def picture(self, index: int) -> Picture:
        pixels: Any = as_bytes(self.array(index))
        return Picture(Image.fromarray(pixels[0] if len(pixels) == 1 else pixels.transpose(1, 2, 0)))


def read_item(dataset: Any, index: int) -> tuple[np.ndarray, Any]:
    """Return an item's image as (C, H, W), and its label, which is None if it has none."""
    try:
        image, label = _image_and_label(dataset[index])
        return _as_array(image), _as_label(label)
    except Exception as error:
        raise UserError(f"Item {index} of your {type(dataset).__name__} cannot be used. {one_line(error)}") from error


def key_among(keys: Any, usual: tuple[str, ...]) -> str | None:
    return next((key for key in usual if key in keys), None)


def _image_and_label(item: Any) -> tuple[Any, Any]:
    if isinstance(item, Mapping):
        image_key, label_key = key_among(item, IMAGE_KEYS), key_among(item, LABEL_KEYS)
        if image_key is None or (label_key is None and len(item) > 1):
            raise UserError(f"It should have the keys 'image' and 'label', and has {', '.join(map(repr, item))}.")
        return item[image_key], label_key and item[label_key]
    if isinstance(item, tuple | list):
        return item[0], item[1] if len(item) > 1 else None
    return item, None


def _as_array(image: Any) -> np.ndarray:
    if isinstance(image, Image.Image):
        is_grey = image.mode in ("1", "L") or image.mode.startswith("I")
        colour = Picture(image, "The image").rgb()
        return np.asarray(colour.getchannel(0))[None] if is_grey else np.asarray(colour).transpose(2, 0, 1)
    if isinstance(image, Tensor):
        image = (image.float() if image.is_floating_point() else image).numpy(force=True)
    array = np.asarray(image)
    if array.dtype.kind not in "buif" or array.ndim not in (2, 3) or not array.size:
        found = f"has the shape {array.shape}" if array.dtype.kind in "buif" else f"is a {type(image).__name__}"
        raise UserError(f"Its image should be a PIL image, or an array of shape (C, H, W) or (H, W), and {found}.")
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise UserError("Its image holds values that are not finite.")
    return channels_first(array[None])[0]


def channels_first(images: np.ndarray) -> np.ndarray:
    """Return (N, C, H, W) for images in that form, or in (N, H, W) or (N, H, W, C)."""
    if images.ndim == 3:
        return images[:, None]
    first, middle, last = images.shape[1:]
    is_last = last <= MOST_COLOURS or first == middle != last
    return images.transpose(0, 3, 1, 2) if is_last and first > MOST_COLOURS else images


def _as_label(label: Any) -> int | str | None:
    if label is None or isinstance(label, int | str):
        return label
    array = np.asarray(label)
    if array.size != 1 or array.dtype.kind not in "buif" or array.item() % 1:
        found = f"has the shape {array.shape}" if array.size != 1 else f"is {array.item()!r:.60}"
        raise UserError(
            f"Its label should be a class's number or name, and {found}. For other targets, give a LightningDataModule."
        )
    return int(array.item())


def as_bytes(image: np.ndarray) -> np.ndarray | None:
    """Return an image as uint8 if that loses nothing: if it holds bytes, or bytes over 255 as `ToTensor` gives."""
    if image.dtype == np.uint8:
        return image
    scaled = image * np.float32(255 if image.dtype.kind in "bf" else 1)
    pixels = np.rint(scaled).clip(0, 255)
    return pixels.astype(np.uint8) if np.abs(scaled - pixels).max() < 1e-3 else None


def mark_of(image: np.ndarray) -> int:
    return int.from_bytes(hashlib.sha256(np.ascontiguousarray(image).data).digest()[:8])
