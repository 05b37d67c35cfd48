"""When a run's training step is compiled, and how."""

import traceback
from functools import cache
from typing import Any

import torch

from classics.config.schema import Config
from classics.machine import hardware
from classics.tasks.classifier import Classifier
from classics.tasks.latent import LatentTask
from classics.tasks.task import Task
from classics.training import build
from classics.training.job import Job
from classics.weights.trust import is_ours

# Activations over the whole run. This is 1,000 steps of ResNet-20 on CIFAR-10, or 360 of ResNet-56.
WORK_TO_REPAY_FUSING = 4.8e10
# Much of a VAE's step is Python, and compiling its objective saves a few tenths of a millisecond.
# A compiled U-Net is slower.
STEPS_TO_REPAY_COMPILING = 25_000


def repays_compiling(config: Config, activations: float) -> bool:
    """On a CPU. It depends on the run's whole length, not on what is left, so that a resumed run computes alike."""
    if issubclass(build.task_class(config), Classifier):
        return _is_fusible(config) and activations * config.batch_size * config.steps >= WORK_TO_REPAY_FUSING
    return issubclass(build.task_class(config), LatentTask) and config.steps >= STEPS_TO_REPAY_COMPILING


def should_compile(job: Job) -> bool:
    """Asked where the job runs, which need not be where it was planned."""
    if job.config.machine.compile != "auto":
        return job.config.machine.compile
    return job.repays_compiling and _is_ours_on_a_cpu(job.config) and hardware.has_compiler() and _compiles()


@cache
def _compiles() -> bool:
    """A compiler may exist and still not do, as Apple's without OpenMP. The run then stays eager."""
    try:
        torch.compile(torch.relu)(torch.zeros(64))
    except Exception:
        traceback.print_exc()
        return False
    return True


def compile_step(config: Config, task: Task) -> None:
    if isinstance(task, Classifier) and _is_ours_on_a_cpu(config) and _is_fusible(config):
        from classics.fastpath.fused_batch_norm import fused_forward

        task.training_forward = fused_forward(task.net)
    else:
        # Small nets are bound by kernel launches on a GPU, so there the step replays as CUDA graphs.
        mode = "reduce-overhead" if hardware.accelerator(config.machine) == "cuda" else None
        step: Any = task
        step.objective = torch.compile(step.objective, mode=mode, dynamic=False)


def _is_fusible(config: Config) -> bool:
    return config.model["_target_"].startswith("classics.models.resnet.")


def _is_ours_on_a_cpu(config: Config) -> bool:
    """Tracing would freeze any Python-side randomness or state, so a user's model is not traced unasked."""
    return hardware.accelerator(config.machine) == "cpu" and is_ours(config.model)
