"""One image file as people really have it, turned into upright RGB bytes."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageOps
from PIL.ExifTags import Base
from torch import Tensor

from classics.errors import UserError

SUFFIXES = (".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".ppm", ".pgm", ".avif")
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "AVIF")  # told by content. EPS would start a program
MAX_BYTES = 500_000_000
MAX_PIXELS = 170_000_000
MARK_BYTES = 8

Box = tuple[float, float, float, float]  # left, top, right, bottom


class BadPicture(UserError):
    pass


def read(path: str | Path, size: int, offset: int = 0, name: str = "") -> bytes:
    if size > MAX_BYTES:
        raise BadPicture(f"{name or path} is oversized: {size:,} bytes, and the limit is {MAX_BYTES:,}.")
    with _blaming(name or str(path)), open(path, "rb") as file:  # noqa: PTH123
        file.seek(offset)
        return file.read(size)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except BadPicture:
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise BadPicture(f"{name} is oversized: the limit is {MAX_PIXELS:,} pixels.") from error
    except Image.UnidentifiedImageError as error:
        raise BadPicture(f"{name} is damaged, or is no image of a kind in {', '.join(FORMATS)}.") from error
    except Exception as error:  # a damaged file can raise nearly anything
        raise BadPicture(f"{name} is damaged or unreadable ({error}).") from error


@dataclass
class Picture:
    """An opened image file. Its size is known before its pixels are decoded, which happens once."""

    image: Image.Image
    name: str = ""
    orientation: int = 1
    content: bytes = b""

    @classmethod
    def open(cls, content: bytes, name: str, upright: bool = True) -> "Picture":
        with _blaming(name):
            image = Image.open(io.BytesIO(content), formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            turn = upright and image.format != "TIFF"  # Pillow turns those by itself
            return cls(image, name, image.getexif().get(Base.Orientation, 1) if turn else 1, content)

    @property
    def size(self) -> tuple[int, int]:
        return self.image.size[::-1] if self.orientation in (5, 6, 7, 8) else self.image.size

    def check(self) -> bytes:
        """Raise if `rgb` would. Return a mark of the picture's content, which a change of its metadata leaves alone.

        A JPEG is decoded only to grey at an eighth of its size, which reads all its bytes. So its mark is of its
        compressed pixels, and any other file's is of its decoded ones.
        """
        if self.image.format not in ("JPEG", "MPO"):
            return hashlib.sha256(self.rgb().tobytes()).digest()[:MARK_BYTES]
        with _blaming(self.name):
            self.image.draft("L", (1, 1))
            self.image.decodermaxblock = len(self.content)  # type: ignore[attr-defined]
            self.image.load()
            return hashlib.sha256(memoryview(self.content)[max(_segments(self.content)) :]).digest()[:MARK_BYTES]

    def rgb(self, reduction: float = 1, box: Box | None = None) -> Image.Image:
        """Decode all of it, or `box`. A JPEG is decoded up to `reduction` times smaller, which is much faster."""
        width, height = self.size
        with _blaming(self.name):
            image = self.image
            if box and image.format == "JPEG" and self.orientation == 1:
                rows = min(height, int(box[3]) + 16)
                image = Image.open(io.BytesIO(_with_height(self.content, rows)), formats=["JPEG"])
                height = image.height
            if reduction >= 2:
                image.draft(None, (max(1, round(image.width / reduction)), max(1, round(image.height / reduction))))
            is_deep = image.mode.startswith("I") or re.search(";16[BLN]", str(getattr(image, "tile", "")))
            image.load()
            if is_deep:
                _check_range(image, self.name)
            if self.orientation != 1:
                image = ImageOps.exif_transpose(image)
            if box:
                scales = (image.width / width, image.height / height) * 2
                left, top, right, bottom = (round(edge * scale) for edge, scale in zip(box, scales, strict=True))
                left, top = min(left, image.width - 1), min(top, image.height - 1)
                image = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
            return _as_rgb(image)


def _segments(jpeg: bytes) -> Iterator[int]:
    """Yield where each segment of a JPEG starts, up to that of its first scan."""
    at = 2
    while jpeg[at] == 0xFF and 0xC0 <= jpeg[at + 1] < 0xFF and jpeg[at + 1] != 0xDA:
        yield at
        at += 2 + int.from_bytes(jpeg[at + 2 : at + 4])
    yield at


def _with_height(jpeg: bytes, height: int) -> bytes:
    """Return the same file with fewer rows declared, so that the decoder stops after them."""
    for at in _segments(jpeg):
        if jpeg[at : at + 2] in (b"\xff\xc0", b"\xff\xc1"):
            return b"".join((jpeg[: at + 5], height.to_bytes(2), memoryview(jpeg)[at + 7 :]))
    return jpeg


def _check_range(image: Image.Image, name: str) -> None:
    """Refuse a 16-bit file whose values fit in 12 bits. It would be black, and nothing says how to scale it."""
    pixels = np.asarray(image.convert("RGB") if image.mode == "RGBA" else image)
    if 0 < pixels.max() < (4096 if image.mode.startswith("I") else 16):
        raise BadPicture(
            f"{name} has 16 bits a value but uses at most 12, as some cameras write, so it would be black. "
            "Scale its values to the full range, or save it with 8 bits."
        )


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F":
        raise ValueError("its pixels are floating-point numbers of unknown range")
    if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8, and not scale them
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:  # as a viewer shows it: what lies under a clear pixel is arbitrary
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def as_tensor(image: Image.Image) -> Tensor:
    """Return an RGB image as (4, H, W) uint8. The spare byte is Pillow's layout, which torch resizes fastest."""
    pixels = torch.frombuffer(bytearray(image.tobytes("raw", "RGBX")), dtype=torch.uint8)
    return pixels.view(image.height, image.width, 4).permute(2, 0, 1)


def open_file(path: Path) -> Picture:
    with _blaming(str(path)):
        size = path.stat().st_size
    return Picture.open(read(path, size), str(path))
