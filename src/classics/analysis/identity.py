"""How hard it is for a stack of blocks to learn to change nothing (ResNet, section 3.1)."""

import copy
import math
from collections.abc import Iterable
from itertools import cycle, islice
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.analysis.measurement import Measurement, Needs
from classics.models.resnet import CifarResNet

STEPS = 150
LAST_STEPS = 10  # the final error is their mean
LEARNING_RATES = (0.01, 0.1, 1.0)


@Needs(
    "a ResNet or a plain net for CIFAR-10",
    lambda net: isinstance(net, CifarResNet),
    images=0,
    gradients=True,
    labels={
        "curve": "Error of the copy",
        "error": "Squared error of the copy (% of the input's variance)",
        "zero_weights_error": "Squared error with all weights at zero (% of the input's variance)",
        "learning_rate": "Best learning rate",
        "layers": "Layers in the stack",
    },
)
def identity(net: Any, train_batches: Iterable[tuple[Tensor, Tensor]]) -> Measurement:
    """Train a copy of the net's first stage of blocks to give back its input, the first layer's features.

    A residual block does so once its last batch norm's scale is zero. A plain block has to undo its own layers.
    Each stack is trained at every one of `LEARNING_RATES`, and the best is kept.
    """
    stem, stage = copy.deepcopy(net.stem).train(), net.blocks[: len(net.blocks) // 3]
    with torch.no_grad():
        features = [stem(images).relu() for images, _ in islice(train_batches, STEPS)]
    curves = {rate: _learn_to_copy(copy.deepcopy(stage).train(), features, rate) for rate in LEARNING_RATES}
    errors = {rate: sum(curve[-LAST_STEPS:]) / LAST_STEPS for rate, curve in curves.items()}
    best = min(errors, key=lambda rate: errors[rate] if math.isfinite(errors[rate]) else math.inf)
    summary = {"error": errors[best], "learning_rate": best, "layers": 2 * len(stage)}
    summary["zero_weights_error"] = _error_with_zero_weights(copy.deepcopy(stage), features[0])
    return Measurement(summary, series={"curve": [[step, error] for step, error in enumerate(curves[best], 1)]})


@torch.no_grad()
def _error_with_zero_weights(blocks: nn.Module, x: Tensor) -> float:
    for parameter in blocks.parameters():
        parameter.zero_()
    return 100 * (F.mse_loss(blocks(x), x) / x.var()).item()


def _learn_to_copy(blocks: nn.Module, batches: list[Tensor], learning_rate: float) -> list[float]:
    """Train by SGD with momentum, and return each step's squared error as a percentage of the input's variance."""
    optimizer, errors = torch.optim.SGD(blocks.parameters(), learning_rate, momentum=0.9), []
    for x in islice(cycle(batches), STEPS):
        loss = F.mse_loss(blocks(x), x) / x.var()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        errors.append(100 * loss.item())
    return errors
