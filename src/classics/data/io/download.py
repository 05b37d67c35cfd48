"""Downloads that are verified, atomic, and move on when a mirror fails or crawls."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import requests
import urllib3
from rich.console import Console
from rich.progress import DownloadColumn, Progress, TransferSpeedColumn

from classics.errors import UserError
from classics.files import locked, replacing

PATIENCE_SECONDS = 15.0
MIN_BYTES_PER_SECOND = 250_000
HEADERS = {"Accept-Encoding": "identity", "User-Agent": "classics"}  # some mirrors refuse that of requests


@dataclass(frozen=True)
class Remote:
    name: str
    size: int  # at most
    sha256: str

    @property
    def identity(self) -> str:
        return f"SHA-256 {self.sha256}"

    def accepts(self, content: bytes) -> bool:
        return hashlib.sha256(content).hexdigest() == self.sha256

    def matches(self, path: Path) -> bool:
        return path.is_file() and path.stat().st_size <= self.size and self.accepts(path.read_bytes())


class _WrongFile(Exception):
    pass


class _Slow(Exception):
    def __init__(self, bytes_per_second: float) -> None:
        self.bytes_per_second = bytes_per_second


def damaged(path: Path, reason: object) -> UserError:
    return UserError(f"{path} is damaged ({reason}). Delete it to have it fetched again.")


def fetch(remote: Remote, folder: Path, mirrors: Sequence[str]) -> Path:
    """Return the verified file in `folder`, downloaded if need be. A mirror is the URL of a folder."""
    path = folder / remote.name
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        with locked(folder / f".{remote.name}.lock"):
            if not path.exists():
                _try_mirrors(remote, path, mirrors)
                return path
    if not remote.matches(path):
        raise UserError(
            f"{path} is damaged or incomplete: it should have the {remote.identity}. Delete it to download it again."
        )
    return path


def _try_mirrors(remote: Remote, path: Path, mirrors: Sequence[str]) -> None:
    for leftover in path.parent.glob(f".{path.name}.*.partial"):
        leftover.unlink()
    faults: dict[str, str] = {}
    slow: dict[str, float] = {}

    def succeeds(mirror: str, min_rate: float) -> bool:
        try:
            _download(f"{mirror.rstrip('/')}/{remote.name}", remote, path, min_rate)
            return True
        except _Slow as error:
            slow[mirror] = error.bytes_per_second
        except _WrongFile as error:
            faults[mirror] = str(error)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            faults[mirror] = type(error).__name__
        return False

    if any(succeeds(mirror, MIN_BYTES_PER_SECOND) for mirror in mirrors):
        return
    # When no mirror is fast, the user's own line may be the slow part: wait for the best of them.
    if any(succeeds(mirror, 0) for mirror in sorted(slow, key=slow.__getitem__, reverse=True)):
        return
    tried = "; ".join(f"{urlsplit(mirror).hostname}: {fault}" for mirror, fault in faults.items())
    raise UserError(
        f"Could not download {remote.name} ({tried or 'no mirror given'}). Put a copy with the "
        f"{remote.identity} in {path.parent}, or try `make demo`, which needs no download."
    )


def _download(url: str, remote: Remote, path: Path, min_rate: float) -> None:
    columns = (*Progress.get_default_columns(), DownloadColumn(), TransferSpeedColumn())
    console = Console(stderr=True)
    with requests.get(url, headers=HEADERS, stream=True, timeout=PATIENCE_SECONDS) as response:
        if not response.ok:
            raise _WrongFile(f"HTTP {response.status_code}")
        bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
        if bar.disable:
            console.out(f"Downloading {remote.name} from {urlsplit(url).hostname}", highlight=False)
        with bar, replacing(path) as file:
            task = bar.add_task(f"Downloading {remote.name}", total=remote.size)
            marked_at, marked_size = time.monotonic(), 0
            while file.tell() <= remote.size and (chunk := response.raw.read1(1 << 20)):
                file.write(chunk)
                bar.advance(task, len(chunk))
                if (elapsed := time.monotonic() - marked_at) > PATIENCE_SECONDS:
                    rate = (file.tell() - marked_size) / elapsed
                    if rate < min_rate and remote.size - file.tell() > rate * PATIENCE_SECONDS:
                        raise _Slow(rate)
                    marked_at, marked_size = time.monotonic(), file.tell()
            file.flush()
            if not remote.matches(Path(file.name)):
                raise _WrongFile("wrong content")
