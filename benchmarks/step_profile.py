"""Where a training step's time goes on this CPU, as a Markdown table. The convolutions' share bounds any speed-up."""

import os
import sys
from collections import Counter
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from classics.fastpath.fused_batch_norm import fused_forward
from classics.machine import hardware
from classics.machine.imports import FOR_RUNS
from classics.models.densenet import DenseNet
from classics.models.resnet import CifarResNet, ResNet

# Each with the batch size and the side of its row in features.py, and the steps to profile.
NETS = {
    "ResNet-20": (lambda: CifarResNet(20), 128, 32, 10),
    "ResNet-56": (lambda: CifarResNet(56), 128, 32, 4),
    "ResNet-50": (ResNet, 20, 224, 2),
    "DenseNet-121": (DenseNet, 20, 224, 2),
}


def convolutions_share(forward: Callable[[Tensor], Tensor], images: Tensor, steps: int) -> float:
    def step() -> None:
        with torch.autocast("cpu", enabled=hardware.precision("auto", "cpu") == "bf16"):
            loss = F.cross_entropy(forward(images), torch.arange(len(images)) % 10)
        loss.backward()

    step()
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CPU]) as profile:
        for _ in range(steps):
            step()
    spent: Counter[bool] = Counter()
    for operator in profile.key_averages():
        spent["convolution" in operator.key] += operator.self_cpu_time_total
    return spent[True] / spent.total()


if __name__ == "__main__":
    if FOR_RUNS.keys() - os.environ.keys():  # as in a run's process
        os.execve(sys.executable, sys.orig_argv, os.environ | FOR_RUNS)
    print("| Net | Convolutions, eager | Convolutions, compiled |\n|---|--:|--:|")
    for name in sys.argv[1:] or NETS:
        make, batch_size, side, steps = NETS[name]
        net = make().to(memory_format=torch.channels_last)
        images = torch.randn(batch_size, 3, side, side).to(memory_format=torch.channels_last)
        shares = (convolutions_share(forward, images, steps) for forward in (net, fused_forward(net)))
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |", flush=True)
