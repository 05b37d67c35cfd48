"""The final test of a run, in which every example counts exactly once, however many ranks share the work."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
import torch.distributed as dist
from lightning import LightningModule, Trainer
from lightning.pytorch.utilities.model_helpers import is_overridden
from torch import nn

from classics.data.images import Images
from classics.machine import hardware
from classics.tasks.classifier import Classifier
from classics.tasks.task import Task
from classics.training.build import Parts
from classics.training.resumable_test import RemainingTestImages, SavedScores


@contextmanager
def testing(module: nn.Module, device: torch.device, precision: str) -> Iterator[None]:
    """Turn off dropout and gradients, and compute in `precision`. Each layer then goes back to the mode that it had."""
    modes = {layer: layer.training for layer in module.modules()}
    module.eval()
    try:
        with torch.no_grad(), hardware.arithmetic(device.type, precision):
            yield
    finally:
        for layer, mode in modes.items():
            layer.training = mode


def ranks() -> tuple[int, int]:
    """Return this process's rank, and the number of ranks."""
    return (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)


def validates(module: LightningModule, data: Images) -> bool:
    return bool(data.validation_size) and is_overridden("validation_step", module)


def final_metrics(trainer: Trainer, parts: Parts, saved: SavedScores | None = None) -> dict[str, float]:
    """Score the validation and test sets. A foreign classifier gets our errors beside what its own steps log.

    With `saved`, which must be one of the Trainer's callbacks, the test leaves out the batches that it already has.
    """
    module, data = parts.module, parts.data
    loops = [(trainer.validate, module, data.for_trainer)] if validates(module, data) else []
    if is_overridden("test_step", module):
        loops.append((trainer.test, module, RemainingTestImages(data, saved) if saved else data.for_trainer))
    if parts.classifies and parts.has_pairs and not isinstance(module, Task):
        loops.append((trainer.test, Classifier(parts.net), data.for_trainer))
    found: dict[str, float] = {}
    with hardware.full_fp32(), hardware.naming_the_cure("eval.batch_size", data.evaluation_batch_size):
        for loop, scorer, datamodule in loops:
            loop(scorer, datamodule=datamodule, verbose=False)
            found |= {name: value.item() for name, value in trainer.callback_metrics.items()}
    return found
