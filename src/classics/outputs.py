"""Writes and removes the files outside run folders, and never one that a user made or edited.

Each folder of outputs has a hidden ledger with a line "SHA-256  name" for every version of a file that we wrote.
A line is appended before the file is put in place, so neither a crash nor a second command can leave one unlisted.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import IO
from urllib.parse import quote

from classics.errors import UserError
from classics.files import replacing

LEDGER = ".classics-outputs"
TEXT_SUFFIXES = (".csv", ".html", ".json", ".md", ".tex")

# Tells by its content whether a file that no ledger names is ours, as one from before there were ledgers may be.
Recogniser = Callable[[Path], bool]


def may_replace(path: Path, recognise: Recogniser | None = None) -> bool:
    """Return whether `path` is free, empty, or as we wrote it."""
    if not path.is_file():
        return not os.path.lexists(path)
    if not path.stat().st_size:
        return True
    if known := _listed(path):
        return _hash(path, path.suffix) in known
    return recognise is not None and recognise(path)


def check(paths: Iterable[Path], recognise: Recogniser | None = None) -> None:
    """Refuse, by name, any of `paths` that we may not replace. Call it before the work that fills them."""
    for path in paths:
        if not may_replace(path, recognise):
            cause = "was changed after classics wrote it" if _listed(path) else "was not written by classics"
            raise UserError(f"{path} {cause}, and would be replaced. Move it away first, or write elsewhere.")


def check_distinct(paths: Iterable[Path]) -> None:
    """Refuse a command whose results would replace each other."""
    seen = set()
    for path in paths:
        if (real := os.path.normcase(path.resolve())) in seen:
            raise UserError(f"Several results would go to {path}. Run one at a time, each with its own out=.")
        seen.add(real)


@contextmanager
def writing(path: Path, recognise: Recogniser | None = None) -> Iterator[IO[bytes]]:
    """Open a file that takes the place of `path` once it is whole."""
    check([path], recognise)
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        yield file
        file.flush()
        check([path], recognise)  # filling it may have taken hours
        _list(path, Path(file.name))


def write(files: Mapping[Path, str | bytes], recognise: Recogniser | None = None, stale: Iterable[Path] = ()) -> None:
    """Write `files`, or refuse them all. Remove those of `stale` that are ours, and leave the others."""
    check(files, recognise)
    removed = [path for path in stale if path not in files and may_replace(path, recognise)]
    for path in filter(Path.is_file, files):  # a file may be recognised by its neighbours, which are about to change
        _list(path, path)
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(as_bytes(content))
            file.flush()
            _list(path, Path(file.name))
    for path in removed:
        path.unlink(missing_ok=True)


def set_aside(path: Path) -> Path:
    """Rename NAME.EXT to NAME.original.EXT, or to the first such name with a number that is free."""
    names = (path.with_suffix(f".original{number or ''}{path.suffix}") for number in count())
    return path.rename(next(name for name in names if not os.path.lexists(name)))


def as_bytes(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def digest(lines: Iterable[bytes], suffix: str) -> str:
    """Hash a file's content. Line ends do not count in text, since git and editors on Windows change them."""
    is_text, content = suffix.lower() in TEXT_SUFFIXES, hashlib.sha256()
    for line in lines:
        content.update(line.replace(b"\r\n", b"\n") if is_text else line)
    return content.hexdigest()


def _hash(source: Path, suffix: str) -> str:
    with source.open("rb") as file:
        return digest(file, suffix)


def _entry(path: Path) -> str:
    return quote(os.fsencode(path.name))


def _listed(path: Path) -> set[str]:
    """Return the hashes of all that we have written to `path`."""
    with suppress(OSError):
        lines = (line.split() for line in path.with_name(LEDGER).read_text("ascii", "replace").splitlines())
        name = [_entry(path)]
        return {line[0] for line in lines if line[1:] == name}
    return set()


def _list(path: Path, source: Path) -> None:
    """Note in the ledger that the content of `source` is ours at `path`."""
    ledger, mark = path.with_name(LEDGER), _hash(source, path.suffix)
    if mark not in _listed(path) and not ledger.is_symlink():
        # In a shared folder the ledger may be another user's. The file is then written, but never replaced.
        with suppress(PermissionError), ledger.open("ab") as file:
            file.write(f"{mark}  {_entry(path)}\n".encode())
