"""Finds the measurements that `measure=[...]` names, gives them their inputs, and records what they find."""

import inspect
import math
import pkgutil
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
from PIL import Image
from torch import Tensor, nn

from classics import analysis
from classics.analysis.measurement import Measurement, Needs
from classics.config.schema import Config
from classics.config.user_code import locate
from classics.data.foreign import ForeignData
from classics.data.images import Images
from classics.data.io.picture import Picture, open_file
from classics.data.io.threads import chunks
from classics.data.split import balanced_order, turns
from classics.data.transforms import crops
from classics.errors import UserError, unknown
from classics.files import replacing
from classics.inference import sample_files
from classics.machine import hardware
from classics.training.evaluate import ranks, testing
from classics.weights import nets

SHOTS = 5
SAMPLES_AT_ONCE = 50
BEFORE_TRAINING = "initial_"  # starts the names of what is measured then
# The inputs that a measurement can ask for, each with the config key that shapes it.
INPUTS = {
    **dict.fromkeys(("net", "data", "folder", "train_batches")),
    **dict.fromkeys(("images", "labels", "batches", "count", "sample_batches"), "eval.images"),
    "steps": "eval.steps",
    "shot_batches": "eval.shots",
    "photos": "eval.photo",
}
FROM_TRAINING_SET = {"train_batches", "shot_batches", "sample_batches"}


@cache
def shipped() -> dict[str, Callable[..., Any]]:
    """Return every function under `classics.analysis` that has declared its needs, by name."""
    modules = (import_module(each.name) for each in pkgutil.walk_packages(analysis.__path__, "classics.analysis."))
    return {name: item for module in modules for name, item in vars(module).items() if hasattr(item, "needs")}


@dataclass(frozen=True)
class Requested:
    """One entry of `measure`: a shipped measurement's name, or `module.function` for one of the user's."""

    function: Callable[..., Any]
    name: str
    needs: Needs
    inputs: list[str]
    count: int

    @classmethod
    def of(cls, entry: str, config: Config) -> "Requested":
        if "." not in entry and entry not in shipped():
            raise unknown("measure", entry, shipped())
        function = shipped().get(entry) or locate(entry, "measure")
        parameters = inspect.signature(function).parameters
        for name, parameter in parameters.items():
            if name not in INPUTS and parameter.default is parameter.empty:
                raise UserError(f"measure=[{entry}] has the parameter '{name}'. It can ask for: {', '.join(INPUTS)}.")
        needs, inputs = getattr(function, "needs", Needs()), [name for name in parameters if name in INPUTS]
        return cls(function, entry.rpartition(".")[2], needs, inputs, config.eval.images or needs.images)

    @property
    def keys(self) -> set[str]:
        """The config keys that it reads."""
        return set() if self.needs.training_batch else {key for name in self.inputs if (key := INPUTS[name])}


def requested(config: Config) -> list[Requested]:
    found = [Requested.of(entry, config) for entry in dict.fromkeys(config.measure)]
    names = [each.name for each in found]
    if twice := [name for name in names if names.count(name) > 1]:
        raise UserError(f"Two entries of measure= are named '{twice[0]}'. Rename your function.")
    return found


def check(config: Config, net: Any, data: Images, classifies: bool) -> None:
    """Refuse, before any training, what could not be measured after it."""
    for each in requested(config):
        if not each.needs.suits(net) or (each.needs.classifier and not classifies):
            raise UserError(f"measure=[{each.name}] is for {each.needs.net}.")
        if (each.needs.training_batch or FROM_TRAINING_SET & {*each.inputs}) and not data.sizes[0]:
            raise UserError(f"measure=[{each.name}] needs training images. With no val folder, set data.holdout=0.2.")
        if isinstance(data, ForeignData) and {"shot_batches", "sample_batches", "photos"} & {*each.inputs}:
            raise UserError(f"measure=[{each.name}] needs one of our data sets.")
        if each.needs.runs_sampler:
            net.process.stops(config.eval.steps)
        if prepare := each.needs.prepare:
            prepare(**({"data": data} if "data" in inspect.signature(prepare).parameters else {}))
    if config.eval.photo:
        open_file(Path(config.eval.photo).expanduser()).check()


def passes(config: Config, data: Images) -> float:
    """Count the measurements' forward passes, for the estimate of a run's time."""
    steps = config.eval.steps or config.model.get("timesteps", 1000)
    return sum(
        each.needs.passes * (each.count * steps if each.needs.runs_sampler else min(each.count, data.sizes[1]))
        for each in requested(config)
    )


@dataclass
class Measurements:
    config: Config
    net: nn.Module
    data: Images
    folder: Path
    taken: dict[str, Measurement] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)

    def before_training(self, device: torch.device) -> None:
        for each in requested(self.config):
            if each.needs.training_batch:
                self._take(each, device, BEFORE_TRAINING)

    def sample_on_every_rank(self, device: torch.device) -> None:
        """Save this rank's share of the samples that a measurement wants. Those from an interrupted run are kept."""
        self.net.to(device)
        for each in (each for each in requested(self.config) if "sample_batches" in each.inputs):
            precision = hardware.precision(self.config.eval.precision, device.type)
            settings = sample_files.Settings(each.count, self.config.seed, self.config.eval.steps, "ddpm", precision)
            sample_files.write(self._net(each), self.data.image_shape, settings, self.folder / "samples", *ranks())
            if dist.is_initialized():
                dist.barrier()

    def after_training(self, device: torch.device) -> None:
        self.net.to(device)
        for each in requested(self.config):
            if self.config.steps or BEFORE_TRAINING + each.name not in self.taken:
                self._take(each, device)

    def _take(self, each: Requested, device: torch.device, prefix: str = "") -> None:
        inputs = self._inputs(each, device)
        arguments = {name: inputs[name]() for name in each.inputs}
        precision = "fp32" if each.needs.training_batch else hardware.precision(self.config.eval.precision, device.type)
        with testing(self.net, device, precision), torch.set_grad_enabled(each.needs.gradients):
            self.taken[prefix + each.name] = _as_measurement(each.function(**arguments), each.name)
        for key, label in each.needs.labels.items():
            when = " at the start" if prefix and key else ""
            self.labels[f"{prefix}{each.name}/{key}".removesuffix("/")] = label + when

    def _inputs(self, each: Requested, device: torch.device) -> dict[str, Callable[[], object]]:
        data, settings, count = self.data, self.config.eval, each.count

        def batches(split: Any) -> Iterator[tuple[Tensor, Tensor]]:
            return data.unaltered_batches(split, device, settings.batch_size)

        @cache
        def one_batch() -> tuple[Tensor, Tensor]:
            if not each.needs.training_batch:
                return next(data.unaltered_batches(data.test[:count], device, count))
            size = self.config.device_batch if data.streams else self.config.batch_size
            return next(data.unaltered_batches(data.train[:size], device, size))

        def shots() -> Any:
            order = balanced_order(data.train.labels, self.config.seed)
            return data.train[order[turns(data.train.labels[order]) < (settings.shots or SHOTS)]]

        def samples() -> Iterator[Tensor]:
            return (sample_files.read(self.folder / "samples", indices) for indices in chunks(count, SAMPLES_AT_ONCE))

        return {
            "net": lambda: self._net(each),
            "data": lambda: data,
            "folder": lambda: self.folder,
            "count": lambda: count,
            "steps": lambda: settings.steps,
            "images": lambda: one_batch()[0],
            "labels": lambda: one_batch()[1],
            "batches": lambda: batches(data.test[:count]),
            "train_batches": lambda: batches(data.train),
            "shot_batches": lambda: batches(shots()),
            "sample_batches": samples,
            "photos": lambda: self._photos(device),
        }

    def _net(self, each: Requested) -> nn.Module:
        return nets.for_inference(self.net, self.config.model) if each.needs.outputs_only else self.net

    def _photos(self, device: torch.device) -> tuple[Tensor, Tensor]:
        """Return `eval.photo`, or else scikit-learn's two photos: normalised, and again from 0 to 1."""
        if self.config.eval.photo:
            pictures = [open_file(Path(self.config.eval.photo).expanduser())]
        else:
            from sklearn.datasets import load_sample_images

            pictures = [Picture(Image.fromarray(each)) for each in load_sample_images().images]
        channels, side, _ = self.data.image_shape
        pixels = torch.stack([crops.thumbnail(each, side)[:channels] for each in pictures]).to(device)
        return self.data.normalisation.to(device)(pixels), pixels / 255

    def gives(self, metric: str) -> bool:
        return metric.partition("/")[0].removeprefix(BEFORE_TRAINING) in [each.name for each in requested(self.config)]

    def metrics(self) -> dict[str, float]:
        means = {key: statistics.fmean(values) for key, values in self._gathered("samples").items()}
        return {key: float(value) for key, value in (self._gathered("summary") | means).items() if math.isfinite(value)}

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
            "labels": self.labels,
        }

    def _gathered(self, field: str) -> dict[str, Any]:
        return {
            f"{name}/{key}": value for name, each in self.taken.items() for key, value in getattr(each, field).items()
        }


def _as_measurement(found: Any, name: str) -> Measurement:
    """Return what a function found as a Measurement. A user's may give a number, or several by name."""
    if isinstance(found, Measurement):
        return found
    try:
        numbers = found if isinstance(found, Mapping) else {"value": found}
        return Measurement({str(key): float(value) for key, value in numbers.items()})
    except (TypeError, ValueError, RuntimeError) as error:
        raise UserError(f"measure=[{name}] should return a number, a dict of numbers or a Measurement.") from error


def _rounded(values: Sequence[float]) -> list[float | None]:
    return [float(f"{value:.5g}") if math.isfinite(value) else None for value in values]
