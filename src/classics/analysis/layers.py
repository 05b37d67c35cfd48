"""ResNet's measurements by layer: response strength (Fig. 7) and gradient norm (section 4.1)."""

import copy
import statistics
from itertools import pairwise

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.analysis.measurement import Measurement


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
