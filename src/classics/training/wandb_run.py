"""The logger of `logger=wandb`. Nothing that fails in it can end the run."""

import os
import traceback
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.loggers.logger import DummyLogger

from classics import records
from classics.data.foreign import ForeignData
from classics.data.images import Images
from classics.errors import one_line
from classics.files import read_json, write_json
from classics.training.job import Job

os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # read as wandb loads
wandb: Any = import_module("wandb")

CONNECT_SECONDS = 30
FINISH_SECONDS = 30
SAMPLE_IMAGES = 16


class WandbRun(WandbLogger):
    """One W&B run for each job, with the same id whenever the job resumes, and with our steps as W&B's own."""

    def __init__(self, job: Job, config: dict[str, Any]) -> None:
        self.job, self.note = job, ""  # the note is for the terminal
        self.run: Any = None
        self._last_step = 0
        with self._contained():
            marker = job.logger_marker
            self.run_id = read_json(marker)["id"] if marker.exists() else uuid.uuid4().hex[:16]
            write_json(marker, {"id": self.run_id})
            try:
                self.run = self._start(config, job.config.logger.get("mode"))
            except Exception as error:
                self.run = self._start(config, "offline")
                self.note = f"W&B is logging offline, for a later `wandb sync` ({one_line(error)})"
        experiment: Any = self.run or DummyLogger().experiment
        super().__init__(save_dir=job.folder, experiment=experiment)

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        """Log at `step` or later. W&B drops what comes for an earlier step, and Lightning's count can be one behind."""
        self._last_step = max(self._last_step, step or 0)
        if self.run:
            with self._contained():
                self.run.log(dict(metrics), step=self._last_step)

    def log_hyperparams(self, params: Any) -> None:
        if self.run:
            with self._contained():
                super().log_hyperparams(params)

    def close(self, data: Images | None) -> None:
        if not self.run:
            return
        is_complete = False
        with self._contained():
            if data is not None:
                self._publish(data)
                is_complete = True
        with self._contained():
            self.run.finish(exit_code=int(data is None))
            wandb.teardown()
            write_json(self.job.logger_marker, {"id": self.run_id, "complete": is_complete})

    def _publish(self, data: Images) -> None:
        """Send the finished run's numbers beside the paper's, its figures, and a sample of its images."""
        from classics.report.figures import figures_of_run

        record = records.Record.read(self.job.folder)
        assert record.result is not None
        paper = {f"paper/{metric}": value for metric, value in self.job.config.origin.paper.items()}
        keys = ("params", "multiply_adds", "depth", "train_examples", "examples_evaluated", "examples_per_second")
        media: dict[str, Any] = {f"figures/{name}": wandb.Image(each) for name, each in figures_of_run(record).items()}
        if not isinstance(data, ForeignData):
            sample = data.in_memory((data.train or data.test)[:SAMPLE_IMAGES])
            media["samples/train"] = [
                wandb.Image(image.transpose(1, 2, 0), caption=data.classes[label])
                for image, label in zip(sample.images, sample.labels, strict=True)
            ]
        self.run.log(media, step=max(self._last_step, self.job.config.steps) + 1, commit=True)
        self.run.summary.update(record.result["metrics"] | paper | {key: record.result.get(key) for key in keys})

    def _start(self, flat_config: dict[str, Any], mode: Any) -> Any:
        config = self.job.config
        return wandb.init(
            id=self.run_id,
            resume="allow",
            entity=config.logger.get("entity"),
            project=config.logger.get("project"),
            group=config.origin.experiment or config.recipe or "evaluate",
            name=self.job.label,
            config=flat_config,
            dir=self.job.folder,
            mode=mode,
            settings={"init_timeout": CONNECT_SECONDS, "finish_timeout": FINISH_SECONDS, "console": "off"},
        )

    @contextmanager
    def _contained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            traceback.print_exc()
            self.note = f"W&B failed, and the run goes on without it ({one_line(error)})"
