"""One run, ready to be handed to a process."""

from collections.abc import Iterable
from pathlib import Path

from classics.config.schema import Config
from classics.files import read_json, write_json
from classics.records import PROGRESS, RESULT, WANDB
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
    repays_compiling: bool
    multiply_adds: int
    notes: list[str] = []  # on its data
    needs: list[Path] = []  # the runs of the same sweep whose weights it takes
    stage: int = 0  # later than theirs

    def show(self, step: int, note: str, tested: tuple[int, int] | None = None) -> None:
        """For the progress bar, which may be drawn on another machine. `tested` is images so far, and in all."""
        write_json(self.folder / PROGRESS, {"step": step, "note": note, "tested": tested}, durable=False)

    @property
    def finished(self) -> bool:
        return (self.folder / RESULT).exists()

    @property
    def due(self) -> bool:
        """A finished run is due once more if W&B is now asked for and has not seen it whole."""
        return not self.finished or (self.config.logger.name == "wandb" and not self.published)

    @property
    def published(self) -> bool:
        marker = self.folder / WANDB
        return marker.exists() and read_json(marker).get("complete", False)


def distinct(jobs: Iterable[Job]) -> list[Job]:
    """Overrides that differ can still describe the same run."""
    return list({job.folder: job for job in jobs}.values())
