"""One image file as people really have it, turned into upright RGB bytes."""

import io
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
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise BadPicture(f"{name} is oversized: the limit is {MAX_PIXELS:,} pixels.") from error
    except Image.UnidentifiedImageError as error:
        raise BadPicture(f"{name} is damaged, or is no image of a kind in {', '.join(FORMATS)}.") from error
    except Exception as error:  # a damaged file can raise nearly anything
        raise BadPicture(f"{name} is damaged or unreadable ({error}).") from error


@dataclass
class Picture:
    """Its size is known before its pixels are decoded, which happens once."""

    image: Image.Image
    name: str = ""
    orientation: int = 1

    @classmethod
    def open(cls, content: bytes, name: str, upright: bool = True) -> "Picture":
        with _blaming(name):
            image = Image.open(io.BytesIO(content), formats=FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            turns_itself = image.format == "TIFF"
            return cls(image, name, image.getexif().get(Base.Orientation, 1) if upright and not turns_itself else 1)

    @property
    def size(self) -> tuple[int, int]:
        return self.image.size[::-1] if self.orientation in (5, 6, 7, 8) else self.image.size

    def rgb(self, reduction: float = 1, box: Box | None = None) -> Image.Image:
        """All of it, or `box`. A JPEG is decoded up to `reduction` times smaller, which is much faster."""
        width, height = self.size
        with _blaming(self.name):
            image = self.image
            if reduction >= 2:
                image.draft(None, (max(1, round(image.width / reduction)), max(1, round(image.height / reduction))))
            image.load()
            if self.orientation != 1:
                image = ImageOps.exif_transpose(image)
            if box:
                left, top, right, bottom = np.round(np.multiply(box, (image.width / width, image.height / height) * 2))
                left, top = min(left, image.width - 1), min(top, image.height - 1)
                image = image.crop((left, top, max(right, left + 1), max(bottom, top + 1)))
            return _as_rgb(image)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F":
        raise ValueError("its pixels are floating-point numbers of unknown range")
    if image.mode.startswith("I"):  # Pillow would clip 16 bits to 8, and not scale them
        image = Image.fromarray((np.asarray(image).clip(0, 65535) >> 8).astype(np.uint8))
    if image.has_transparency_data:  # as a viewer shows it: what lies under a clear pixel is arbitrary
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def as_tensor(image: Image.Image) -> Tensor:
    """(3, H, W) uint8. It keeps Pillow's four bytes a pixel, the layout that torch resizes fastest."""
    pixels = torch.frombuffer(bytearray(image.tobytes("raw", "RGBX")), dtype=torch.uint8)
    return pixels.view(image.height, image.width, 4).permute(2, 0, 1)[:3]


def open_file(path: Path) -> Picture:
    with _blaming(str(path)):
        size = path.stat().st_size
    return Picture.open(read(path, size), str(path))
