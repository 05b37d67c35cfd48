"""Leaves a run's progress in its folder, for the command that draws the bars, and now and then in its log."""

import sys
import time
from typing import Any

from lightning import LightningModule, Trainer

from classics.training.callbacks.curves import Curves
from classics.training.callbacks.step_end import AfterStep
from classics.training.job import Job

SECONDS_BETWEEN = 0.5
SECONDS_BETWEEN_LINES = 30.0
LOSS_WINDOW = 20  # steps
ERRORS = ("val/error", "test/error", "train/error")  # the first of these that the run has is shown


class Progress(AfterStep):
    def __init__(self, job: Job, test_examples: int) -> None:
        self.job, self.test_examples = job, test_examples
        self._curves: Curves | None = None
        self._saved = 0  # the step that the run would continue from
        self._shown_at, self._logged_at = 0.0, time.monotonic()

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        callbacks = getattr(trainer, "callbacks", ())
        self._curves = next((each for each in callbacks if isinstance(each, Curves)), None)
        self._saved = trainer.global_step
        self._show(trainer, trainer.global_step)

    def after_step(self, trainer: Trainer, module: LightningModule, before: int, step: int) -> None:
        self._show(trainer, step, always=step >= self.job.config.steps)
        if trainer.is_global_zero and time.monotonic() - self._logged_at > SECONDS_BETWEEN_LINES:
            line = f"{time.strftime('%Y-%m-%d %H:%M:%S')}  step {step:,}/{self.job.config.steps:,}"
            print(f"{line}  {self._latest()}".rstrip(), file=sys.stderr, flush=True)
            self._logged_at = time.monotonic()

    def on_save_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]) -> None:
        self._saved = trainer.global_step
        self._show(trainer, trainer.global_step, always=True)

    def on_test_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int, dataloader_idx: int = 0
    ) -> None:
        done = int(self.test_examples * (index + 1) / trainer.num_test_batches[dataloader_idx])
        self._show(trainer, self.job.config.steps, tested=(done, self.test_examples))

    def _show(self, trainer: Trainer, step: int, always: bool = False, tested: tuple[int, int] | None = None) -> None:
        if trainer.is_global_zero and (always or time.monotonic() - self._shown_at > SECONDS_BETWEEN):
            self.job.show(step, getattr(trainer.logger, "note", ""), tested, saved=self._saved, latest=self._latest())
            self._shown_at = time.monotonic()

    def _latest(self) -> str:
        """Return the recent loss and error, from what the curves have on the host: this never waits for the device."""
        if self._curves is None or "loss" not in self._curves.history:
            return ""
        end, rows = self._curves.collected, self._curves.rows
        loss = self._curves.history["loss"][max(0, end - LOSS_WINDOW) : end].mean().item()
        errors = (
            f", {name.replace('/', ' ')} {row[name]:.1f}%" for name in ERRORS for row in reversed(rows) if name in row
        )
        return f"loss {loss:.4g}{next(errors, '')}"
