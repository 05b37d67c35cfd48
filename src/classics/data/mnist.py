"""MNIST (LeCun, Cortes and Burges), in the folder layout that torchvision uses."""

import gzip
import os
import struct
import zlib
from pathlib import Path

import numpy as np

from classics.data.images import Contents, Images
from classics.data.io.download import Remote, damaged
from classics.data.split import Split
from classics.files import replacing

MIRRORS = ("https://ossci-datasets.s3.amazonaws.com/mnist", "https://storage.googleapis.com/cvdf-datasets/mnist")
FILES = (
    Remote("train-images-idx3-ubyte.gz", 9_912_422, "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"),
    Remote("train-labels-idx1-ubyte.gz", 28_881, "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"),
    Remote("t10k-images-idx3-ubyte.gz", 1_648_877, "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"),
    Remote("t10k-labels-idx1-ubyte.gz", 4_542, "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"),
)
DIGEST = {
    "train": "edc0d1098aa497be14ace79ddd5171e5a3dcf9c4d196c015389203eb3ba1f59b",
    "test": "c3f9adf9c66efb572b1f9326c3a511b45910c7173b97be66ceceeeeaef6b802b",
}
CLASSES = tuple("0123456789")


class MNIST(Images):
    default_mirrors = MIRRORS

    def read(self) -> Contents:
        paths = [self._file(remote) for remote in FILES]
        return Contents(_read_split(*paths[:2]), _read_split(*paths[2:]), CLASSES)

    def is_official(self) -> bool:
        archives = {remote: self.root / "MNIST/raw" / remote.name for remote in FILES}
        return self.digest == DIGEST or all(
            remote.matches(path) and _content(path) == _content(self._file(remote)) for remote, path in archives.items()
        )

    def downloads(self) -> list[Remote]:
        return [remote for remote in FILES if not self._copy(remote)]

    def _copy(self, remote: Remote) -> Path | None:
        """Return one of the four files, if it is here under any usual name."""
        name = remote.name.removesuffix(".gz")
        # Archive tools restore the name that is stored in the .gz, which has a dot. Some also make a folder for it.
        names = (name, name.replace("-idx", ".idx"))
        forms = [*names, *(f"{outer}/{inner}" for outer in names for inner in names), *(f"{name}.gz" for name in names)]
        folders = [self.root / "MNIST/raw", self.root / "MNIST", *([self.root] if self.has_own_root else [])]
        copies = (folder / form for folder in folders for form in forms)
        return next((copy for copy in copies if copy.is_file()), None)

    def _file(self, remote: Remote) -> Path:
        """Return a copy of one of the four files, or else a download, unpacked."""
        path, found = self.root / "MNIST/raw" / remote.name.removesuffix(".gz"), self._copy(remote)
        if found and found != path.with_name(remote.name):
            return found
        archive = self.download(remote, "MNIST/raw")
        if path.exists() or not os.access(path.parent, os.W_OK):
            return archive
        with replacing(path) as file:
            file.write(_content(archive))
        return path


def _content(path: Path) -> bytes:
    content = path.read_bytes()
    try:
        return gzip.decompress(content) if path.suffix == ".gz" else content
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise damaged(path, error) from error


def _read_split(images_path: Path, labels_path: Path) -> Split:
    images, labels = _read_idx(images_path, 3), _read_idx(labels_path, 1)
    if len(labels) != len(images) or labels.max(initial=0) > 9:
        raise damaged(labels_path, f"it should hold {len(images)} labels from 0 to 9")
    return Split(images[:, None], labels)


def _read_idx(path: Path, dimensions: int) -> np.ndarray:
    content = bytearray(_content(path))
    try:
        magic, *shape = struct.unpack_from(f">{1 + dimensions}I", content)
        if magic != 0x800 + dimensions:
            raise ValueError("it is not an idx file of bytes")
        return np.frombuffer(content, np.uint8, offset=4 + 4 * dimensions).reshape(shape)
    except (struct.error, ValueError) as error:
        raise damaged(path, str(error)) from error
