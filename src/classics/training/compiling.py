"""Decides whether a run's training step is compiled, and compiles it. On a GPU, that means a CUDA graph."""

from functools import cache
from typing import Any

import torch
from lightning import Callback

from classics import fastpath
from classics.config.schema import Config
from classics.fastpath.folded_batch_norm import is_conv_with_batch_norm
from classics.machine import hardware, system
from classics.models.registry import is_ours
from classics.training.build import Parts
from classics.training.cuda_graph import GraphedSteps, obstacle, say_eager
from classics.training.job import Job

# Activations over the whole run. This is 1,000 steps of ResNet-20 on CIFAR-10, or 360 of ResNet-56.
WORK_TO_REPAY_FUSING = 4.8e10


def should_compile(job: Job, parts: Parts) -> bool:
    """Decide whether to compile, where the job runs. It goes by the whole length, so a resumed run does alike."""
    config = job.config
    if config.machine.compile != "auto":
        return config.machine.compile
    if _can_fuse(config, parts):
        repays = job.activations * config.batch_size * config.steps >= WORK_TO_REPAY_FUSING
    else:
        least = getattr(parts.module, "steps_to_repay_compiling", None)
        repays = least is not None and config.steps >= least and _is_ours_on_a_cpu(config)
    return repays and fastpath.enabled and not config.debug and system.has_compiler() and _compiler_works()


def graphed_steps(config: Config, parts: Parts, callbacks: list[Callback]) -> GraphedSteps | None:
    """Return the callback that replays the step on a GPU, or log why there is none. `callbacks` are the user's."""
    if reason := obstacle(config, parts, callbacks):
        say_eager(reason)
        return None
    return GraphedSteps(parts.data)


def compile_step(config: Config, parts: Parts) -> None:
    module: Any = parts.module
    if _can_fuse(config, parts):
        from classics.fastpath.fused_batch_norm import fused_forward

        module.fused_forward = fastpath.attempt(lambda: fused_forward(parts.net))
    else:
        module.objective = torch.compile(module.objective, dynamic=False)


@cache
def _compiler_works() -> bool:
    """Try the compiler. One may exist and still fail, as Apple's does without OpenMP."""
    return fastpath.attempt(lambda: torch.compile(torch.relu)(torch.zeros(64))) is not None


def _can_fuse(config: Config, parts: Parts) -> bool:
    is_suited = hasattr(parts.module, "fused_forward") and any(map(is_conv_with_batch_norm, parts.net.modules()))
    return is_suited and fastpath.enabled and _is_ours_on_a_cpu(config)


def _is_ours_on_a_cpu(config: Config) -> bool:
    """Whether the net may be traced unasked. Tracing would fix the Python-side randomness or state of a user's."""
    return hardware.accelerator(config.machine) == "cpu" and is_ours(config.model)
