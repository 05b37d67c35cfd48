"""Reads and writes `last.ckpt`: a Lightning checkpoint that opens with `weights_only=True` anywhere.

It holds no random state and no position in the data, because both follow from the step.
"""

import zipfile
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.plugins import TorchCheckpointIO
from torch import Tensor

from classics.errors import UserError
from classics.files import replacing
from classics.records import FORMAT, check_format

LOSS_SCALER = "MixedPrecision"  # the key under which Lightning keeps its state
MAY_HOLD_OBJECTS = ("hyper_parameters", "datamodule_hyper_parameters", "callbacks")


class DurableCheckpointIO(TorchCheckpointIO):
    """Lightning's own moves a file into place from a temporary folder, which is not atomic across file systems."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        state: dict[str, Any] = checkpoint | {"format": FORMAT, "loss_scaler": checkpoint.get(LOSS_SCALER, {})}
        state.pop("hparams_type", None)
        for key in state.keys() & MAY_HOLD_OBJECTS:
            state[key] = {name: value for name, value in state[key].items() if _is_plain(value)}
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with replacing(Path(path)) as file:
            try:
                torch.save(state, file)
            except RuntimeError as error:  # torch hides a full disk behind an obscure error of its own
                raise (error.__context__ if isinstance(error.__context__, OSError) else error) from None

    def load_checkpoint(self, path: Any, map_location: Any = None, weights_only: bool | None = None) -> dict[str, Any]:
        try:
            with zipfile.ZipFile(path) as archive:
                if archive.testzip():  # torch writes checksums, and does not read them
                    raise zipfile.BadZipFile
            state = dict(torch.load(path, map_location="cpu", weights_only=True))
        except Exception as error:  # a damaged pickle can raise nearly anything
            raise UserError(
                f"{path} is damaged, or holds more than tensors ({type(error).__name__}). "
                "Delete it to start the run again."
            ) from error
        check_format(state, Path(path))
        scaler = {LOSS_SCALER: state["loss_scaler"]} if state["loss_scaler"] else {}
        return (
            {"pytorch-lightning_version": lightning.__version__, "lr_schedulers": [], "callbacks": {}} | scaler | state
        )


class ResumeWithoutLoops(Callback):
    """Resumes from a checkpoint of version 0.1, which has the step but not Lightning's counters or schedulers."""

    _step = 0

    def on_load_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]) -> None:
        if "loops" not in checkpoint:
            self._step, loop = checkpoint["global_step"], trainer.fit_loop.epoch_loop
            loop.automatic_optimization.optim_progress.optimizer.step.total.completed = self._step
            loop.manual_optimization.optim_step_progress.total.completed = self._step

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        for each in trainer.lr_scheduler_configs if self._step else ():
            scheduler: Any = each.scheduler
            scheduler.last_epoch = self._step
            parts = zip(scheduler.optimizer.param_groups, scheduler.base_lrs, scheduler.lr_lambdas, strict=True)
            for group, rate, factor in parts:
                group["lr"] = rate * factor(self._step)


def _is_plain(value: object) -> bool:
    if type(value) is dict:
        return _is_plain(list(value.items()))
    if isinstance(value, list | tuple) and type(value) in (list, tuple):
        return all(map(_is_plain, value))
    return value is None or type(value) in (bool, int, float, str, Tensor)
