"""What the weights themselves show: AlexNet's first-layer kernels (Fig. 3) and DenseNet's feature reuse (Fig. 5)."""

import math
import statistics
from typing import Any

import torch
from torch import Tensor, nn

from classics.analysis.measurement import Measurement, grid, stretched


def kernels(net: nn.Module) -> Measurement:
    """The first half, which in AlexNet feeds one group of the next layer, stands above the second.

    A kernel's colour is the share of its energy that is not grey. `colour_gap` is the two halves' difference in that.
    """
    weights = next(layer for layer in net.modules() if isinstance(layer, nn.Conv2d)).weight.detach().float()
    colour = (weights - weights.mean(1, keepdim=True)).square().sum((1, 2, 3)) / weights.square().sum((1, 2, 3))
    first, second = (half.mean().item() for half in colour.chunk(2))
    columns = math.gcd(16, max(1, len(weights) // 2))
    return Measurement({"colour_gap": abs(first - second)}, image=grid(stretched(weights), columns))


def reuse(net: Any) -> Measurement:
    """The mean absolute weight from each source to each layer of a block, as a share of that layer's largest.

    Source 0 is the block's input. The last target is the transition, or the classifier. The summaries concern
    the blocks after the first: the weight on the transition's output, and on the late and early sources.
    """
    series, from_input, from_layers = {}, [], []
    readers = [*(transition.conv for transition in net.transitions), net.fc]
    for number, (block, reader) in enumerate(zip(net.blocks, readers, strict=True), 1):
        targets = [*(layer.first.conv for layer in block), reader]
        columns = [_by_source(target.weight, targets[0].in_channels, net.growth) for target in targets]
        series[f"block{number}"] = [[x, y, value] for x, each in enumerate(columns, 1) for y, value in enumerate(each)]
        if number > 1:
            from_input += [column[0] for column in columns[1:]]
            from_layers += [statistics.fmean(column[1:]) for column in columns[1:]]
    half = (len(last := columns[-1][1:]) + 1) // 2
    summary = {
        "input_over_layers": statistics.fmean(from_input) / statistics.fmean(from_layers),
        "late_over_early": statistics.fmean(last[-half:]) / statistics.fmean(last[:half]),
    }
    return Measurement(summary, series=series)


def _by_source(weight: Tensor, inputs: int, growth: int) -> list[float]:
    by_channel = weight.detach().abs().transpose(0, 1).flatten(1).mean(1)
    means = torch.cat([by_channel[:inputs].mean()[None], by_channel[inputs:].view(-1, growth).mean(1)])
    return (means / means.max()).tolist()
