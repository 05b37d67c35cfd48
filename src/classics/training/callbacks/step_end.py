"""The base of the callbacks that act after an optimiser step, and not after each micro-batch."""

from typing import Any

from lightning import Callback, LightningModule, Trainer


class AfterStep(Callback):
    _before = 0

    def after_step(self, trainer: Trainer, module: LightningModule, before: int, step: int) -> None:
        """Act on a run that has gone from step `before` to `step`. One `training_step` may take several steps."""
        raise NotImplementedError

    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, batch: Any, index: int) -> None:
        self._before = trainer.global_step

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        if trainer.global_step > self._before:
            self.after_step(trainer, module, self._before, trainer.global_step)
