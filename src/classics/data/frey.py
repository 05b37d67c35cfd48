"""Frey Face: 1,965 video frames of Brendan Frey, 28 pixels high and 20 wide, from Sam Roweis's pages."""

import hashlib
import io
from dataclasses import dataclass

import numpy as np
from scipy.io import loadmat

from classics.data.images import Contents, Images
from classics.data.io.download import Remote, damaged
from classics.data.split import Split

MIRRORS = ("https://cs.nyu.edu/home/people/in_memoriam/roweis/data", "https://cs.nyu.edu/~roweis/data")
PIXELS_SHA256 = "2438ba4f0d2a6bd8bac43de756141eaa33c8d248dd613d464bdb1210d9b7af78"
FILE_MD5 = "5aeb024d42b8a6091f30e5eb18c8a48d"
TEST_IMAGES = 300


@dataclass(frozen=True)
class _MatFile(Remote):
    """No SHA-256 of the file is published, so it is known by its MD5 or by its pixels."""

    def accepts(self, content: bytes) -> bool:
        try:
            pixels = hashlib.sha256(_frames(content).tobytes()).hexdigest()
        except ValueError:
            return False
        return pixels == self.sha256 or hashlib.md5(content, usedforsecurity=False).hexdigest() == FILE_MD5

    @property
    def identity(self) -> str:
        return f"MD5 {FILE_MD5}"


FILE = _MatFile("frey_rawface.mat", 1_200_000, PIXELS_SHA256)


class Frey(Images):
    """The set has no official split. One fixed shuffle, the same for every seed, holds out 300 frames."""

    default_mirrors = MIRRORS

    def downloads(self) -> list[Remote]:
        return [] if (self.root / FILE.name).exists() else [FILE]

    def read(self) -> Contents:
        path = self.root / FILE.name
        if not path.exists():
            self.download(FILE)
        try:
            frames = _frames(path.read_bytes())
        except ValueError as error:
            raise damaged(path, error) from error
        order = np.random.RandomState(0).permutation(len(frames))  # NumPy never changes this generator
        whole = Split(frames[order], np.zeros(len(frames), np.uint8))
        return Contents(whole[:-TEST_IMAGES], whole[-TEST_IMAGES:], ("face",))

    def is_official(self) -> bool:
        return FILE.matches(self.root / FILE.name)


def _frames(content: bytes) -> np.ndarray:
    try:
        columns = loadmat(io.BytesIO(content), variable_names=["ff"])["ff"]
    except Exception as error:  # a damaged file can raise nearly anything
        raise ValueError("it is not a MATLAB file with a matrix 'ff'") from error
    if columns.shape != (560, 1965) or not np.array_equal(columns, columns.astype(np.uint8)):
        raise ValueError("its matrix 'ff' should hold 560 × 1965 bytes")
    return columns.T.astype(np.uint8).reshape(-1, 1, 28, 20)
