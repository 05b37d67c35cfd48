"""What the convolutional nets' papers measure: responses and gradients by layer, kernels, and feature reuse."""

import copy
import math
import statistics
from itertools import pairwise
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.analysis.measurement import Measurement, Needs, grid, stretched
from classics.models.densenet import DenseNet


def _has_convolutions(net: nn.Module) -> bool:
    return any(isinstance(layer, nn.Conv2d) for layer in net.modules())


@Needs(
    "a classifier",
    classifier=True,
    training_batch=True,
    images=0,
    labels={"": "Response (std)", "median": "Median response"},
)
def responses(net: nn.Module, images: Tensor, labels: Tensor) -> Measurement:
    """The standard deviation of each 3×3 layer's output, after batch norm and before ReLU or the sum.

    A batch norm that has no running statistics yet, as before training, takes those of `images`.
    """
    net = copy.deepcopy(net).eval()
    for norm in net.modules():
        if isinstance(norm, nn.BatchNorm2d) and norm.running_var is not None and (norm.running_var == 1).all():
            norm.train()
    deviations: list[Tensor] = []
    for _, output in _layers(net):
        output.register_forward_hook(lambda _module, _inputs, y: deviations.append(y.std()))
    with torch.no_grad():
        net(images)
    values = [deviation.item() for deviation in deviations]
    return Measurement({"median": statistics.median(values)} if values else {}, values)


@Needs(
    "a classifier",
    classifier=True,
    training_batch=True,
    gradients=True,
    images=0,
    labels={
        "": "Gradient norm",
        "weakest": "Weakest gradient over the last layer's",
        "smallest": "Smallest gradient norm",
        "first": "First gradient over the last layer's",
    },
)
def gradients(net: nn.Module, images: Tensor, labels: Tensor) -> Measurement:
    """The norm of the loss's gradient for each 3×3 layer's weights, as a training step sees it.

    `weakest` is the smallest norm over the last layer's. It nears zero if gradients vanish on the way down.
    `smallest` is that norm itself, which also shows gradients that are tiny in every layer alike.
    """
    net = copy.deepcopy(net).train()
    F.cross_entropy(net(images), labels).backward()
    found = [conv.weight.grad for conv, _ in _layers(net)]
    values = [gradient.double().norm().item() for gradient in found if gradient is not None]
    summary = {"smallest": min(values)} if values else {}
    if values and values[-1]:
        summary |= {"weakest": min(values) / values[-1], "first": values[0] / values[-1]}
    return Measurement(summary, values)


def _layers(net: nn.Module) -> list[tuple[nn.Conv2d, nn.Module]]:
    """Each 3×3 convolution, with the batch norm declared right after it, or else with itself."""
    return [
        (module, following if isinstance(following, nn.BatchNorm2d) else module)
        for module, following in pairwise([*net.modules(), None])
        if isinstance(module, nn.Conv2d) and module.kernel_size == (3, 3)
    ]


@Needs(
    "a classifier with convolutions",
    _has_convolutions,
    classifier=True,
    images=0,
    labels={"colour_gap": "Difference in colour between the groups"},
)
def kernels(net: nn.Module) -> Measurement:
    """The first half, which in AlexNet feeds one group of the next layer, stands above the second.

    A kernel's colour is the share of its energy that is not grey. `colour_gap` is the two halves' difference in that.
    """
    weights = next(layer for layer in net.modules() if isinstance(layer, nn.Conv2d)).weight.detach().float()
    colour = (weights - weights.mean(1, keepdim=True)).square().sum((1, 2, 3)) / weights.square().sum((1, 2, 3))
    first, second = (half.mean().item() for half in colour.chunk(2))
    columns = math.gcd(16, max(1, len(weights) // 2))
    return Measurement({"colour_gap": abs(first - second)}, image=grid(stretched(weights), columns))


@Needs(
    "a DenseNet",
    lambda net: isinstance(net, DenseNet),
    images=0,
    labels={
        "input_over_layers": "Weight on the transition, over that on later layers",
        "late_over_early": "The classifier's weight on late layers, over that on early ones",
    },
)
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
