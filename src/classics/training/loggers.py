"""Mirrors a run to Weights & Biases when `logger=wandb`. Nothing that fails here can end the run."""

import os
import traceback
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from classics import records
from classics.data.images import Images
from classics.errors import one_line
from classics.files import read_json, write_json
from classics.training.job import Job

CONNECT_SECONDS = 30
FINISH_SECONDS = 30
SAMPLE_IMAGES = 16


class Tracker:
    """Does nothing until `start`, which only the leader calls."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.run: Any = None
        self.note = ""  # for the terminal
        self._published = False

    def start(self, earlier_rows: Sequence[dict[str, float]]) -> None:
        if self.job.config.logger.name != "wandb":
            return
        with self._contained():
            marker = self.job.folder / records.WANDB
            self.id = read_json(marker)["id"] if marker.exists() else uuid.uuid4().hex[:16]
            write_json(marker, {"id": self.id})
            try:
                self.run = self._init(self.job.config.logger.mode)
            except Exception as error:
                self.run = self._init("offline")
                self.note = f"W&B is logging offline, for a later `wandb sync` ({one_line(error)})"
        # A killed client loses what it had buffered. Online, W&B drops the steps that it already has.
        for row in earlier_rows:
            self.log(row)

    def log(self, row: dict[str, float]) -> None:
        if self.run:
            with self._contained():
                self.run.log({name: row[name] for name in row if name != "step"}, step=int(row["step"]), commit=True)

    def publish(self, data: Images) -> None:
        """The finished run's numbers beside the paper's, its figures, and a sample of its images."""
        if not self.run:
            return
        with self._contained():
            import wandb

            from classics.report.figures import figures_of_run

            record = records.Record.read(self.job.folder)
            assert record.result is not None
            paper = {f"paper/{metric}": value for metric, value in self.job.config.origin.paper.items()}
            keys = ("params", "multiply_adds", "depth", "train_examples", "examples_evaluated", "examples_per_second")
            counts = {key: record.result.get(key) for key in keys}
            self.run.summary.update(record.result["metrics"] | paper | counts)
            media: dict[str, Any] = {
                f"figures/{name}": wandb.Image(image) for name, image in figures_of_run(record).items()
            }
            sample = data.in_memory((data.train or data.test)[:SAMPLE_IMAGES])
            media["samples/train"] = [
                wandb.Image(image.transpose(1, 2, 0), caption=data.classes[label])
                for image, label in zip(sample.images, sample.labels, strict=True)
            ]
            self.run.log(media, step=self.job.config.steps + 1)
            self._published = True

    def close(self) -> None:
        if self.run:
            with self._contained():
                import wandb

                self.run.finish(exit_code=0 if self.job.finished else 1)
                wandb.teardown()
                write_json(self.job.folder / records.WANDB, {"id": self.id, "complete": self._published})

    def _init(self, mode: Any) -> Any:
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        import wandb

        config = self.job.config
        flat = records.flatten(config.model_dump(exclude={"departures", "origin", "logger"}))
        settings = {"init_timeout": CONNECT_SECONDS, "finish_timeout": FINISH_SECONDS, "console": "off"}
        return wandb.init(
            id=self.id,
            resume="allow",
            entity=config.logger.entity,
            project=config.logger.project,
            group=config.origin.experiment or config.recipe or "evaluate",
            name=self.job.label,
            config=flat | {"row": config.origin.row or self.job.label, "experiment": config.origin.experiment},
            dir=self.job.folder,
            mode=mode,
            settings=settings,
        )

    @contextmanager
    def _contained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            traceback.print_exc()
            self.note = f"W&B failed, and the run goes on without it ({one_line(error)})"
