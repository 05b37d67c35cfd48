"""The "python version" of CIFAR-10 and CIFAR-100: a tar file of pickles, which are read without running anything."""

import pickle
import tarfile
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

import numpy as np

from classics.data.io.download import damaged
from classics.data.split import Split
from classics.files import replacing


def unpack(path: Path, folder: Path) -> None:
    """Add the archive's files that `folder` lacks, each atomically."""
    folder.mkdir(exist_ok=True)
    with tarfile.open(path) as archive:
        for member in archive:
            target = folder / Path(member.name).name
            if member.isfile() and not target.exists():
                with replacing(target) as file:
                    file.write(_content(archive, member))


def came_from(path: Path, files: Sequence[Path]) -> bool:
    """Whether `files` are as the archive has them."""
    by_name = {file.name: file for file in files}
    with tarfile.open(path) as archive:
        members = ((member, by_name.get(Path(member.name).name)) for member in archive)
        return all(_content(archive, member) == file.read_bytes() for member, file in members if file)


def read_batches(paths: Sequence[Path], label_key: str, classes: int) -> Split:
    """Read several files into one split, without ever holding the images twice."""
    most = sum(path.stat().st_size for path in paths) // (3 * 32 * 32)
    images, labels = np.empty((most, 3, 32, 32), np.uint8), np.empty(0, np.uint8)
    for path in paths:
        batch = read_batch(path, label_key, classes)
        images[len(labels) : len(labels) + len(batch)] = batch.images
        labels = np.concatenate([labels, batch.labels])
    return Split(images[: len(labels)], labels)


def read_batch(path: Path, label_key: str, classes: int) -> Split:
    try:
        content = _unpickled(path)
        labels, state = np.array(content[label_key]), content["data"].state
        if labels.ndim != 1 or not np.isin(labels, range(classes)).all() or not len(labels):
            raise ValueError(f"its labels are not 0 to {classes - 1}")
        pixels = np.frombuffer(bytearray(next(part for part in state if isinstance(part, bytes | bytearray))), np.uint8)
        by_columns = state[3] in (True, "F")  # NumPy's flag for Fortran order, in either form of its pickles
        rows = pixels.reshape(-1, len(labels)).T if by_columns else pixels
        return Split(np.ascontiguousarray(rows).reshape(len(labels), 3, 32, 32), labels.astype(np.uint8))
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise damaged(path, error) from error


def read_names(path: Path, key: str, classes: int) -> tuple[str, ...]:
    try:
        names = tuple(map(_text, _unpickled(path)[key]))
        if len(names) != classes:
            raise ValueError(f"it should name {classes} classes")
    except Exception as error:
        raise damaged(path, error) from error
    return names


def _unpickled(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        return {_text(key): value for key, value in _ArrayUnpickler(file).load().items()}


def _text(word: object) -> str:
    return word.decode() if isinstance(word, bytes) else str(word)


def _content(archive: tarfile.TarFile, member: tarfile.TarInfo) -> bytes:
    file = archive.extractfile(member)
    assert file is not None
    return file.read()


class _Inert:
    """Stands in for NumPy's classes, and keeps the state that the pickle meant for them."""

    state: Any = None

    def __init__(self, *arguments: object) -> None:
        self.state = arguments

    def __setstate__(self, state: object) -> None:
        self.state = state


class _ArrayUnpickler(pickle.Unpickler):
    """The batches are pickles, which could name any function. This one imports and calls none."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, encoding="bytes")

    def find_class(self, module: str, name: str) -> type[_Inert]:
        if module.startswith("numpy") and name in ("_reconstruct", "_frombuffer", "ndarray", "dtype"):
            return _Inert
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, which a data file has no use for")
