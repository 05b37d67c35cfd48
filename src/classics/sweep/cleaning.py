"""Finds the files among runs that can be deleted. Only files that classics wrote are ever among them."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from classics import records
from classics.errors import UserError
from classics.files import is_locked, read_json
from classics.sweep import status
from classics.sweep.status import State

PARTIAL = ".*.partial"
# All that a run writes, but for its pictures, its loggers' files and its samples.
OF_A_RUN = (
    records.RESULT,  # first, so that a run that is half deleted does not count as finished
    *(records.CHECKPOINT, records.WEIGHTS, records.CURVES, records.FAILURE, records.LOG, records.PROGRESS),
    *(records.PROVENANCE, records.WANDB, PARTIAL, ".logger-*", ".measured-with", status.LOCK, records.CONFIG),
)


@dataclass(frozen=True)
class Deletion:
    folder: Path
    reason: str
    files: tuple[Path, ...]

    @property
    def size(self) -> int:
        return sum(file.stat().st_size for file in self.files)

    def carry_out(self) -> None:
        for file in self.files:
            file.unlink(missing_ok=True)
        if self.folder / records.CONFIG in self.files:
            with suppress(OSError):  # it holds files of the user's or of a logger's
                self.folder.rmdir()


def deletions(folder: Path, unfinished: bool, superseded: bool) -> list[Deletion]:
    """Return what can go: checkpoints of finished runs, half-written files, and the kinds of run that are asked for."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    found: list[Deletion] = []
    is_one_run = records.is_run(folder)
    for parent, runs in [(folder.parent, [folder])] if is_one_run else status.parents(folder):
        states = [status.of_run(run) for run in runs]
        older = _superseded(states) if superseded else set()
        idle = [state for state in states if not is_locked(state.folder / status.LOCK)]
        for state in idle:
            if state.folder in older:
                found.append(_whole(state, "a run that newer code has made again"))
            elif unfinished and state.kind in ("stopped", "queued", "failed"):
                found.append(_whole(state, f"a run that {'failed' if state.kind == 'failed' else 'was stopped'}"))
            else:
                found += _of_kept_run(state)
        if unfinished and not is_one_run and len(idle) == len(states):
            found.append(Deletion(parent, "the list of queued runs", _files(parent, [status.QUEUES])))
    return [each for each in found if each.files]


def _of_kept_run(state: State) -> Iterator[Deletion]:
    checkpoint = _files(state.folder, [records.CHECKPOINT])
    if state.kind == "done" and checkpoint and _is_whole(state.folder):
        yield Deletion(state.folder, "the checkpoint of a finished run", checkpoint)
    yield Deletion(state.folder, "a half-written file", _files(state.folder, [PARTIAL]))


def _is_whole(folder: Path) -> bool:
    """Whether a finished run's weights and curves are sound. If not, its checkpoint is needed to write them again."""
    with suppress(UserError, OSError), (folder / records.WEIGHTS).open("rb") as file:
        record, found = records.Record.read(folder), hashlib.file_digest(file, "sha256").hexdigest()
        return bool(record.rows) and (record.result or {}).get("weights_sha256") == found
    return False


def _whole(state: State, reason: str) -> Deletion:
    names = records.read_result(state.folder).get("images", []) if state.kind == "done" else []
    pictures = [f"{name}.png" for name in names if name.isidentifier()]
    return Deletion(state.folder, reason, _files(state.folder, [OF_A_RUN[0], *pictures, *OF_A_RUN[1:]]))


def _superseded(states: Sequence[State]) -> set[Path]:
    """Return the finished runs whose setting and seed have been run again since, with other code."""
    alike = defaultdict(list)
    for folder in (state.folder for state in states if state.kind == "done"):
        with suppress(UserError, OSError, KeyError):
            origin, finished_at = read_json(folder / records.PROVENANCE), (folder / records.RESULT).stat().st_mtime
            alike[str(origin["family"]), str(origin["seed"])].append((finished_at, str(origin["fingerprint"]), folder))
    return {folder for runs in alike.values() for _, code, folder in runs if code != max(runs)[1]}


def _files(folder: Path, patterns: Iterable[str]) -> tuple[Path, ...]:
    return tuple(path for each in patterns for path in folder.glob(each) if path.is_file() and not path.is_symlink())
