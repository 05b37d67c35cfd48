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


def _first_convolution(net: nn.Module) -> Any:
    return next((layer for layer in net.modules() if isinstance(layer, nn.Conv2d)), None)


def _has_kernels_on_pixels(net: nn.Module) -> bool:
    first = _first_convolution(net)
    return first is not None and first.weight.shape[1] in (1, 3) and first.out_channels > 1


@Needs(
    "a classifier",
    classifier=True,
    training_batch=True,
    images=0,
    labels={
        "": "Standard deviation of the layer's output",
        "median": "Median response of a layer (standard deviation)",
        "mean": "Response of a layer (standard deviation)",
    },
)
def responses(net: nn.Module, images: Tensor, labels: Tensor) -> Measurement:
    """Measure the standard deviation of each 3×3 layer's output, after batch norm and before ReLU (ResNet, Fig. 7).

    A batch norm that has no running statistics yet, as before training, takes those of `images`.
    """
    net = copy.deepcopy(net).eval()
    for norm in net.modules():
        if isinstance(norm, nn.BatchNorm2d) and norm.running_var is not None and (norm.running_var == 1).all():
            norm.train()
    deviations: list[Tensor] = []
    for _, output in _3x3_layers(net):
        output.register_forward_hook(lambda _module, _inputs, y: deviations.append(y.std()))
    with torch.no_grad():
        net(images)
    values = [deviation.item() for deviation in deviations]
    if not values:
        return Measurement()
    return Measurement({"median": statistics.median(values)}, values, samples={"mean": values})


@Needs(
    "a classifier",
    classifier=True,
    training_batch=True,
    gradients=True,
    images=0,
    labels={
        "": "Gradient norm",
        "weakest": "Smallest gradient norm (multiples of the last layer's)",
        "smallest": "Smallest gradient norm",
        "first": "First layer's gradient norm (multiples of the last layer's)",
    },
)
def gradients(net: nn.Module, images: Tensor, labels: Tensor) -> Measurement:
    """Measure the norm of the training loss's gradient for each 3×3 layer's weights.

    `weakest` is the smallest norm divided by the last layer's. It nears zero if gradients vanish on the way down.
    `smallest` is that norm itself, which also shows gradients that are tiny in every layer alike.
    """
    net = copy.deepcopy(net).train()
    _training_loss(net, images, labels).backward()
    found = [conv.weight.grad for conv, _ in _3x3_layers(net)]
    values = [gradient.double().norm().item() for gradient in found if gradient is not None]
    summary = {"smallest": min(values)} if values else {}
    if values and values[-1]:
        summary |= {"weakest": min(values) / values[-1], "first": values[0] / values[-1]}
    return Measurement(summary, values)


def _training_loss(net: nn.Module, images: Tensor, labels: Tensor) -> Tensor:
    """Return the cross-entropy. A tuple's further outputs count only if the net declares an `auxiliary_weight`."""
    outputs = net(images)
    logits, *others = outputs if isinstance(outputs, tuple | list) else [outputs]
    loss = F.cross_entropy(logits, labels)
    if weight := getattr(net, "auxiliary_weight", 0):
        loss = loss + weight * sum(F.cross_entropy(each, labels) for each in others)
    return loss


def _3x3_layers(net: nn.Module) -> list[tuple[nn.Conv2d, nn.Module]]:
    """Pair each 3×3 convolution with the batch norm declared right after it, or else with itself."""
    return [
        (module, following if isinstance(following, nn.BatchNorm2d) else module)
        for module, following in pairwise([*net.modules(), None])
        if isinstance(module, nn.Conv2d) and module.kernel_size == (3, 3)
    ]


@Needs(
    "a classifier with convolutions, the first of which has several kernels and reads the pixels",
    _has_kernels_on_pixels,
    classifier=True,
    images=0,
    labels={"colour_gap": "Difference in colourfulness between the two halves of the kernels"},
)
def kernels(net: nn.Module) -> Measurement:
    """Draw the first convolution's kernels (AlexNet, Fig. 3).

    The first half, which in AlexNet feeds one group of the next layer, stands above the second. A kernel's
    colourfulness is the share of its energy that is not grey, and `colour_gap` is the halves' difference in that.
    """
    weights = _first_convolution(net).weight.detach().float()
    colour = (weights - weights.mean(1, keepdim=True)).square().sum((1, 2, 3)) / weights.square().sum((1, 2, 3))
    first, second = (half.mean().item() for half in colour.chunk(2))
    columns = math.gcd(16, max(1, len(weights) // 2))
    return Measurement({"colour_gap": abs(first - second)}, image=grid(stretched(weights), columns))


@Needs(
    "a DenseNet",
    lambda net: isinstance(net, DenseNet),
    images=0,
    labels={
        "input_over_layers": "Mean weight on a transition's output (multiples of that on the block's layers)",
        "late_over_early": "Classifier's mean weight on late layers (multiples of that on early ones)",
        "input_by_layer": "A layer's weight on the transition's output (multiples of that on its block's layers)",
        "late_by_class": "A class's weight on late layers (multiples of that on early ones)",
    },
)
def reuse(net: Any) -> Measurement:
    """Map how much each layer of a dense block uses each earlier one (DenseNet, Fig. 5).

    A cell is the mean absolute weight from a source to a target, as a share of that target's largest. Source 0 is
    the block's input. The last target is the transition, or the classifier. `input_over_layers` covers the blocks
    after the first, and `late_over_early` compares the two halves of the last block. `input_by_layer` and
    `late_by_class` are the same ratios for each target and for each class.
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
    last = columns[-1][1:]  # the classifier's weights on the last block's layers
    half = math.ceil(len(last) / 2)
    summary = {
        "input_over_layers": _ratio_of_means(from_input, from_layers),
        "late_over_early": _ratio_of_means(last[-half:], last[:half]),
    }
    by_class = (_by_source(weights[None], targets[0].in_channels, net.growth)[1:] for weights in net.fc.weight)
    samples = {
        "input_by_layer": [_ratio_of_means([a], [b]) for a, b in zip(from_input, from_layers, strict=True)],
        "late_by_class": [_ratio_of_means(each[-half:], each[:half]) for each in by_class],
    }
    return Measurement(summary, series=series, samples=samples)


def _ratio_of_means(above: list[float], below: list[float]) -> float:
    return statistics.fmean(above) / statistics.fmean(below) if any(below) else math.nan


def _by_source(weight: Tensor, inputs: int, growth: int) -> list[float]:
    """Return the mean absolute weight on the block's input and on each earlier layer, as shares of the largest."""
    by_channel = weight.detach().abs().transpose(0, 1).flatten(1).mean(1)
    means = torch.cat([by_channel[:inputs].mean()[None], by_channel[inputs:].view(-1, growth).mean(1)])
    return (means / means.max()).tolist()
