"""Gathers what each step reports without waiting for the device, and keeps `metrics.csv`."""

import csv
import io
import math
from pathlib import Path
from typing import Any

import torch
from lightning.pytorch.strategies import Strategy
from torch import Tensor

from classics.files import write_text
from classics.training.job import Diverged


class Curves:
    def __init__(self, steps: int, accumulate: int) -> None:
        self.steps, self.accumulate = steps, accumulate
        self.rows: list[dict[str, float]] = []
        self.history: dict[str, Tensor] = {}  # one mean per step, on the host
        self.collected = 0  # steps in the history
        self._waiting: dict[str, list[Tensor]] = {}

    def add(self, means: dict[str, Tensor]) -> None:
        """Of one micro-batch, or of several steps."""
        for name, mean in means.items():
            self._waiting.setdefault(name, []).append(mean.flatten().clone())  # a CUDA graph reuses its outputs

    def collect(self, strategy: Strategy) -> None:
        """Bring the waiting steps to the host, averaged over ranks. All ranks see a bad loss together."""
        if not self._waiting:
            return
        stacked = torch.stack([torch.cat(values) for values in self._waiting.values()])
        by_step = strategy.reduce(stacked.view(len(stacked), -1, self.accumulate).mean(2), reduce_op="mean").cpu()
        new = slice(self.collected, self.collected + by_step.shape[1])
        for name, values in zip(self._waiting, by_step, strict=True):
            if name not in self.history:
                self.history[name] = torch.zeros(self.steps)
            self.history[name][new] = values
        self._waiting, self.collected = {}, new.stop
        bad = self.history["loss"][new].isfinite().logical_not().nonzero()
        if len(bad):
            raise Diverged("The loss was", new.start + int(bad[0]) + 1)

    def means(self, since: int) -> dict[str, float]:
        window = slice(since, self.collected)
        return {f"train/{name}": values[window].double().mean().item() for name, values in self.history.items()}

    def add_row(self, others: dict[str, float]) -> dict[str, float]:
        since = int(self.rows[-1]["step"]) if self.rows else 0
        self.rows.append({"step": self.collected} | self.means(since) | others)
        return self.rows[-1]

    def final(self) -> dict[str, float]:
        """Like the paper's training error, these come from the augmented batches: those of the last tenth."""
        return self.means(self.steps - math.ceil(self.steps / 10))

    def write(self, path: Path) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, list({name: None for row in self.rows for name in row}), lineterminator="\n")
        writer.writeheader()
        for row in self.rows:
            writer.writerow({name: value if name == "step" else f"{value:.6g}" for name, value in row.items()})
        write_text(path, text.getvalue(), durable=False)

    def state_dict(self) -> dict[str, Any]:
        return {"rows": self.rows, "history": self.history}

    def load_state_dict(self, state: dict[str, Any], step: int) -> None:
        self.rows, self.history, self.collected = state["rows"], state["history"], step
