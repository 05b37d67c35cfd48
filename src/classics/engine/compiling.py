"""When a run's training step is compiled, and how."""

from typing import Any

import torch
from lightning import LightningModule

from classics.engine import hardware
from classics.engine.config import Config
from classics.engine.cost import Size

# Activations over the whole run. This is 1,000 steps of ResNet-20 on CIFAR-10, or 360 of ResNet-56.
WORK_TO_REPAY_FUSING = 4.8e10


def is_fusible(config: Config) -> bool:
    """Tracing would freeze any Python-side randomness or state, so it is kept to our own models."""
    return hardware.accelerator(config.machine) == "cpu" and config.model["_target_"].startswith("classics.models.")


def should_compile(config: Config, size: Size) -> bool:
    """Depends on the run's whole length, not on what is left, so that a resumed run computes alike."""
    if config.machine.compile != "auto":
        return config.machine.compile
    work = size.activations * config.batch_size * config.steps
    return is_fusible(config) and work >= WORK_TO_REPAY_FUSING and hardware.has_compiler()


def compile_step(config: Config, task: LightningModule) -> None:
    step: Any = task
    if is_fusible(config):
        from classics.engine.fusion import fused_forward

        step.training_forward = fused_forward(step.net)
    else:
        # Small nets are bound by kernel launches on a GPU, so there the step replays as CUDA graphs.
        mode = "reduce-overhead" if hardware.accelerator(config.machine) == "cuda" else None
        step.objective = torch.compile(step.objective, mode=mode, dynamic=False)
