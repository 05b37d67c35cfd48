"""Rough time and memory of a run, known before it starts."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial

import torch
from torch import nn

from classics.analysis.counts import Counts, of_pass, parameters
from classics.config.schema import Config
from classics.data.transforms import crops
from classics.machine import hardware, nvidia
from classics.models.registry import is_ours
from classics.tasks.task import Task
from classics.training.build import Parts

START_SECONDS = 6.0
START_BYTES = 1.3e9
CPU_SECONDS_PER_LAYER = 4e-4
# Guesses: no GPU has checked them.
GPU_SECONDS_PER_LAYER = 3e-4
GPU_FLOPS = {"cuda": 2e13, "mps": 2e12}
CUDA_CONTEXT_BYTES = 6e8
MIXED_PRECISION_SHARE = 0.55  # of the bytes that fp32 keeps
HEADROOM = 1.25  # for the gradients of activations, cuDNN's workspace and fragments


@dataclass(frozen=True)
class Size:
    """A net's work per example in a forward pass."""

    counts: Counts
    params: int
    passes: float  # forward and backward, in one step
    test_passes: float  # forward, for one test image
    saved_bytes: float  # kept for the backward pass in fp32. It is measured only for a GPU
    data_bytes: float  # of the images that stay on the device

    @classmethod
    def of(cls, config: Config, parts: Parts) -> "Size":
        """Count a net's work. That of a foreign LightningModule counts as nothing if it has no `forward` for images."""
        data, net, task = parts.data, parts.net, parts.module if isinstance(parts.module, Task) else Task
        forward = partial(task.forward_pass, net, torch.zeros(2, *data.image_shape))
        try:
            counted = of_pass(net, forward, 2)
            on_gpu = config.trains and hardware.accelerator(config.machine) == "cuda"
            saved = _saved_bytes(net.train(is_ours(config.model)), forward) / 2 if on_gpu else 0
        except Exception:
            if task is not Task:
                raise
            counted, saved = Counts(), 0
        views = crops.count(data.views, data.image_shape[1]) if data.streams else 1
        resident = 0 if data.streams else sum(data.sizes) * math.prod(data.image_shape)
        return cls(counted, parameters(net), task.cost, task.test_cost * views, saved, resident)

    @property
    def flops(self) -> float:
        return 2 * self.counts.multiply_adds

    @property
    def activations(self) -> float:
        """Numbers kept for the backward pass."""
        return 2 * self.counts.activations

    def gpu_share(self, config: Config) -> float:
        """Estimate the share of a step in which a GPU computes, and does not wait for Python to launch kernels."""
        if not (self.data_bytes and self.counts.layers and config.steps):  # decoding photos needs the cores
            return 1.0
        computing = 3 * self.passes * self.flops * config.device_batch / GPU_FLOPS["cuda"]
        return min(1.0, computing / (GPU_SECONDS_PER_LAYER * self.counts.layers))

    def gpu_bytes(self, config: Config, examples: int | None = None) -> float:
        """Estimate the GPU memory for passes of so many `examples`, or of the config's."""
        if hardware.accelerator(config.machine) != "cuda":
            return 0.0
        share = 1.0 if config.machine.precision == "fp32" else MIXED_PRECISION_SHARE
        activations = HEADROOM * share * self.saved_bytes * (examples or config.device_batch)
        return CUDA_CONTEXT_BYTES + 20 * self.params + self.data_bytes + activations

    def memory_notes(self, config: Config) -> list[str]:
        """Return a warning, with a micro-batch that would fit, if the run seems too large for this machine's GPU."""
        if not (hardware.gpus() and self.saved_bytes) or self.gpu_bytes(config) <= (memory := nvidia.memory()):
            return []
        share = config.batch_size // config.machine.world
        fitting = (size for size in range(share, 0, -1) if share % size == 0 and self.gpu_bytes(config, size) <= memory)
        return [
            f"A run needs about {self.gpu_bytes(config) / 1e9:.1f} GB, and the GPU has {memory / 1e9:.1f}. "
            f"If it runs out, add machine.micro_batch={next(fitting, 1)}."
        ]

    def seconds(self, config: Config, test_examples: int, other_passes: float, device: str | None = None) -> float:
        """Estimate the run's time on one GPU or on one core, whichever the config has unless `device` says."""
        # The backward pass costs twice the forward one; the test curve adds a tenth of a forward pass.
        training = 3.1 * self.passes * self.flops * config.batch_size * config.steps
        testing = self.flops * (self.test_passes * test_examples + other_passes)
        if flops := GPU_FLOPS.get(device or hardware.accelerator(config.machine)):
            launches = GPU_SECONDS_PER_LAYER * self.counts.layers * config.steps
            return START_SECONDS + max(launches, (training + testing) / flops)
        rate = _core_flops(hardware.precision(config.machine.precision, "cpu"))
        overhead = CPU_SECONDS_PER_LAYER * self.counts.layers * config.steps
        return (
            START_SECONDS
            + overhead
            + training / rate
            + testing / _core_flops(hardware.precision(config.eval.precision, "cpu"))
        )

    def bytes(self, config: Config) -> float:
        return config.machine.devices * (START_BYTES + 24 * self.params + 6 * self.activations * config.device_batch)


def _saved_bytes(net: nn.Module, forward: Callable[[], object]) -> int:
    """Count the bytes that autograd keeps in a forward pass, besides the weights."""
    storages: dict[int, int] = {}

    def keep(tensor: torch.Tensor) -> torch.Tensor:
        storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor

    with torch.enable_grad(), torch.autograd.graph.saved_tensors_hooks(keep, lambda tensor: tensor):
        forward()
    weights = {each.untyped_storage().data_ptr() for each in net.parameters()}
    return sum(size for address, size in storages.items() if address not in weights)


@cache
def _core_flops(precision: str) -> float:
    """Time a typical layer, forward and backward, on one core."""
    layer = nn.Sequential(nn.Conv2d(32, 32, 3, padding=1, bias=False), nn.BatchNorm2d(32), nn.ReLU(inplace=True))
    x = torch.ones(32, 32, 16, 16, dtype=hardware.DTYPES[precision]).to(memory_format=torch.channels_last)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    seconds = []
    for _ in range(5):
        start = time.perf_counter()
        with hardware.autocast("cpu", precision):
            y = layer(x.requires_grad_())
        y.backward(x)
        seconds.append(time.perf_counter() - start)
    torch.set_num_threads(threads)
    return 3 * 2 * 32 * 9 * x.numel() / min(seconds)
