"""FID and the Inception score, by torchmetrics, on the 2015 TensorFlow Inception net and with its resize."""

from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn
from torchmetrics.image.fid import FrechetInceptionDistance, NoTrainInceptionV3
from torchmetrics.image.inception import InceptionScore

from classics.analysis.ddpm.needs import needs_ddpm
from classics.analysis.measurement import Measurement
from classics.data.images import Images, data_folder
from classics.data.io.download import Remote, fetch
from classics.files import write_json
from classics.models.ddpm import DDPM

FEATURES = 2048
PAPER_SAMPLES = 50_000
BATCH = 50
INCEPTION = Remote(
    "weights-inception-2015-12-05-6726825d.pth",
    100_000_000,
    "6726825d0af5f729cebd5821db510b11b1cfad8faad88a03f1befd49fb9129b2",
)
MIRRORS = ("https://github.com/toshas/torch-fidelity/releases/download/v0.2.0",)


def inception_weights(folder: Path, *mirrors: str) -> Path:
    """Download the Inception weights if need be. Only the file with this hash gives numbers that are FID."""
    return fetch(INCEPTION, folder, mirrors)


def _weights_for(data: Images | None = None) -> Path:
    """Return the Inception weights from where `data.root` and `data.mirrors` say, or else from the usual places."""
    folder, mirrors = data.place_of_extra(INCEPTION, MIRRORS) if data else (data_folder(), MIRRORS)
    return inception_weights(folder, *mirrors)


@needs_ddpm(
    images=PAPER_SAMPLES,
    runs_sampler=True,
    prepare=_weights_for,
    labels={
        "fid": "FID",
        "inception_score": "Inception score",
        "fid_not_comparable": "FID, not by the paper's protocol",
    },
)
def quality(
    net: DDPM, sample_batches: Iterable[Tensor], data: Images, folder: Path, count: int, steps: int | None
) -> Measurement:
    """Score samples against the training set (Table 1).

    Under any protocol but the paper's, the names end in `_not_comparable`, so that no claim is matched against them.
    """
    device = next(net.parameters()).device
    extractor = inception(_weights_for(data)).to(device)
    real = torch.from_numpy(data.resident.images)

    def features(pixels: Tensor) -> tuple[Tensor, Tensor]:
        with torch.autocast(device.type, enabled=False):
            return extract(extractor, pixels.to(device))

    found = scores(map(features, sample_batches), (features(pixels)[0] for pixels in real.split(BATCH)))
    as_published = count == PAPER_SAMPLES and steps in (None, net.process.T) and len(real) == len(data.whole.train)
    protocol = {
        "samples": count,
        "steps": len(net.process.stops(steps)) - 1,
        "as_published": as_published,
        "reference": f"{len(real)} training images",
        "inception": INCEPTION.sha256,
        "resize": "TensorFlow 1",
    }
    write_json(folder / "quality.json", protocol)
    suffix = "" if as_published else "_not_comparable"
    return Measurement({name + suffix: value for name, value in found.items()})


def inception(weights: Path) -> NoTrainInceptionV3:
    """Build the Inception net, with TensorFlow's resize in place of torchmetrics' default."""
    return NoTrainInceptionV3("inception-v3-compat", [str(FEATURES), "logits_unbiased"], str(weights), antialias=False)


class _Precomputed(nn.Identity):
    """Pass ready-made features on to torchmetrics, so that both metrics share one pass through the net."""

    def __init__(self, num_features: int) -> None:
        super().__init__()
        self.num_features = num_features


def scores(
    sampled: Iterable[tuple[Tensor, Tensor]], real: Iterable[Tensor], features: int = FEATURES
) -> dict[str, float]:
    """Compute FID and the Inception score from batches of the samples' features and logits, and of real features."""
    fid = FrechetInceptionDistance(_Precomputed(features), sync_on_compute=False)
    score = InceptionScore(nn.Identity(), sync_on_compute=False)
    for pooled, logits in sampled:
        fid.update(pooled.double().cpu(), real=False)
        score.update(logits.float().cpu())
    for pooled in real:
        fid.update(pooled.double().cpu(), real=True)
    mean, std = score.compute()
    return {"fid": fid.compute().item(), "inception_score": mean.item(), "inception_score_std": std.item()}


@torch.no_grad()
def extract(net: NoTrainInceptionV3, pixels: Tensor) -> tuple[Tensor, Tensor]:
    """Return the pooled features and the logits of uint8 images."""
    pooled, logits = net._torch_fidelity_forward(pixels.expand(-1, 3, -1, -1))
    return pooled, logits
