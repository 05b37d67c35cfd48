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


def final_metrics(trainer: Trainer, parts: Parts) -> dict[str, float]:
    """Score the validation and test sets. A foreign classifier gets our errors beside what its own steps log."""
    module, data = parts.module, parts.data
    scorers = [module] if is_overridden("test_step", module) else []
    if parts.classifies and parts.has_pairs and not isinstance(module, Task):
        scorers.append(Classifier(parts.net))
    loops = [(trainer.validate, module)] if validates(module, data) else []
    found: dict[str, float] = {}
    with hardware.full_fp32():
        for loop, scorer in [*loops, *((trainer.test, each) for each in scorers)]:
            loop(scorer, datamodule=data.for_trainer, verbose=False)
            found |= {name: value.item() for name, value in trainer.callback_metrics.items()}
    return found
