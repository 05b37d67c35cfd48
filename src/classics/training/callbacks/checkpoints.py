"""Saves `last.ckpt` now and then, at the end, and before the run stops on a signal."""

import math
import time
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.callbacks import Checkpoint

from classics.training.callbacks.curves import Curves
from classics.training.callbacks.step_end import AfterStep
from classics.training.job import Diverged
from classics.training.stopping import Stop, Stopped

GPU_STEPS_BETWEEN_VOTES = 20  # a vote among ranks waits for the device


class OwnSignals(Callback):
    """Replaces Lightning's SIGTERM handler, which exits with code 0 and no checkpoint, and can hang under DDP."""

    def __init__(self, stop: Stop) -> None:
        self.stop = stop

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.stop.on_signals()

    def on_validation_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.stop.on_signals()

    def on_test_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.stop.on_signals()


class LastCheckpoint(AfterStep, Checkpoint):
    """Lightning calls a `Checkpoint` after all other callbacks, so it saves their state for the step too."""

    def __init__(self, path: Path, seconds: float, stop: Stop, curves: Curves) -> None:
        self.path, self.seconds, self.stop, self.curves = path, seconds, stop, curves
        self._saved_at = time.monotonic()
        self._has_ended = False

    def after_step(self, trainer: Trainer, module: LightningModule, before: int, step: int) -> None:
        self.stop.work_at_stake = True
        if not _validation_follows(trainer):  # a resumed run would leave it out
            self._save_if_due(trainer)

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        if not trainer.sanity_checking:
            self._save_if_due(trainer)

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        self._has_ended = True
        self._save(trainer)
        self.stop.work_at_stake = False
        if self.stop.requested:
            raise Stopped

    def on_save_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]) -> None:
        checkpoint["has_ended"] = self._has_ended or trainer.should_stop

    def on_load_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]) -> None:
        trainer.should_stop = checkpoint.get("has_ended", False)

    def _save_if_due(self, trainer: Trainer) -> None:
        stopping, saving = self._vote(trainer)
        if stopping or saving:
            self._save(trainer)
        if stopping:
            raise Stopped

    def _vote(self, trainer: Trainer) -> tuple[bool, bool]:
        """Decide whether to stop and whether to save. If one rank wants to, all do."""
        wishes = self.stop.requested, time.monotonic() - self._saved_at >= self.seconds
        if trainer.world_size == 1:
            return wishes
        device = trainer.strategy.root_device
        if device.type == "cuda" and trainer.global_step % GPU_STEPS_BETWEEN_VOTES:
            return False, False
        stopping, saving = trainer.strategy.reduce(torch.tensor(wishes, device=device).int(), reduce_op="sum").tolist()
        return bool(stopping), bool(saving)

    def _save(self, trainer: Trainer) -> None:
        """Save the checkpoint, unless the loss or the weights are not finite: the last good one then stays."""
        self.curves.collect(trainer)
        weights = [parameter.detach() for parameter in trainer.lightning_module.parameters()]
        if not torch.nn.utils.get_total_norm(weights, math.inf).isfinite():
            raise Diverged("The weights were", trainer.global_step)
        trainer.save_checkpoint(self.path, weights_only=False)
        self._saved_at = time.monotonic()


def _validation_follows(trainer: Trainer) -> bool:
    if not trainer.enable_validation or not sum(trainer.num_val_batches):
        return False
    loop = trainer.fit_loop
    batch = loop.total_batch_idx if trainer.check_val_every_n_epoch is None else loop.batch_idx
    return (batch + 1) % (trainer.val_check_batch or math.inf) == 0
