"""Labelled images in files."""

import hashlib
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.progress import track

from classics.data.io.listing import MANY, Listing, cache_folder
from classics.data.io.picture import MARK_BYTES, BadPicture, Picture
from classics.data.io.threads import chunks, mapped
from classics.errors import UserError
from classics.files import replacing

CHUNK = 64
HASH_BYTES = 32 + MARK_BYTES


@dataclass(frozen=True)
class Photos:
    listing: Listing
    which: np.ndarray  # indices into the listing
    labels: np.ndarray
    upright: bool = True  # whether EXIF rotation applies
    hashes: np.ndarray | None = None  # once `checked`, a row of bytes for each: its file's SHA-256, then its mark

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice | np.ndarray) -> "Photos":
        hashes = None if self.hashes is None else self.hashes[which]
        return replace(self, which=self.which[which], labels=self.labels[which], hashes=hashes)

    def picture(self, index: int) -> Picture:
        entry = self.which[index]
        return Picture.open(self.listing.read(entry), self.listing.path(entry), self.upright)

    @property
    def sizes(self) -> np.ndarray:
        return self.listing.table[self.which, 2]

    @cached_property
    def stamp(self) -> str:
        """Names what is cached about these very files."""
        return hashlib.sha256(self.listing.stamp.encode() + self.which.tobytes()).hexdigest()[:24]

    @cached_property
    def digest(self) -> str:
        """Identifies the labels and the files' content. ImageNet and other very large sets go by the files' sizes."""
        if self.hashes is None or len(self.listing) > MANY:
            content = self.sizes.tobytes()
        else:
            content = hashlib.sha256(self.hashes[:, :-MARK_BYTES].tobytes()).hexdigest().encode()
        return hashlib.sha256(content + self.labels.astype(np.int64).tobytes()).hexdigest()

    @cached_property
    def marks(self) -> np.ndarray:
        """A number for each photo that identifies its content, whatever its name and metadata."""
        hashes: Any = self.checked().hashes if self.hashes is None else self.hashes
        return np.ascontiguousarray(hashes[:, -MARK_BYTES:]).view("<u8").ravel()

    def checked(self, faults: list[str] | None = None) -> "Photos":
        """Decode and hash every file, once: the hashes are cached until a file changes.

        A damaged file is an error. With a list for `faults`, it is added to that, and the cache is not used.
        """
        memo = cache_folder("checked") / f"{self.stamp}.npy"
        with suppress(OSError, ValueError, EOFError):
            if faults is None:
                return replace(self, hashes=np.load(memo))
        rows = []
        for found in self._hashes():
            if isinstance(found, BadPicture):
                if faults is None:
                    raise UserError(f"{found} `classics data check` lists all such files.")
                faults.append(str(found))
            rows.append(found if isinstance(found, bytes) else os.urandom(HASH_BYTES))
        hashes = np.frombuffer(b"".join(rows), np.uint8).reshape(-1, HASH_BYTES)
        with suppress(OSError):
            if faults is None:
                memo.parent.mkdir(parents=True, exist_ok=True)
                with replacing(memo) as file:
                    np.save(file, hashes)
        return replace(self, hashes=hashes)

    def _hashes(self) -> Iterator[bytes | BadPicture]:
        def look(index: int) -> bytes | BadPicture:
            try:
                picture = self.picture(index)
                return hashlib.sha256(picture.content).digest() + picture.check()
            except BadPicture as error:
                return error

        for found in mapped(look, with_progress(list(chunks(len(self), CHUNK)), "Checking images"), ahead=1):
            yield from found


def with_progress(groups: Sequence[range], what: str) -> Iterator[range]:
    console = Console(stderr=True)
    yield from track(groups, what, console=console, transient=True, disable=not console.is_terminal)


def left_out(names: Sequence[str]) -> list[str]:
    """Return a note on the files that are no images by their names, if there are any."""
    kinds = Counter(Path(name).suffix.lower() or "with no extension" for name in names)
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common(6))
    return [f"Files that are not images of a known kind are left out: {counts}."] if names else []
