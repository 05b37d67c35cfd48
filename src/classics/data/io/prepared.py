"""Smaller copies of a set, made once in the cache folder. Each shard is written atomically, so the work resumes."""

import io
import tarfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, TypeVar

import numpy as np
from PIL import Image

from classics.data.io.listing import cache_folder, listing
from classics.data.io.photos import Photos, with_progress
from classics.data.io.threads import chunks, mapped
from classics.data.split import Examples, Split
from classics.data.transforms.crops import thumbnail
from classics.errors import UserError
from classics.files import locked, replacing

SHARD = 2048
MAX_RESIDENT_BYTES = 5_000_000_000
JPEG_QUALITY = 90

T = TypeVar("T")


def thumbnails(examples: Examples, side: int) -> Split:
    """Return each image's central square at `side` pixels, in memory."""
    if len(examples) * 3 * side**2 > MAX_RESIDENT_BYTES:
        raise UserError(
            f"{len(examples):,} images of {side} pixels pass the limit of 5 GB for a set that is held in memory. "
            "Use a recipe that crops, such as recipe=finetune, or a smaller data.train_size."
        )

    def reduce(index: int) -> np.ndarray:
        return thumbnail(examples.picture(index), side).numpy()

    if isinstance(examples, Photos) and len(examples):
        with suppress(OSError):  # without a cache folder they are made each time
            paths = _shards(examples, f"{side}.npy", reduce, lambda file, images: np.save(file, np.stack(images)))
            return Split(np.concatenate([np.load(path) for path in paths]), examples.labels)
    images = next(mapped(reduce, [range(len(examples))]))
    return Split(np.array(images, np.uint8).reshape(-1, 3, side, side), examples.labels)


def smaller_jpegs(photos: Photos, short_side: int) -> Photos:
    """Return copies of the photos whose short side is at most `short_side`, so that they decode faster."""

    def shrink(index: int) -> bytes:
        picture, file = photos.picture(index), io.BytesIO()
        reduction = max(1, min(picture.size) / short_side)
        size = round(picture.size[0] / reduction), round(picture.size[1] / reduction)
        picture.rgb(reduction / 2).resize(size, Image.Resampling.BILINEAR).save(file, "jpeg", quality=JPEG_QUALITY)
        return file.getvalue()

    def write(file: IO[bytes], contents: list[bytes]) -> None:
        with tarfile.open(fileobj=file, mode="w") as archive:
            for number, content in enumerate(contents):
                member = tarfile.TarInfo(f"{number:04}.jpg")
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))

    try:
        first, *_ = _shards(photos, f"{short_side}.tar", shrink, write)
    except OSError as error:
        raise UserError(
            f"data.prepared=true could not write its copy ({error}). Move the cache with XDG_CACHE_HOME, or drop it."
        ) from error
    return replace(photos, listing=listing(first.parent, archives=True), which=np.arange(len(photos)), upright=False)


def _shards(
    photos: Photos, kind: str, convert: Callable[[int], T], write: Callable[[IO[bytes], list[T]], object]
) -> Iterator[Path]:
    folder = cache_folder("prepared") / f"{photos.stamp}-{Path(kind).stem}{Path(kind).suffix[1:]}"
    folder.mkdir(parents=True, exist_ok=True)
    with locked(Path(f"{folder}.lock")):
        for indices in with_progress(list(chunks(len(photos), SHARD)), "Preparing a smaller copy"):
            path = folder / f"{indices.start:08}{Path(kind).suffix}"
            if not path.exists():
                with replacing(path) as file:
                    write(file, next(mapped(convert, [indices])))
            yield path
