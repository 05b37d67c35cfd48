"""Records a run's curves in `metrics.csv`, and stops the run if its loss is not finite."""

import csv
import io
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from lightning import LightningModule, Trainer
from lightning.pytorch.loggers import Logger
from torch import Tensor

from classics.files import write_text
from classics.training.callbacks.step_end import AfterStep
from classics.training.job import Diverged
from classics.training.logging_steps import LoggingSteps, passed

MAX_STEPS_UNCHECKED = 50  # a NaN is noticed within this many steps

Row = dict[str, float]


def send(rows: Sequence[Row], loggers: Sequence[Logger]) -> None:
    for logger in loggers:
        for row in rows:
            logger.log_metrics({name: row[name] for name in row if name != "step"}, int(row["step"]))


class Curves(AfterStep):
    """Each step's loss stays on the device until a row is due, so that a step never waits for the host."""

    def __init__(self, path: Path, steps: int, marks: LoggingSteps) -> None:
        self.path, self.steps, self.marks = path, steps, marks
        self.rows: list[Row] = []
        self.history: dict[str, Tensor] = {}  # one mean per step, on the host
        self.collected = 0  # steps in the history
        self._waiting: dict[str, list[Tensor]] = {}
        self._rate: Any = None
        self._sent = 0  # rows that the loggers have

    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, batch: Any, index: int) -> None:
        super().on_train_batch_start(trainer, module, batch, index)
        self._rate = trainer.optimizers[0].param_groups[0]["lr"]
        if self._sent < len(self.rows):  # by now the last row has all its values
            self._publish(trainer)

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        for name, mean in _means(outputs, trainer.accumulate_grad_batches).items():
            self._waiting.setdefault(name, []).append(mean.flatten().clone())  # a module may reuse its outputs
        super().on_train_batch_end(trainer, module, outputs, batch, index)

    def after_step(self, trainer: Trainer, module: LightningModule, before: int, step: int) -> None:
        if step >= self.steps or passed(self.marks.rows, before, step):
            self.add(trainer, {})
        elif before // MAX_STEPS_UNCHECKED != step // MAX_STEPS_UNCHECKED:
            self.collect(trainer)

    def on_validation_end(self, trainer: Trainer, module: LightningModule) -> None:
        logged = {name: value.item() for name, value in trainer.callback_metrics.items() if name.startswith("val")}
        self.add(trainer, {name: value for name, value in logged.items() if math.isfinite(value)})

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        self.add(trainer, {})  # a callback may have stopped the run early

    def add(self, trainer: Trainer, values: Mapping[str, float]) -> None:
        """Add `values` to this step's row. A new row starts with the training means since the row before."""
        self.collect(trainer)
        since = int(self.rows[-1]["step"]) if self.rows else 0
        if since < self.collected:
            self.rows.append({"step": self.collected} | self._means(since) | {"lr": float(self._rate)})
        if self.rows:
            self.rows[-1] |= values

    def finish(self, trainer: Trainer, tested: Mapping[str, float]) -> dict[str, float]:
        """Complete the last row with the final test, and return the training means of the last tenth of the run.

        Like the paper's training error, those come from the augmented batches.
        """
        if self.rows:
            self.rows[-1] |= tested
            self._publish(trainer)
        return self._means(self.collected - math.ceil(self.collected / 10))

    def collect(self, trainer: Trainer) -> None:
        """Bring the waiting steps to the host, averaged over ranks. All ranks see a bad loss together."""
        new = slice(self.collected, trainer.global_step)
        if self._waiting and new.stop > new.start:
            stacked, count = torch.stack([torch.cat(each) for each in self._waiting.values()]), new.stop - new.start
            if stacked.shape[1] % count:  # a module with several optimisers, or one that skips some batches
                stacked = stacked.mean(1, keepdim=True).expand(-1, count)
            by_step = trainer.strategy.reduce(stacked.reshape(len(stacked), count, -1).mean(2), reduce_op="mean").cpu()
            for name, values in zip(self._waiting, by_step, strict=True):
                kept = self.history.get(name, torch.zeros(0))
                if len(kept) < new.stop:
                    self.history[name] = torch.cat([kept, torch.zeros(max(self.steps, new.stop) - len(kept))])
                self.history[name][new] = values
            self._waiting = {}
            if len(bad := self.history["loss"][new].isfinite().logical_not().nonzero()):
                raise Diverged("The loss was", new.start + int(bad[0]) + 1)
        self.collected = new.stop

    def on_save_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]) -> None:
        self.collect(trainer)
        checkpoint["curves"] = {"rows": self.rows, "history": self.history}

    def on_load_checkpoint(self, trainer: Trainer, module: LightningModule, checkpoint: dict[str, Any]) -> None:
        self.rows, self.history = checkpoint["curves"]["rows"], checkpoint["curves"]["history"]
        self.collected = checkpoint["global_step"]

    def _means(self, since: int) -> Row:
        window = slice(since, self.collected)
        return {f"train/{name}": values[window].double().mean().item() for name, values in self.history.items()}

    def _publish(self, trainer: Trainer) -> None:
        """Write the file again, and send the loggers the rows that they lack. After a resume, that is all rows."""
        if trainer.is_global_zero:
            text = io.StringIO()
            writer = csv.DictWriter(text, list({name: None for row in self.rows for name in row}), lineterminator="\n")
            writer.writeheader()
            for row in self.rows:
                writer.writerow({name: value if name == "step" else f"{value:.6g}" for name, value in row.items()})
            write_text(self.path, text.getvalue(), durable=False)
            send(self.rows[self._sent :], trainer.loggers)
        self._sent = len(self.rows)


def _means(outputs: Any, micro_batches: int) -> dict[str, Tensor]:
    """Return a step's means from its outputs. Of a foreign module's loss, Lightning keeps one micro-batch's share."""
    if not isinstance(outputs, Mapping) or not ("means" in outputs or "loss" in outputs):
        return {}
    return outputs.get("means") or {"loss": outputs["loss"].detach().float() * micro_batches}
