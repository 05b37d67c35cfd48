"""Runs the measurements that `measure=[...]` names, and turns them into a run's records.

Each is a function whose parameters name what it wants: `Measurements._offers` has them all.
"""

import inspect
import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor, nn

from classics.analysis import convnets, few_shot, vit
from classics.analysis.ddpm import codelength, compression, progressive
from classics.analysis.measurement import Measurement
from classics.analysis.vae import latent
from classics.config.schema import Config
from classics.data.images import Images
from classics.data.io.picture import Picture, open_file
from classics.data.split import balanced_order, turns
from classics.data.transforms import crops
from classics.errors import UserError, unknown
from classics.fastpath.folded_batch_norm import frozen
from classics.files import replacing
from classics.machine import hardware
from classics.models.ddpm import DDPM
from classics.models.densenet import DenseNet
from classics.models.vit import ViT
from classics.training import fid
from classics.training.evaluate import testing

SHOTS = 5
NETS: dict[str, Callable[[nn.Module], bool]] = {
    "a classifier": lambda net: not (hasattr(net, "decode") or isinstance(net, DDPM)),
    "a VAE": lambda net: hasattr(net, "decode"),
    "a DenseNet": lambda net: isinstance(net, DenseNet),
    "a ViT": lambda net: isinstance(net, ViT),
    "a DDPM": lambda net: isinstance(net, DDPM),
}


@dataclass(frozen=True)
class Kind:
    function: Callable[..., Measurement]
    net: str  # a key of NETS
    images: int = 0  # how many it takes or draws, unless eval.images says otherwise
    passes: float = 1  # through the net for each image, or with `samples` for each step of each
    samples: bool = False


# These two take one batch of unaltered training images, both before and after training.
BY_LAYER = {
    "responses": Kind(convnets.responses, "a classifier"),
    "gradients": Kind(convnets.gradients, "a classifier"),
}
KINDS = BY_LAYER | {
    kind.function.__name__: kind
    for kind in (
        Kind(convnets.kernels, "a classifier"),
        Kind(few_shot.few_shot, "a classifier", 1_000_000),
        Kind(convnets.reuse, "a DenseNet"),
        Kind(vit.patch_filters, "a ViT"),
        Kind(vit.positions, "a ViT"),
        Kind(vit.attention_distance, "a ViT", 128),
        Kind(vit.rollout, "a ViT"),
        *(Kind(each, "a VAE", 1000) for each in (latent.manifold, latent.samples, latent.reconstructions)),
        *(Kind(each, "a VAE", 1000) for each in (latent.codes, latent.gradient_variance)),
        Kind(codelength.rate_distortion, "a DDPM", 1_000_000, 18),
        Kind(compression.codec, "a DDPM", 32, 80),
        Kind(progressive.coarse_to_fine, "a DDPM", 6, 1, samples=True),
        Kind(progressive.shared_latents, "a DDPM", 6, 8.3, samples=True),
        Kind(progressive.interpolation, "a DDPM", 6, 6.6, samples=True),
        Kind(progressive.generated, "a DDPM", 100, 1, samples=True),
        Kind(fid.quality, "a DDPM", fid.PAPER_SAMPLES, 1, samples=True),
    )
}


def check(config: Config, net: nn.Module, data: Images) -> None:
    for name in config.measure:
        if name not in KINDS:
            raise unknown("measure", name, KINDS)
        if not NETS[KINDS[name].net](net):
            raise UserError(f"measure=[{name}] is for {KINDS[name].net}.")
        if name in (*BY_LAYER, "few_shot", "generated", "quality") and not data.sizes[0]:
            raise UserError(f"measure=[{name}] needs training images. With no val folder, set data.holdout=0.2.")
    if isinstance(net, DDPM):
        net.process.stops(config.eval.steps)
    if config.eval.photo:
        open_file(Path(config.eval.photo).expanduser()).check()
    if "quality" in config.measure:
        fid.inception_weights()  # now, and not after days of training


def count(config: Config, name: str) -> int:
    return config.eval.images or KINDS[name].images


def passes(config: Config, data: Images) -> float:
    """Forward passes, for the estimate of a run's time."""
    steps = config.eval.steps or config.model.get("timesteps", 1000)
    return sum(
        KINDS[name].passes
        * (count(config, name) * steps if KINDS[name].samples else min(count(config, name), data.sizes[1]))
        for name in config.measure
    )


@dataclass
class Measurements:
    config: Config
    net: nn.Module
    data: Images
    folder: Path

    def __post_init__(self) -> None:
        self.taken: dict[str, Measurement] = {}

    def by_layer(self, device: torch.device, prefix: str = "") -> None:
        for name in (name for name in self.config.measure if name in BY_LAYER):
            size = self.config.device_batch if self.data.streams else self.data.batch_size
            batch = next(self.data.unaltered_batches(self.data.train[:size], device, size))
            self.taken[prefix + name] = BY_LAYER[name].function(self.net, *batch)

    def on_every_rank(self) -> None:
        if "quality" in self.config.measure:
            fid.draw(self._net(), self.config, count(self.config, "quality"), self.folder)

    def after_training(self, device: torch.device) -> None:
        precision = hardware.precision(self.config.eval.precision, device.type)
        for name in (name for name in self.config.measure if name not in BY_LAYER):
            function, offers = KINDS[name].function, self._offers(count(self.config, name), device)
            wanted = {key: offers[key]() for key in inspect.signature(function).parameters if key in offers}
            with testing(self.net, device, precision), torch.set_grad_enabled(name == "gradient_variance"):
                self.taken[name] = function(**wanted)

    def _offers(self, count: int, device: torch.device) -> dict[str, Callable[[], object]]:
        data, settings = self.data, self.config.eval

        def batches(split: Any) -> Iterator[tuple[Tensor, Tensor]]:
            return data.unaltered_batches(split, device, settings.batch_size)

        def shots() -> Any:
            order = balanced_order(data.train.labels, self.config.seed)
            return data.train[order[turns(data.train.labels[order]) < (settings.shots or SHOTS)]]

        return {
            "net": self._net,
            "config": lambda: self.config,
            "data": lambda: data,
            "folder": lambda: self.folder,
            "count": lambda: count,
            "steps": lambda: settings.steps,
            "images": lambda: next(data.unaltered_batches(data.test[:count], device, count))[0],
            "labels": lambda: torch.from_numpy(data.test.labels[:count]).to(device).long(),
            "batches": lambda: batches(data.test[:count]),
            "train_batches": lambda: batches(data.train),
            "shot_batches": lambda: batches(shots()),
            "photos": lambda: self._photos(device),
        }

    def _net(self) -> nn.Module:
        """The measurements of the other nets look at their layers."""
        return frozen(self.net, self.config.model) if isinstance(self.net, DDPM) else self.net

    def _photos(self, device: torch.device) -> tuple[Tensor, Tensor]:
        """The user's, or the two that come with scikit-learn."""
        if self.config.eval.photo:
            pictures = [open_file(Path(self.config.eval.photo).expanduser())]
        else:
            from sklearn.datasets import load_sample_images

            pictures = [Picture(Image.fromarray(each)) for each in load_sample_images().images]
        channels, side, _ = self.data.image_shape
        pixels = torch.stack([crops.thumbnail(each, side)[:channels] for each in pictures]).to(device)
        return self.data.normalisation.to(device)(pixels), pixels / 255

    def metrics(self) -> dict[str, float]:
        means = {key: statistics.fmean(values) for key, values in self._gathered("samples").items()}
        return {key: value for key, value in (self._gathered("summary") | means).items() if math.isfinite(value)}

    def save(self) -> dict[str, Any]:
        """Write the images, and return the rest as fields of result.json."""
        images = {name: each.image for name, each in self.taken.items() if each.image is not None}
        for name, image in images.items():
            with replacing(self.folder / f"{name}.png") as file:
                Image.fromarray(image).save(file, "png", optimize=True)
        points = {name: each.points for name, each in self.taken.items() if each.points} | self._gathered("series")
        return {
            "by_layer": {name: _rounded(each.by_layer) for name, each in self.taken.items() if each.by_layer},
            "points": {name: list(map(_rounded, each)) for name, each in points.items()},
            "samples": {name: _rounded(each) for name, each in self._gathered("samples").items()},
            "images": list(images),
        }

    def _gathered(self, field: str) -> dict[str, Any]:
        return {
            f"{name}/{key}": value for name, each in self.taken.items() for key, value in getattr(each, field).items()
        }


def _rounded(values: Sequence[float]) -> list[float | None]:
    return [float(f"{value:.5g}") if math.isfinite(value) else None for value in values]
