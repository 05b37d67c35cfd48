"""Tells where each run in a folder stands. It reads only small files, and never loads torch."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from classics import records, run_identity
from classics.errors import UserError
from classics.files import is_locked, read_json, write_json

LOCK = ".lock"  # in a run's folder, held by its process
QUEUES = ".queue-*.json"  # beside the run folders: each names the runs of a command that has not begun them all
MAX_DEPTH = 4  # of folders searched for runs

Kind = Literal["done", "running", "stopped", "queued", "failed", "diverged", "damaged"]


@dataclass(frozen=True)
class State:
    folder: Path
    kind: Kind
    step: int | None = None
    steps: int | None = None
    metrics: Mapping[str, float] = field(default_factory=dict)
    message: str = ""

    @property
    def words(self) -> str:
        """As in 'stopped at step 120 of 200'."""
        if self.step is None:
            return self.kind
        return f"{self.kind} at step {self.step:,}" + (f" of {self.steps:,}" if self.steps else "")


def of_run(folder: Path) -> State:
    try:
        if (folder / records.RESULT).exists():
            return State(folder, "done", metrics=records.read_result(folder)["metrics"])
        is_running, progress = is_locked(folder / LOCK), _progress(folder)
        if not is_running and (folder / records.FAILURE).exists():
            failure = records.read_failure(folder)
            kind: Kind = "diverged" if failure["status"] == "diverged" else "failed"
            return State(folder, kind, failure.get("step"), message=failure.get("message", ""))
    except (UserError, OSError) as error:
        return State(folder, "damaged", message=str(error))
    if is_running:
        return State(
            folder, "running", progress.get("step"), progress.get("steps"), message=str(progress.get("latest", ""))
        )
    if (folder / records.CHECKPOINT).exists():
        return State(folder, "stopped", progress.get("saved", progress.get("step")), progress.get("steps"))
    return State(folder, "stopped", 0, progress.get("steps")) if progress else State(folder, "queued")


def _progress(folder: Path) -> dict[str, Any]:
    with suppress(UserError, OSError):
        return read_json(folder / records.PROGRESS)
    return {}


def of_folder(folder: Path) -> list[State]:
    """Return the state of every run in and below `folder`, with those that a command has yet to begin."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    if records.is_run(folder):
        return [of_run(folder)]
    runs = {run for parent, inside in parents(folder) for run in (*inside, *_queued_in(parent))}
    return [of_run(run) for run in sorted(runs)]


def parents(folder: Path, depth: int = MAX_DEPTH) -> Iterator[tuple[Path, list[Path]]]:
    """Yield `folder` and the plain folders below it, each with the run folders that it holds. It follows no link."""
    try:
        with os.scandir(folder) as entries:
            names = [each.name for each in entries if each.is_dir(follow_symlinks=False) and each.name[0] != "."]
        is_run = {folder / name: records.is_run(folder / name) for name in sorted(names)}
    except PermissionError:
        return
    yield folder, [path for path in is_run if is_run[path]]
    for path in (path for path in is_run if depth and not is_run[path]):
        yield from parents(path, depth - 1)


def note_queue(folders: Sequence[Path], command: str) -> None:
    """List, beside them, those of a command's due runs that have not begun. With none left, remove the list."""
    for parent in {folder.parent for folder in folders}:
        path = parent / QUEUES.replace("*", run_identity.digest(command))
        waiting = [each.name for each in folders if each.parent == parent and not (each / records.CONFIG).exists()]
        with suppress(OSError):  # the runs themselves will say what is wrong with the folder
            if waiting:
                parent.mkdir(parents=True, exist_ok=True)
                write_json(path, {"runs": waiting}, durable=False)
            else:
                path.unlink(missing_ok=True)


def _queued_in(parent: Path) -> Iterator[Path]:
    for path in parent.glob(QUEUES):
        with suppress(UserError, OSError, KeyError, TypeError):
            yield from (parent / Path(name).name for name in read_json(path)["runs"])
