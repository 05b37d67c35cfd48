"""Rough time and memory of a run, known before it starts."""

import time
from dataclasses import dataclass
from functools import cache

import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from classics.data.resident import ResidentImages
from classics.engine import hardware
from classics.engine.config import Config
from classics.tasks.task import Task

START_SECONDS = 6.0
START_BYTES = 1.3e9
CPU_SECONDS_PER_LAYER = 4e-4
# Guesses: no GPU has checked them.
GPU_SECONDS_PER_LAYER = 3e-4
GPU_FLOPS = 2e13


@dataclass(frozen=True)
class Size:
    """A net's work per example in a forward pass."""

    flops: float
    layers: int
    activations: float  # numbers kept for the backward pass
    passes: float  # forward and backward, in one step

    @classmethod
    def of(cls, task: Task, data: ResidentImages) -> "Size":
        net = task.net
        kept: list[int] = []
        layers = [module for module in net.modules() if isinstance(module, nn.Conv2d | nn.Linear)]
        for layer in layers:
            layer.register_forward_hook(lambda _layer, _inputs, output: kept.append(2 * output.numel()))
        with FlopCounterMode(display=False) as counter, torch.no_grad():
            net.eval()(torch.zeros(2, *data.image_shape))
        return cls(counter.get_total_flops() / 2, len(layers), sum(kept) / 2, task.cost)

    def seconds(self, config: Config, test_examples: int) -> float:
        """On one GPU, or on one core."""
        # The backward pass costs twice the forward one; the test curve adds a tenth of a forward pass.
        training = 3.1 * self.passes * self.flops * config.batch_size * config.steps
        testing = self.flops * test_examples
        if hardware.accelerator(config.machine) == "cuda":
            launches = GPU_SECONDS_PER_LAYER * self.layers * config.steps
            return START_SECONDS + max(launches, (training + testing) / GPU_FLOPS)
        rate = _core_flops(hardware.precision(config.machine.precision, "cpu"))
        overhead = CPU_SECONDS_PER_LAYER * self.layers * config.steps
        return START_SECONDS + overhead + training / rate + testing / _core_flops("fp32")

    def bytes(self, config: Config) -> float:
        return config.machine.devices * (START_BYTES + 6 * self.activations * config.device_batch)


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
