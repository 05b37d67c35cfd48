"""Makes dropout and all other noise a function of the seed and the step. Lightning saves no random state."""

import random
from typing import Any

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer

from classics.machine import hardware


def seed_noise(seed: int, step: int, part: int, device: torch.device) -> None:
    """Seed Python, NumPy and torch. `part` numbers the micro-batches of a step, over all ranks."""
    value = int(np.random.SeedSequence([seed, step, part]).generate_state(1)[0])
    random.seed(value)
    np.random.seed(value)
    for generator in hardware.generators(device):
        generator.manual_seed(value)


class SeedByStep(Callback):
    """The final test is seeded as the step after the last of `steps`."""

    def __init__(self, seed: int, steps: int) -> None:
        self.seed, self.steps = seed, steps

    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, batch: Any, index: int) -> None:
        parts = trainer.accumulate_grad_batches
        seed_noise(self.seed, trainer.global_step, trainer.global_rank * parts + index % parts, module.device)

    def on_test_start(self, trainer: Trainer, module: LightningModule) -> None:
        seed_noise(self.seed, self.steps, trainer.global_rank, module.device)

    def on_validation_start(self, trainer: Trainer, module: LightningModule) -> None:
        if trainer.state.fn != "fit":
            self.on_test_start(trainer, module)
