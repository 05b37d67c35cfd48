"""The ViT paper's linear few-shot score (section 4.1): ridge regression from frozen features to ±1 targets."""

from collections.abc import Iterable, Iterator

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.analysis.measurement import Measurement, Needs
from classics.errors import UserError
from classics.models.heads import linear_layers

Batches = Iterable[tuple[Tensor, Tensor]]
RIDGE = 1.0  # times the number of features, which are standardised. The paper gives no value


@Needs(
    "a classifier with a linear layer",
    lambda net: bool(linear_layers(net)),
    classifier=True,
    images=1_000_000,
    labels={"error": "Few-shot error (%)"},
)
@torch.no_grad()
def few_shot(net: nn.Module, shot_batches: Batches, batches: Batches) -> Measurement:
    """Fit a linear classifier on the features of a few images of each class, and measure its test error."""
    x, labels = map(torch.cat, zip(*_features(net, shot_batches), strict=True))
    mean, std = x.mean(0), x.std(0, correction=0) + 1e-5
    x, y = (x - mean) / std, 2.0 * F.one_hot(labels).double() - 1
    penalty = RIDGE * x.shape[1] * torch.eye(x.shape[1], device=x.device)
    weights = torch.linalg.solve(x.T @ x + penalty, x.T @ y)
    wrong = [
        ((features - mean) / std @ weights + y.mean(0)).argmax(1) != truth
        for features, truth in _features(net, batches)
    ]
    return Measurement(samples={"error": (100 * torch.cat(wrong)).tolist()})


def _features(net: nn.Module, batches: Batches) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield the input of the net's last linear layer, with the labels, batch by batch."""
    seen: list[Tensor] = []
    name, head = linear_layers(net)[-1]
    with head.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
        for images, labels in batches:
            net(images)
            if not seen or len(seen[-1]) != len(images):
                raise UserError(f"measure=[few_shot] needs the last linear layer, {name}, to run once for each image.")
            yield seen.pop().flatten(1).double(), labels
