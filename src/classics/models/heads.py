"""Find the layers of any classifier, a user's included, without knowing its class."""

from typing import Any

from torch import nn


def linear_layers(net: nn.Module) -> list[tuple[str, nn.Linear]]:
    """Return the net's linear layers with their names, in the order declared. The last one counts as its head."""
    return [(name, layer) for name, layer in net.named_modules() if isinstance(layer, nn.Linear)]


def weight_layers(net: nn.Module) -> list[Any]:
    """Return the net's convolutions and linear layers, in the order declared."""
    return [layer for layer in net.modules() if isinstance(layer, nn.Conv2d | nn.Linear)]
