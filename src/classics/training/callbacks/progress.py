"""Leaves a run's progress in its folder, for the command that draws the bars."""

import time
from typing import Any

from lightning import LightningModule, Trainer

from classics.training.callbacks.step_end import AfterStep
from classics.training.job import Job

SECONDS_BETWEEN = 0.5


class Progress(AfterStep):
    def __init__(self, job: Job, test_examples: int) -> None:
        self.job, self.test_examples = job, test_examples
        self._shown_at = 0.0

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self._show(trainer, trainer.global_step)

    def after_step(self, trainer: Trainer, module: LightningModule, before: int, step: int) -> None:
        self._show(trainer, step, always=step >= self.job.config.steps)

    def on_test_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int, dataloader_idx: int = 0
    ) -> None:
        done = int(self.test_examples * (index + 1) / trainer.num_test_batches[dataloader_idx])
        self._show(trainer, self.job.config.steps, tested=(done, self.test_examples))

    def _show(self, trainer: Trainer, step: int, always: bool = False, tested: tuple[int, int] | None = None) -> None:
        if trainer.is_global_zero and (always or time.monotonic() - self._shown_at > SECONDS_BETWEEN):
            self.job.show(step, getattr(trainer.logger, "note", ""), tested)
            self._shown_at = time.monotonic()
