"""The logger of `logger=wandb`. Nothing that fails in it can end the run."""

import os
import traceback
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from lightning.pytorch.loggers import WandbLogger
from lightning.pytorch.loggers.logger import DummyLogger

from classics import records
from classics.data.foreign import ForeignData
from classics.data.images import Images
from classics.errors import one_line
from classics.files import read_json, write_json
from classics.report.dashboard import SUMMARY_FACTS
from classics.training.job import Job

os.environ.setdefault("WANDB_ERROR_REPORTING", "false")  # read as wandb loads
wandb: Any = import_module("wandb")

CONNECT_SECONDS = 30
FINISH_SECONDS = 30
SAMPLE_IMAGES = 16
REFUSALS = ("filestream: fatal error", "file transfer: upload: failed")  # as the client logs them
SENT_LATER = "The same command sends it once W&B can be reached."


class WandbRun(WandbLogger):
    """One W&B run for each job, with the same id whenever the job resumes, and with our steps as W&B's own."""

    def __init__(self, job: Job, config: dict[str, Any]) -> None:
        self.job, self.note = job, ""  # the note is for the terminal
        self.run: Any = None
        self._own_keys = set(config)
        self._last_step = 0
        self._has_failed = False
        with self._contained():
            marker = job.logger_marker
            self.run_id = read_json(marker)["id"] if marker.exists() else uuid.uuid4().hex[:16]
            write_json(marker, {"id": self.run_id})
            try:
                self.run = self._start(config, job.config.logger.get("mode"))
            except Exception as error:
                wandb.teardown()  # the client's service still holds the id of the attempt
                self.run = self._start(config, "offline")
                self.note = f"W&B is logging offline ({one_line(error)}). {SENT_LATER}"
        experiment: Any = self.run or DummyLogger().experiment
        super().__init__(save_dir=job.folder, experiment=experiment)

    def log_metrics(self, metrics: Mapping[str, float], step: int | None = None) -> None:
        """Log at `step` or later. W&B drops what comes for an earlier step, and Lightning's count can be one behind."""
        self._last_step = max(self._last_step, step or 0)
        if self.run:
            with self._contained():
                self.run.log(dict(metrics), step=self._last_step)

    def log_hyperparams(self, params: Any) -> None:
        """Add a module's hyperparameters to the config, except those that would replace one of its keys."""
        if self.run:
            with self._contained():
                named = params if isinstance(params, Mapping) else vars(params)
                super().log_hyperparams({key: value for key, value in named.items() if key not in self._own_keys})

    def close(self, data: Images | None) -> None:
        """End the W&B run, and note in the job's folder whether all of it has arrived, and where."""
        if not self.run:
            return
        with self._contained():
            if data is not None and not self.run.disabled:
                self._publish(data)
        with self._contained():
            is_disabled, is_offline, log = self.run.disabled, self.run.offline, Path(self.run.settings.log_internal)
            has_arrived = self._finish(int(data is None)) and not _reports_refusal(log)
            if not has_arrived:
                self.note = f"W&B did not get all of the run. {SENT_LATER}"
            is_complete = data is not None and has_arrived and not (is_disabled or self._has_failed)
            write_json(self.job.logger_marker, {"id": self.run_id, "complete": is_complete, "offline": is_offline})

    def _finish(self, exit_code: int) -> bool:
        """Wait for the uploads, and return whether they ended in time."""
        try:
            self.run.finish(exit_code=exit_code)
        except TimeoutError:
            return False
        finally:
            wandb.teardown()
        return True

    def _publish(self, data: Images) -> None:
        """Send the finished run's numbers beside the paper's, its figures, and a sample of its images."""
        from classics.report.figures import figures_of_run

        record = records.Record.read(self.job.folder)
        media: dict[str, Any] = {f"figures/{name}": wandb.Image(each) for name, each in figures_of_run(record).items()}
        if not isinstance(data, ForeignData):
            sample = data.in_memory((data.train or data.test)[:SAMPLE_IMAGES])
            media["samples/train"] = [
                wandb.Image(image.transpose(1, 2, 0), caption=data.classes[label])
                for image, label in zip(sample.images, sample.labels, strict=True)
            ]
        # A run that is sent again may already be past its last step on the server.
        step = max(self._last_step + 1, self.job.config.steps + 1, self.run.step)
        self.run.log(media, step=step, commit=True)
        self.run.summary.update(summary_of(record, self.job.config.origin.paper))

    def _start(self, logged_config: dict[str, Any], mode: Any) -> Any:
        config = self.job.config
        return wandb.init(
            id=self.run_id,
            resume="allow",
            entity=config.logger.get("entity"),
            project=config.logger.get("project"),
            group=config.origin.experiment or config.recipe or "evaluate",
            name=self.job.label,
            config=logged_config,
            dir=self.job.folder,
            mode=mode,
            settings={
                "init_timeout": CONNECT_SECONDS,
                "finish_timeout": FINISH_SECONDS,
                "finish_timeout_raises": True,
                "console": "off",
            },
        )

    @contextmanager
    def _contained(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            traceback.print_exc()
            self._has_failed = True
            self.note = f"W&B failed, and the run goes on without it ({one_line(error)})"


def summary_of(record: records.Record, paper: Mapping[str, float | None]) -> dict[str, Any]:
    """Return a finished run's W&B summary: its metrics, the paper's, and the numbers of its result such as `params`."""
    assert record.result is not None
    facts = {key: record.result.get(key) for key in SUMMARY_FACTS}
    return record.result["metrics"] | {f"paper/{metric}": value for metric, value in paper.items()} | facts


def _reports_refusal(log: Path) -> bool:
    """Whether the client gave up on an upload that the server refused. It raises nothing then, and only logs it."""
    text = log.read_text("utf-8", "replace") if log.is_file() else ""
    return any(words in text for words in REFUSALS)
