"""FID and the Inception score, by torchmetrics, on the 2015 TensorFlow Inception net and with its resize."""

from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn
from torchmetrics.image.fid import FrechetInceptionDistance, NoTrainInceptionV3
from torchmetrics.image.inception import InceptionScore

FEATURES = 2048


def inception(weights: Path) -> NoTrainInceptionV3:
    """uint8 images to their pooled features and logits. torchmetrics would by default resize in another way."""
    return NoTrainInceptionV3("inception-v3-compat", [str(FEATURES), "logits_unbiased"], str(weights), antialias=False)


class _AsGiven(nn.Identity):
    """Both metrics then share one pass through the net."""

    def __init__(self, num_features: int) -> None:
        super().__init__()
        self.num_features = num_features


def scores(
    drawn: Iterable[tuple[Tensor, Tensor]], real: Iterable[Tensor], features: int = FEATURES
) -> dict[str, float]:
    """From batches of the samples' features and logits, and of the real images' features."""
    fid = FrechetInceptionDistance(_AsGiven(features), sync_on_compute=False)
    score = InceptionScore(nn.Identity(), sync_on_compute=False)
    for pooled, logits in drawn:
        fid.update(pooled.double().cpu(), real=False)
        score.update(logits.float().cpu())
    for pooled in real:
        fid.update(pooled.double().cpu(), real=True)
    mean, std = score.compute()
    return {"fid": fid.compute().item(), "inception_score": mean.item(), "inception_score_std": std.item()}


@torch.no_grad()
def extract(net: NoTrainInceptionV3, pixels: Tensor) -> tuple[Tensor, Tensor]:
    pooled, logits = net._torch_fidelity_forward(pixels.expand(-1, 3, -1, -1))
    return pooled, logits
