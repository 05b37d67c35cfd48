"""When a run's training step is compiled, and how."""

from typing import Any

import torch
from lightning import LightningModule

from classics.engine import build, hardware
from classics.engine.config import Config
from classics.engine.cost import Size
from classics.tasks.classifier import Classifier

# Activations over the whole run. This is 1,000 steps of ResNet-20 on CIFAR-10, or 360 of ResNet-56.
WORK_TO_REPAY_FUSING = 4.8e10
# A VAE's step is mostly Python, and compiling its objective saves a few tenths of a millisecond.
STEPS_TO_REPAY_COMPILING = 25_000


def _is_ours_on_a_cpu(config: Config) -> bool:
    """Tracing would freeze any Python-side randomness or state, so a user's model is not traced unasked."""
    return hardware.accelerator(config.machine) == "cpu" and config.model["_target_"].startswith("classics.models.")


def should_compile(config: Config, size: Size) -> bool:
    """Depends on the run's whole length, not on what is left, so that a resumed run computes alike."""
    if config.machine.compile != "auto":
        return config.machine.compile
    if issubclass(build.task_class(config), Classifier):
        repays = size.activations * config.batch_size * config.steps >= WORK_TO_REPAY_FUSING
    else:
        repays = config.steps >= STEPS_TO_REPAY_COMPILING
    return repays and _is_ours_on_a_cpu(config) and hardware.has_compiler()


def compile_step(config: Config, task: LightningModule) -> None:
    step: Any = task
    if isinstance(task, Classifier) and _is_ours_on_a_cpu(config):
        from classics.engine.fusion import fused_forward

        step.training_forward = fused_forward(step.net)
    else:
        # Small nets are bound by kernel launches on a GPU, so there the step replays as CUDA graphs.
        mode = "reduce-overhead" if hardware.accelerator(config.machine) == "cuda" else None
        step.objective = torch.compile(step.objective, mode=mode, dynamic=False)
