"""The image files under a folder or inside tar archives, listed once and remembered in the cache folder."""

import hashlib
import json
import os
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np
import platformdirs

from classics.data.io.picture import SUFFIXES, read
from classics.errors import UserError
from classics.files import replacing

MANY = 100_000  # up to this many files, each is looked at every time. Beyond it, only their folders are
MAX_FILES = 20_000_000
CLUTTER = ("__macosx", "thumbs.db", "desktop.ini", "@eadir", "__pycache__")


def cache_folder(name: str) -> Path:
    return platformdirs.user_cache_path("classics") / name


@dataclass(frozen=True)
class Listing:
    """Arrays and one string of bytes: a million names as Python objects would take ten times the memory."""

    root: Path
    folders: list[tuple[str, str]]  # each one's path under the root, and that of the archive that holds it, or ""
    others: list[str]  # files that are no images by their names
    stamps: dict[str, int]  # when each folder and archive was last changed
    names: bytes
    table: np.ndarray  # for each file: its folder, the end of its name, its size, and its time or its offset

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def stamp(self) -> str:
        """A hash that changes when any file is changed or moved."""
        times = [self.stamps[archive] for _, archive in self.folders if archive]
        digest = hashlib.sha256(json.dumps([str(self.root), self.folders, *times]).encode() + self.names)
        digest.update(self.table.data)
        return digest.hexdigest()[:24]

    def name(self, index: int) -> str:
        return os.fsdecode(self.names[self.table[index - 1, 1] if index else 0 : self.table[index, 1]])

    def path(self, index: int) -> str:
        return os.path.join(self.root, self.folders[self.table[index, 0]][0], self.name(index))  # noqa: PTH118

    def read(self, index: int) -> bytes:
        folder, _, size, offset = self.table[index].tolist()
        if archive := self.folders[folder][1]:
            return read(self.root / archive, size, offset, self.path(index))
        return read(self.path(index), size)


def listing(root: Path, archives: bool = False) -> Listing:
    """List the images under `root`, by folder and then by name. With `archives`, a tar file counts as a folder."""
    root = root.resolve()
    memo = cache_folder("listings") / f"{hashlib.sha256(os.fsencode(root)).hexdigest()[:24]}-{archives:d}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(memo) as saved:
        folders, others, stamps = json.loads(saved["about"].tobytes())
        if all(_changed((root / path).stat()) == time for path, time in stamps.items()):
            return Listing(root, folders, others, stamps, saved["names"].tobytes(), saved["table"])
    found = _Scan(root, archives).result()
    if len(found) > MANY or any(archive for _, archive in found.folders):
        about = json.dumps([found.folders, found.others, found.stamps]).encode()
        with suppress(OSError):
            memo.parent.mkdir(parents=True, exist_ok=True)
            with replacing(memo, durable=False) as file:
                texts = {"about": np.frombuffer(about, np.uint8), "names": np.frombuffer(found.names, np.uint8)}
                np.savez(file, allow_pickle=False, table=found.table, **texts)
    return found


def holds_classes(root: Path) -> bool:
    """Whether images lie where `data=folder` looks for them: in `root`, a folder of it, or one under train."""
    found = chain(root.glob("*"), root.glob("*/*"), root.glob("[Tt]rain/*/*"))
    return any(path.name.lower().endswith(SUFFIXES) for path in found)


def _changed(status: os.stat_result) -> int:
    """Return a number that changes with a file. A copy can be given another's modification time, but not its ctime."""
    return status.st_mtime_ns ^ status.st_ctime_ns >> 1


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER


@dataclass
class _Scan:
    root: Path
    archives: bool
    files: dict[tuple[str, str], list[tuple[str, int, int]]] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)
    stamps: dict[str, int] = field(default_factory=dict)
    count: int = 0

    def result(self) -> Listing:
        self._folder("", ()) if self.root.is_dir() else self._archive(".")
        folders = sorted(self.files)
        entries = [sorted(self.files[folder]) for folder in folders]
        names = [os.fsencode(name) for each in entries for name, _, _ in each]
        table = np.empty((len(names), 4), np.int64)
        table[:, 0] = np.repeat(np.arange(len(folders)), [len(each) for each in entries])
        table[:, 1] = np.cumsum([len(name) for name in names])
        for column in (1, 2):
            table[:, column + 1] = [entry[column] for each in entries for entry in each]
        return Listing(self.root, folders, sorted(self.others), self.stamps, b"".join(names), table)

    def _add(self, folder: tuple[str, str], name: str, size: int, mark: int) -> None:
        self.files.setdefault(folder, []).append((name, size, mark))
        self.count += 1
        if self.count > MAX_FILES:
            raise UserError(f"{self.root} holds more than the limit of {MAX_FILES:,} images.")

    def _folder(self, path: str, above: tuple[Path, ...]) -> None:
        real = (self.root / path).resolve()
        if real in above:
            raise UserError(f"{self.root / path} is a link to a folder that holds it. Remove the link.")
        self.stamps[path] = _changed(real.stat())
        self.files[path, ""] = []
        for entry in _visible(real):
            inner, lower = f"{path}/{entry.name}".removeprefix("/"), entry.name.lower()
            if entry.is_dir():
                self._folder(inner, (*above, real))
            elif lower.endswith(SUFFIXES) and entry.is_file():
                status = entry.stat()
                self._add((path, ""), entry.name, status.st_size, _changed(status))
            elif lower.endswith(SUFFIXES) and entry.is_symlink():
                raise UserError(f"{self.root / inner} is a link to a file that is gone.")
            elif self.archives and lower.endswith(".tar"):
                self._archive(inner)
            else:
                self.others.append(inner)

    def _archive(self, path: str) -> None:
        self.stamps[path] = _changed((self.root / path).stat())
        try:
            with (self.root / path).open("rb") as file:
                self._members(file, "" if path == "." else path[:-4], path, 0)
        except tarfile.TarError as error:
            raise UserError(f"{self.root / path} is damaged, incomplete or compressed ({error}).") from error

    def _members(self, file: IO[bytes], path: str, archive: str, start: int) -> None:
        """List the images in an archive, and in archives within it, with their offsets. Nothing is extracted."""
        with tarfile.open(fileobj=file, mode="r:") as members:
            for member in members:
                parts = [part for part in (*path.split("/"), *member.name.split("/")) if part not in ("", ".")]
                if not member.isfile() or any(map(is_hidden, parts)):
                    continue
                if parts[-1].lower().endswith(SUFFIXES):
                    self._add(("/".join(parts[:-1]), archive), parts[-1], member.size, start + member.offset_data)
                elif parts[-1].endswith(".tar") and not start and (inner := members.extractfile(member)):
                    self._members(inner, "/".join(parts)[:-4], archive, member.offset_data)
                else:
                    self.others.append("/".join(parts))


def _visible(folder: Path) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        yield from (entry for entry in entries if not is_hidden(entry.name))
