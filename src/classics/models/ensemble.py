"""Several opinions as one: those of several nets, or of one net on several views."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn


def log_mean_probability(logits: Tensor) -> Tensor:
    """The logarithm of the softmax outputs' mean over the first dimension: how all the papers combine opinions."""
    return logits.float().log_softmax(-1).logsumexp(0).log_softmax(-1)


def over_views(net: Callable[[Tensor], Tensor], groups: Sequence[Tensor]) -> Tensor:
    """Log-probabilities for each image, from groups of its views of shape (views, images, C, H, W)."""
    opinions = [log_mean_probability(net(views.flatten(0, 1)).unflatten(0, views.shape[:2])) for views in groups]
    return log_mean_probability(torch.stack(opinions))


class Rescale(nn.Module):
    """Turns images that were normalised for one net into those that another expects."""

    scale: Tensor
    shift: Tensor

    def __init__(self, scale: Tensor, shift: Tensor) -> None:
        super().__init__()
        self.register_buffer("scale", scale)
        self.register_buffer("shift", shift)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.scale + self.shift


class Ensemble(nn.Module):
    def __init__(self, nets: Sequence[nn.Module]) -> None:
        super().__init__()
        self.nets = nn.ModuleList(nets)

    def forward(self, x: Tensor) -> Tensor:
        return log_mean_probability(torch.stack([net(x) for net in self.nets]))
