"""Times the training steps."""

import time
from typing import Any

from lightning import LightningModule, Trainer

from classics.training.callbacks.step_end import AfterStep


class Throughput(AfterStep):
    """Counts steps and their data, and leaves out tests and each process's first step."""

    def __init__(self) -> None:
        self.steps, self.seconds = 0, 0.0
        self._clock: float | None = None

    def examples_per_second(self, batch_size: int) -> float | None:
        return self.steps * batch_size / self.seconds if self.steps else None

    def after_step(self, trainer: Trainer, module: LightningModule, before: int, step: int) -> None:
        now = time.monotonic()
        if self._clock is not None:
            self.steps += step - before
            self.seconds += now - self._clock
        self._clock = now

    def skip_pause(self) -> None:
        """Leave out the time since the last step."""
        self._clock = time.monotonic()

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        self.skip_pause()

    def on_save_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]) -> None:
        checkpoint["timed"] = self.steps, self.seconds

    def on_load_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]) -> None:
        self.steps, self.seconds = checkpoint["timed"]
