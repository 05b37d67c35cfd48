"""Finding the head of any classifier, a user's too."""

from torch import nn


def linear_layers(net: nn.Module) -> list[tuple[str, nn.Linear]]:
    """With their names, as declared. The last one counts as the head."""
    return [(name, layer) for name, layer in net.named_modules() if isinstance(layer, nn.Linear)]
