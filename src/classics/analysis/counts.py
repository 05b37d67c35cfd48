"""Count a net's parameters, and its multiply-adds for one image, as the papers do.

Convolutions and linear layers are counted from their shapes. A layer that multiplies elsewhere, as attention does,
declares that in a method `extra_multiply_adds`, which takes the arguments of its `forward`.
"""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn


@dataclass
class Counts:
    multiply_adds: int = 0
    layers: int = 0
    activations: int = 0  # the outputs of the weight layers


def parameters(net: nn.Module) -> int:
    """Count the trainable parameters."""
    return sum(parameter.numel() for parameter in net.parameters() if parameter.requires_grad)


def of_pass(net: nn.Module, forward: Callable[[], object], images: int = 1) -> Counts:
    """Count the work for one image, while `forward` sends that many `images` through the net."""
    counts = Counts()

    def add_weight_layer(layer: Any, _inputs: object, output: Tensor) -> None:
        counts.multiply_adds += output.numel() * layer.weight[0].numel() // images
        counts.layers += 1
        counts.activations += output.numel() // images

    def add_declared(layer: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        counts.multiply_adds += layer.extra_multiply_adds(*args, **kwargs) // images

    with ExitStack() as hooks, torch.no_grad():
        hooks.callback(net.train, net.training)
        for module in net.eval().modules():
            if isinstance(module, nn.Conv2d | nn.Linear):
                hooks.enter_context(module.register_forward_hook(add_weight_layer))
            if hasattr(module, "extra_multiply_adds"):
                hooks.enter_context(module.register_forward_pre_hook(add_declared, with_kwargs=True))
        forward()
    return counts
