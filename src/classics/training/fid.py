"""`measure=[quality]`: draws a DDPM's samples into its run folder, and scores them against the training set."""

from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist

from classics.analysis.measurement import Measurement
from classics.config.schema import Config
from classics.data.images import Images, data_folder
from classics.data.io.download import Remote, fetch
from classics.data.io.threads import chunks
from classics.files import write_json
from classics.inference import sample_files
from classics.machine import hardware
from classics.training.evaluate import ranks

PAPER_SAMPLES = 50_000
BATCH = 50
INCEPTION = Remote(
    "weights-inception-2015-12-05-6726825d.pth",
    100_000_000,
    "6726825d0af5f729cebd5821db510b11b1cfad8faad88a03f1befd49fb9129b2",
)
MIRRORS = ("https://github.com/toshas/torch-fidelity/releases/download/v0.2.0",)


def inception_weights() -> Path:
    """Only the file with this hash will do: other features give numbers that are not FID."""
    return fetch(INCEPTION, data_folder(), MIRRORS)


def draw(net: Any, config: Config, count: int, folder: Path) -> None:
    """Each rank draws its share. Samples that are there from an interrupted run are kept."""
    device = next(net.parameters()).device
    order = sample_files.Order(
        count, config.seed, config.eval.steps, "ddpm", hardware.precision(config.eval.precision, device.type)
    )
    sample_files.draw(net, net.image_shape, order, folder / "samples", *ranks())
    if dist.is_initialized():
        dist.barrier()


def quality(net: Any, config: Config, data: Images, folder: Path, count: int) -> Measurement:
    """The scores keep their plain names only under the paper's protocol, so that no others meet its numbers."""
    from classics.analysis.ddpm import quality

    device = next(net.parameters()).device
    inception = quality.inception(inception_weights()).to(device)
    real = torch.from_numpy(data.resident.images)

    def features(pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        with torch.autocast(device.type, enabled=False):
            return quality.extract(inception, pixels.to(device))

    ours = (features(sample_files.read(folder / "samples", indices)) for indices in chunks(count, BATCH))
    scores = quality.scores(ours, (features(pixels)[0] for pixels in real.split(BATCH)))
    whole_chain = config.eval.steps in (None, net.process.T)
    as_published = count == PAPER_SAMPLES and whole_chain and len(real) == len(data.whole.train)
    protocol: dict[str, object] = {
        "samples": count,
        "steps": len(net.process.stops(config.eval.steps)) - 1,
        "as_published": as_published,
    }
    protocol |= {"reference": f"{len(real)} training images", "inception": INCEPTION.sha256, "resize": "TensorFlow 1"}
    write_json(folder / "quality.json", protocol)
    suffix = "" if as_published else "_not_comparable"
    return Measurement({name + suffix: value for name, value in scores.items()})
