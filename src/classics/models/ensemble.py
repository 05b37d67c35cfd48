"""Average the predictions of several nets, or of one net on several crops of an image."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn


def log_mean_probability(logits: Tensor) -> Tensor:
    """Average the softmax outputs over the first dimension, as all the papers do, and return the logarithm."""
    return logits.float().log_softmax(-1).logsumexp(0).log_softmax(-1)


def over_views(net: Callable[[Tensor], Tensor], groups: Sequence[Tensor]) -> Tensor:
    """Return each image's log-probabilities, averaged over its crops. Each group is (crops, images, C, H, W)."""
    by_group = [log_mean_probability(net(views.flatten(0, 1)).unflatten(0, views.shape[:2])) for views in groups]
    return log_mean_probability(torch.stack(by_group))


class Rescale(nn.Module):
    """Convert images from one net's normalisation to another's."""

    scale: Tensor
    shift: Tensor

    def __init__(self, scale: Tensor, shift: Tensor) -> None:
        super().__init__()
        self.register_buffer("scale", scale)
        self.register_buffer("shift", shift)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.scale + self.shift


class Ensemble(nn.Module):
    """Several classifiers as one, which returns the logarithm of their mean probabilities."""

    def __init__(self, nets: Sequence[nn.Module]) -> None:
        super().__init__()
        self.nets = nn.ModuleList(nets)

    def forward(self, x: Tensor) -> Tensor:
        return log_mean_probability(torch.stack([net(x) for net in self.nets]))
