"""Labelled images in files."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track

from classics.data.io.listing import MANY, Listing, cache_folder
from classics.data.io.picture import BadPicture, Picture
from classics.data.io.threads import chunks, mapped
from classics.errors import UserError
from classics.files import write_text

CHUNK = 64


@dataclass(frozen=True)
class Photos:
    listing: Listing
    which: np.ndarray  # indices into the listing
    labels: np.ndarray
    upright: bool = True  # whether EXIF rotation applies
    verified: bool = True  # whether each file is decoded and hashed before its first use

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, which: slice | np.ndarray) -> "Photos":
        return replace(self, which=self.which[which], labels=self.labels[which])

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
        """Of the labels, and of the files' content. A very large set has the files' sizes in its place."""
        content = self._content().encode() if self.verified and len(self.listing) <= MANY else self.sizes.tobytes()
        return hashlib.sha256(content + self.labels.astype(np.int64).tobytes()).hexdigest()

    def inspect(self, hashed: bool = True) -> Iterator[bytes | BadPicture]:
        """What is wrong with each file, or else its hash if that is wanted."""

        def look(index: int) -> bytes | BadPicture:
            try:
                content = self.listing.read(self.which[index])
                Picture.open(content, self.listing.path(self.which[index]), self.upright).check()
            except BadPicture as error:
                return error
            return hashlib.sha256(content).digest() if hashed else b""

        for found in mapped(look, with_progress(list(chunks(len(self), CHUNK)), "Checking images"), ahead=1):
            yield from found

    def _content(self) -> str:
        memo = cache_folder("checked") / self.stamp
        if memo.exists():
            return memo.read_text()
        digest = hashlib.sha256()
        for found in self.inspect():
            if isinstance(found, BadPicture):
                raise UserError(f"{found} `classics data check` lists all such files.")
            digest.update(found)
        with suppress(OSError):
            memo.parent.mkdir(parents=True, exist_ok=True)
            write_text(memo, digest.hexdigest())
        return digest.hexdigest()


def with_progress(groups: Sequence[range], what: str) -> Iterator[range]:
    console = Console(stderr=True)
    yield from track(groups, what, console=console, transient=True, disable=not console.is_terminal)


def left_out(names: Sequence[str]) -> list[str]:
    """A note on the files that are no images by their names, if there are any."""
    kinds = Counter(Path(name).suffix.lower() or "with no extension" for name in names)
    counts = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common(6))
    return [f"Files that are not images of a known kind are left out: {counts}."] * bool(names)
