"""Remembers every precision that a run has trained in. With `auto`, it may be resumed in another."""

from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer

from classics.config.schema import Precision
from classics.machine import hardware


class Precisions(Callback):
    def __init__(self, wanted: Precision) -> None:
        self.wanted = wanted
        self.used: list[str] = []

    def name(self, device: torch.device) -> str:
        """Return a name such as "bf16", or "bf16+fp16"."""
        return "+".join(self.used) or hardware.precision(self.wanted, device.type)

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        self.used = sorted({*self.used, hardware.precision(self.wanted, module.device.type)})

    def state_dict(self) -> dict[str, Any]:
        return {"used": self.used}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.used = state_dict["used"]
