"""Rough time and memory of a run, known before it starts."""

import time
from dataclasses import dataclass
from functools import cache

import torch
from torch import nn

from classics.analysis.counts import Counts, of_pass, parameters
from classics.config.schema import Config
from classics.data.transforms import crops
from classics.machine import hardware
from classics.tasks.task import Task
from classics.training.build import Parts

START_SECONDS = 6.0
START_BYTES = 1.3e9
CPU_SECONDS_PER_LAYER = 4e-4
# Guesses: no GPU has checked them.
GPU_SECONDS_PER_LAYER = 3e-4
GPU_FLOPS = 2e13


@dataclass(frozen=True)
class Size:
    """A net's work per example in a forward pass."""

    counts: Counts
    params: int
    passes: float  # forward and backward, in one step
    test_passes: float  # forward, for one test image

    @classmethod
    def of(cls, parts: Parts) -> "Size":
        """Count a net's work. That of a foreign LightningModule counts as nothing if it has no `forward` for images."""
        data, net, task = parts.data, parts.net, parts.module if isinstance(parts.module, Task) else Task
        try:
            counted = of_pass(net, lambda: task.forward_pass(net, torch.zeros(2, *data.image_shape)), 2)
        except Exception:
            if task is not Task:
                raise
            counted = Counts()
        views = crops.count(data.views, data.image_shape[1]) if data.streams else 1
        return cls(counted, parameters(net), task.cost, task.test_cost * views)

    @property
    def flops(self) -> float:
        return 2 * self.counts.multiply_adds

    @property
    def activations(self) -> float:
        """Numbers kept for the backward pass."""
        return 2 * self.counts.activations

    def seconds(self, config: Config, test_examples: int, other_passes: float) -> float:
        """Estimate the run's time on one GPU, or on one core."""
        # The backward pass costs twice the forward one; the test curve adds a tenth of a forward pass.
        training = 3.1 * self.passes * self.flops * config.batch_size * config.steps
        testing = self.flops * (self.test_passes * test_examples + other_passes)
        if hardware.accelerator(config.machine) == "cuda":
            launches = GPU_SECONDS_PER_LAYER * self.counts.layers * config.steps
            return START_SECONDS + max(launches, (training + testing) / GPU_FLOPS)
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
