"""What happens around each of Lightning's training steps: seed, rate, curves, checkpoints, stopping."""

import math
import random
import time
from collections.abc import Callable
from typing import Any, cast

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer

from classics import records
from classics.data.images import Images
from classics.machine import hardware
from classics.tasks.task import Task
from classics.training import build, checkpoint
from classics.training.curves import Curves
from classics.training.evaluate import Scorer
from classics.training.job import Diverged, Job
from classics.training.loggers import Tracker
from classics.training.logging_steps import Marks, passed
from classics.training.stopping import Stop, Stopped
from classics.training.trainer import micro_batches_per_step

MAX_STEPS_UNCHECKED = 50  # a NaN is noticed within this many steps
GPU_STEPS_BETWEEN_VOTES = 20  # a vote among ranks waits for the device
PROGRESS_SECONDS = 0.5


def seed_noise(seed: int, step: int, part: int, device: torch.device) -> None:
    """Dropout and all other noise depend on the step and on which part of its batch this is."""
    value = int(np.random.SeedSequence([seed, step, part]).generate_state(1)[0])
    random.seed(value)
    np.random.seed(value)
    torch.default_generator.manual_seed(value)
    if device.type == "cuda":
        torch.cuda.default_generators[device.index].manual_seed(value)


class Loop(Callback):
    """Counts steps itself, since Lightning sees a resumed run as a new, shorter one."""

    def __init__(self, job: Job, data: Images, stop: Stop, tracker: Tracker, finish: Callable[["Loop"], None]) -> None:
        self.job, self.config, self.data = job, job.config, data
        self.stop, self.tracker, self.finish = stop, tracker, finish
        self.schedule = build.schedule(self.config)
        self.parts = micro_batches_per_step(self.config)
        self.curves = Curves(self.config.steps, self.parts)
        self.marks = Marks(self.config)
        self.step = 0
        self.timed_steps, self.timed_seconds = 0, 0.0
        self._clock: float | None = None
        self._saved_at = self._shown_at = time.monotonic()

    @property
    def examples_per_second(self) -> float | None:
        """Over training steps and their data, leaving out tests and each process's first step."""
        return self.timed_steps * self.config.batch_size / self.timed_seconds if self.timed_steps else None

    def on_fit_start(self, trainer: Trainer, task: LightningModule) -> None:
        self.groups = [(group, group["lr"]) for each in trainer.optimizers for group in each.param_groups]
        if state := checkpoint.restore(self.job.folder / records.CHECKPOINT, trainer):
            self.step = state["global_step"]
            self.timed_steps, self.timed_seconds = state["timed"]
            self.curves.load_state_dict(state["curves"], self.step)
            # Loading replaces the groups, and their saved rates are already scaled.
            loaded = (group for each in trainer.optimizers for group in each.param_groups)
            self.groups = [(group, rate) for group, (_, rate) in zip(loaded, self.groups, strict=True)]
        elif self.config.steps:
            self._save(trainer)
        self.data.steps = range(self.step, self.config.steps)
        if trainer.is_global_zero:
            self.tracker.start(self.curves.rows)
            self._show()

    def on_train_start(self, trainer: Trainer, task: LightningModule) -> None:
        self.stop.on_signals()  # Lightning has just put in a handler of its own

    def on_train_batch_start(self, trainer: Trainer, task: LightningModule, batch: Any, index: int) -> None:
        part = trainer.global_rank * self.parts + index % self.parts
        seed_noise(self.config.seed, self.step, part, task.device)
        factor = self.schedule(self.step)
        for group, rate in self.groups:
            group["lr"] = rate * factor

    def on_train_batch_end(self, trainer: Trainer, task: LightningModule, outputs: Any, batch: Any, index: int) -> None:
        self.curves.add(outputs["means"])
        if (index + 1) % self.parts:
            return
        before, self.step = self.step, self.step + outputs["means"]["loss"].numel()
        self.stop.work_at_stake = True
        cast(Task, task).after_step(self.step)
        last = self.step == self.config.steps
        test_due = passed(self.marks.tests, before, self.step) and not last
        row_due = last or test_due or passed(self.marks.rows, before, self.step)
        if row_due or before // MAX_STEPS_UNCHECKED != self.step // MAX_STEPS_UNCHECKED:
            self.curves.collect(trainer.strategy)

        now = time.monotonic()
        if self._clock is not None:
            self.timed_steps += self.step - before
            self.timed_seconds += now - self._clock
        self._clock = now
        if row_due:
            self._add_row(trainer, task, test_due, last)

        stopping, saving = self._vote(trainer, now)
        if last or stopping or saving:
            self._save(trainer)
        if trainer.is_global_zero and (last or stopping or now - self._shown_at > PROGRESS_SECONDS):
            self._show()
        if stopping:
            raise Stopped

    def on_train_end(self, trainer: Trainer, task: LightningModule) -> None:
        self.stop.work_at_stake = False
        if self.stop.requested:
            raise Stopped
        self.finish(self)

    def _add_row(self, trainer: Trainer, task: LightningModule, test: bool, last: bool) -> None:
        values = {"lr": self.groups[0][0]["lr"]}
        if test:
            precision = hardware.precision(self.config.machine.precision, task.device.type)
            values |= Scorer(cast(Task, task), self.data, self.config.eval, precision).for_curve(self.marks.curve_size)
            self._clock = time.monotonic()
        row = self.curves.add_row(values)
        if trainer.is_global_zero:
            self.curves.write(self.job.folder / records.CURVES)
            if not last:  # that row still lacks the final test
                self.tracker.log(row)

    def _vote(self, trainer: Trainer, now: float) -> tuple[bool, bool]:
        """Whether to stop and whether to save. If one rank wants to, all do."""
        wishes = self.stop.requested, now - self._saved_at >= self.config.machine.checkpoint_seconds
        if trainer.world_size == 1:
            return wishes
        device = trainer.strategy.root_device
        if device.type == "cuda" and self.step % GPU_STEPS_BETWEEN_VOTES:
            return False, False
        stopping, saving = trainer.strategy.reduce(torch.tensor(wishes, device=device).int(), reduce_op="sum").tolist()
        return bool(stopping), bool(saving)

    def _save(self, trainer: Trainer) -> None:
        """Only a state known to be good replaces the last checkpoint."""
        self.curves.collect(trainer.strategy)
        weights = torch.nn.utils.get_total_norm([p.detach() for p in trainer.lightning_module.parameters()], math.inf)
        if not weights.isfinite():
            raise Diverged("The weights were", self.step)
        if trainer.is_global_zero:
            checkpoint.save(
                self.job.folder / records.CHECKPOINT,
                trainer,
                global_step=self.step,
                curves=self.curves.state_dict(),
                timed=(self.timed_steps, self.timed_seconds),
            )
        trainer.strategy.barrier()
        self._saved_at = time.monotonic()

    def _show(self) -> None:
        self.job.show(self.step, self.tracker.note)
        self._shown_at = time.monotonic()
