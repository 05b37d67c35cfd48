"""Compresses an image file to a bit file with a DDPM (`classics send`), and decompresses it (`classics receive`)."""

import struct
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from PIL import Image
from PIL.PngImagePlugin import PngInfo
from pydantic import Field

from classics import outputs
from classics.analysis.ddpm.codelength import squared_error
from classics.analysis.measurement import as_bytes
from classics.codec import bitfile, coding
from classics.data.io.picture import BadPicture, Picture, open_file, read
from classics.data.transforms.crops import thumbnail
from classics.errors import UserError
from classics.inference.loading import Use, ready
from classics.models.ddpm import DDPM

SOFTWARE = "classics receive"
LARGEST = bitfile.size_of(bitfile.MAX_PIECES)


class Sending(Use):
    image: str | None
    bytes: Annotated[int, Field(ge=bitfile.size_of(1), le=LARGEST)]
    out: str | None

    def files(self) -> tuple[Path, Path]:
        """Return the image to read and the bit file to write, if that may be written."""
        source = _input(self.image, "image")
        out = _output(self.out, source, ".bits")
        if not outputs.may_replace(out, _is_bit_file):
            raise UserError(f"{out} exists and is no bit file as `classics send` wrote it. Choose another out=.")
        return source, out


class Receiving(Use):
    bits: str | None
    out: str | None

    def files(self) -> tuple[Path, Path]:
        """Return the bit file to read and the picture to write."""
        source = _input(self.bits, "bits")
        out = _output(self.out, source, ".received.png")
        if out.suffix.lower() != ".png":
            raise UserError(f"out={out} should end in .png: a lossy format would add errors of its own.")
        return source, out


def send(config: Sending) -> str:
    source, out = config.files()
    picture = open_file(source)
    net, weights = _diffusion(config)
    channels, side, _ = net.image_shape
    note = f" Its central square was resized to the net's {side} pixels." if picture.size != (side, side) else ""
    if channels == 1:
        picture = Picture(picture.rgb(min(picture.size) / (2 * side)).convert("L"))
    image = thumbnail(picture, side)[:channels].to(config.machine.device()) / 127.5 - 1
    pieces = min(bitfile.pieces_within(config.bytes), coding.most_pieces(net))
    indices, seen = coding.send(net, image, pieces)
    outputs.write({out: bitfile.pack(indices, weights)}, _is_bit_file)
    error = squared_error(image[None], seen[pieces][None]).sqrt().item()
    return f"{out}: {bitfile.size_of(pieces):,} bytes, which give an RMSE of {error:.1f} out of 255.{note}"


def receive(config: Receiving) -> str:
    source, out = config.files()
    with source.open("rb") as file:
        content = file.read(LARGEST + 1)
    net, weights = _diffusion(config)
    message = bitfile.unpack(content, weights, str(source))
    if message.sent > coding.most_pieces(net):
        raise UserError(f"{source} is damaged: it holds more pieces than these weights can use.")
    image = coding.receive(net, message.indices)
    note = ""
    if not outputs.may_replace(out, _was_received):  # it may well be the original
        note = f" The file that had this name is now {outputs.set_aside(out)}."
    with outputs.writing(out, _was_received) as file:
        (mark := PngInfo()).add_text("Software", SOFTWARE)
        Image.fromarray(as_bytes((image + 1) / 2)).save(file, "png", pnginfo=mark)
    if len(message.indices) < message.sent:
        note += f" The file was cut short, so this is from {len(message.indices)} of its {message.sent} pieces."
    return f"{out}: {net.image_shape[2]} × {net.image_shape[1]} pixels.{note}"


def _is_bit_file(path: Path) -> bool:
    """Return whether the file passes a bit file's checks, whichever weights it was made with."""
    content = read(path, LARGEST + 1)
    with suppress(UserError, struct.error):
        bitfile.unpack(content, bitfile.HEADER.unpack_from(content)[2], str(path))
        return True
    return False


def _was_received(path: Path) -> bool:
    with suppress(BadPicture):
        return open_file(path).image.info.get("Software") == SOFTWARE
    return False


def _diffusion(config: Use) -> tuple[DDPM, bytes]:
    sources = config.sources()
    net = ready(sources, config).to(config.machine.device())
    if not isinstance(net, DDPM) or net.image_shape[1] != net.image_shape[2]:
        raise UserError(f"{sources[0].name} holds no DDPM of square images. Try weights=hf:google/ddpm-cifar10-32.")
    return net, sources[0].content_hash


def _input(given: str | None, key: str) -> Path:
    if not given:
        raise UserError(f"Say which file to read: {key}=FILE.")
    if not (path := Path(given).expanduser()).is_file():
        raise UserError(f"There is no file {path}.")
    return path


def _output(given: str | None, source: Path, suffix: str) -> Path:
    out = Path(given).expanduser() if given else source.with_suffix(suffix)
    if out.is_dir() or (out.exists() and out.samefile(source)):
        raise UserError(f"out={out} should name a file other than the input.")
    return out
