"""One run, ready to be handed to a process."""

from collections.abc import Iterable
from pathlib import Path

from classics import records
from classics.config.schema import Config
from classics.files import read_json, write_json
from classics.run_identity import digest
from classics.schema import Schema

ENVIRONMENT_KEY = "CLASSICS_JOB"


class Diverged(Exception):
    def __init__(self, what: str, step: int) -> None:
        super().__init__(f"{what} not finite at step {step}.")
        self.step = step


class Job(Schema):
    config: Config
    folder: Path
    label: str
    import_paths: list[str]
    seconds: float  # estimated, on one GPU or core
    bytes: float
    cpu_seconds: float  # if it were moved to a core
    gpu_bytes: float  # 0 for a run on the CPU
    gpu_share: float  # of its time, that it keeps a GPU busy
    activations: float  # kept for the backward pass, for each example
    multiply_adds: int
    notes: list[str] = []  # for the user, before it starts
    needs: list[Path] = []  # the runs of the same sweep whose weights it takes
    stage: int = 0  # later than theirs
    outdated_result: int | None = None  # the modification time of a result.json that must be made again
    only_measures: bool = False  # the rest of that result stands

    def show(self, step: int, note: str, tested: tuple[int, int] | None = None, **more: object) -> None:
        """Tell the progress bar, which may be drawn on another machine. `tested` is images so far, and in all."""
        progress = {"step": step, "steps": self.config.steps, "note": note, "tested": tested}
        write_json(self.folder / records.PROGRESS, progress | more, durable=False)

    @property
    def finished(self) -> bool:
        result = self.folder / records.RESULT
        return result.exists() and result.stat().st_mtime_ns != self.outdated_result

    @property
    def due(self) -> bool:
        """Whether there is work to do: the run is unfinished, or its logger has not seen it whole."""
        marker = self.logger_marker
        is_sent = not self.config.logger or (marker.exists() and read_json(marker).get("complete"))
        return not (self.finished and is_sent)

    @property
    def logger_marker(self) -> Path:
        return self.folder / (records.WANDB if self.config.wandb else f".logger-{digest(self.config.logger)}")


def distinct(jobs: Iterable[Job]) -> list[Job]:
    """Return one job for each folder: overrides that differ can still describe the same run."""
    return list({job.folder: job for job in jobs}.values())
