"""A net's size as the papers count it: multiply-adds are those of weight layers and attention, for one image."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from classics.models import unet, vit


@dataclass
class Counts:
    multiply_adds: int = 0
    layers: int = 0
    activations: int = 0  # the outputs of the weight layers


def parameters(net: nn.Module) -> int:
    return sum(parameter.numel() for parameter in net.parameters() if parameter.requires_grad)


def of_pass(net: nn.Module, forward: Callable[[], object], images: int = 1) -> Counts:
    """`forward` sends that many `images` through the net."""
    counts = Counts()

    def add(module: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        if isinstance(module, nn.Conv2d | nn.Linear):
            counts.multiply_adds += output.numel() * module.weight[0].numel() // images
            counts.layers += 1
            counts.activations += output.numel() // images
        else:  # q against k, then the weights against v
            tokens = output.shape[1] if isinstance(module, vit.Attention) else output[0, 0].numel()
            counts.multiply_adds += 2 * tokens * output.numel() // images

    with ExitStack() as hooks, torch.no_grad():
        hooks.callback(net.train, net.training)
        for module in net.eval().modules():
            if isinstance(module, nn.Conv2d | nn.Linear | vit.Attention | unet.Attention):
                hooks.enter_context(module.register_forward_hook(add))
            elif isinstance(module, vit.Layer):
                hooks.enter_context(module.register_forward_pre_hook(lambda _, inputs: inputs[:1]))  # every token
        forward()
    return counts
