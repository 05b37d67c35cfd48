"""Decides whether a run's training step is compiled, and compiles it. On a GPU, that means a CUDA graph."""

from functools import cache
from typing import Any

import torch
import torch._dynamo  # every Trainer loads it, and loaded before the fork it is shared by all runs
from lightning import Callback
from torch import nn

from classics import fastpath
from classics.config.schema import Config
from classics.fastpath.folded_batch_norm import is_conv_with_batch_norm
from classics.machine import hardware, system
from classics.models import densenet
from classics.models.registry import is_ours
from classics.training.build import Parts
from classics.training.cuda_graph import GraphedSteps, obstacle, say_eager
from classics.training.job import Job

# Activations over the whole run. This is 1,000 steps of ResNet-20 on CIFAR-10, or 360 of ResNet-56.
WORK_TO_REPAY_FUSING = 4.8e10

# torch's cache would give code for one width of vector to a CPU with another, where it writes out of bounds.
torch.compiler.config.cache_key_tag += torch.backends.cpu.get_cpu_capability()


def should_compile(job: Job, parts: Parts) -> bool:
    """Decide whether to compile, where the job runs. It goes by the whole length, so a resumed run does alike."""
    config = job.config
    device = hardware.accelerator(config.machine)
    if config.machine.compile != "auto":
        return config.machine.compile
    if not fastpath.enabled or config.debug or not is_ours(config.model) or device != "cpu":
        return False
    if _can_fuse(config, parts):
        is_long = job.activations * config.batch_size * config.steps >= WORK_TO_REPAY_FUSING
        return is_long and _compiler_works(device)
    least = getattr(parts.module, "steps_to_repay_compiling", None)
    return least is not None and config.steps >= least and _compiler_works(device)


def compile_step(config: Config, parts: Parts, callbacks: list[Callback]) -> GraphedSteps | None:
    """Speed up the step. On a GPU, return the callback that replays it, if the run and the user's `callbacks` allow."""
    module: Any = parts.module
    if hardware.accelerator(config.machine) != "cuda":
        if _can_fuse(config, parts):
            _fuse(parts)
        else:
            module.objective = torch.compile(module.objective, dynamic=False)
        return None
    if reason := obstacle(config, parts, callbacks):
        say_eager(reason)  # unrecorded, the fused layers would cost more to launch than they save
        return None
    if _can_fuse(config, parts) and _compiler_works("cuda"):
        _fuse(parts)
    return GraphedSteps(parts.data)


def _fuse(parts: Parts) -> None:
    from classics.fastpath.fused_batch_norm import fused_forward

    module: Any = parts.module
    module.fused_forward = fastpath.attempt(lambda: fused_forward(parts.net))


@cache
def _compiler_works(device: str) -> bool:
    """Try the compiler. One may exist and still fail, as Apple's does without OpenMP, and Triton on old cards."""
    if not system.has_compiler():
        return False
    return fastpath.attempt(lambda: torch.compile(torch.relu)(torch.zeros(64, device=device))) is not None


def _can_fuse(config: Config, parts: Parts) -> bool:
    """Only our own nets are traced. Tracing would fix the Python-side randomness or state of a user's."""
    is_suited = hasattr(parts.module, "fused_forward") and any(map(_has_norm_and_relu, parts.net.modules()))
    return is_suited and fastpath.enabled and is_ours(config.model)


def _has_norm_and_relu(module: nn.Module) -> bool:
    """Whether this is a ResNet's layer or a DenseNet's. One that recomputes its activations cannot be traced."""
    return is_conv_with_batch_norm(module) or (isinstance(module, densenet.Layer) and not module.save_memory)
