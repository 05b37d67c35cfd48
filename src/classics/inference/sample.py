"""`classics sample`: samples images on one or more devices, and saves them as PNG files and a grid."""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import torch
import torch.multiprocessing as processes
from PIL import Image
from pydantic import Field, PositiveInt

from classics.analysis.measurement import grid
from classics.config import source
from classics.config.schema import Seed
from classics.errors import UserError
from classics.files import locked, replacing, write_json
from classics.inference import sample_files
from classics.inference.loading import MixedHardware, Use, ready
from classics.machine import system
from classics.models.ddpm import DDPM, Sampler
from classics.run_identity import digest

MOST_IN_GRID = 400
MOST_PIXELS_IN_GRID = 4096**2


class SamplingHardware(MixedHardware):
    devices: PositiveInt


class Sampling(Use):
    n: Annotated[int, Field(ge=1, le=1_000_000)]
    seed: Seed
    steps: PositiveInt | None
    sampler: Sampler
    out: str
    machine: SamplingHardware


class SamplingJob:
    def __init__(self, config: Sampling) -> None:
        sources = config.sources()
        self.config, self.trained = config, sources[0]
        config.machine.device(config.machine.devices - 1)
        self.net = ready(sources, config)
        is_ddpm = isinstance(self.net, DDPM)
        if not (is_ddpm or hasattr(self.net, "decode")):
            raise UserError(f"{self.trained.name} holds a classifier, which cannot draw images.")
        if not is_ddpm and (config.steps or config.sampler != "ddpm"):
            raise UserError("steps= and sampler= are for a DDPM. A VAE draws an image in one pass.")
        if not is_ddpm and config.machine.precision not in ("auto", "fp32"):
            raise UserError("machine.precision is for a DDPM. A VAE is sampled in fp32.")
        steps = len(self.net.process.stops(config.steps)) - 1 if is_ddpm else None
        precision = config.machine.arithmetic if is_ddpm else "fp32"
        self.settings = sample_files.Settings(config.n, config.seed, steps, config.sampler, precision)
        self.as_published = not is_ddpm or (config.sampler, steps) == ("ddpm", self.net.process.T)
        self.about: dict[str, Any] = vars(self.settings) | {"weights": self.trained.digest, "model": config.model}
        self.about |= {"device": config.machine.device().type, "as_published": self.as_published}
        code = source.meaning_of_modules([sample_files.__name__, type(self.net).__module__])
        self.about |= {"description": self.trained.description_digest, "code": code}
        self.folder = Path(config.out).expanduser().resolve() / f"sample-seed{config.seed}-{digest(self.about)}"

    def done(self) -> int:
        return sum(1 for _ in self.folder.glob("[0-9]*.png"))

    def run(self, advance: Callable[[float], object]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.folder / ".lock"):
            write_json(self.folder / "sampling.json", self.about)
            if self.config.machine.devices == 1:
                self._sample(0, advance)
            else:
                self._share(advance)
            self._write_grid()

    def _sample(self, rank: int, advance: Callable[[float], object]) -> None:
        machine = self.config.machine
        net = self.net.to(machine.device(rank))
        sample_files.write(net, self.trained.image_shape, self.settings, self.folder, rank, machine.devices, advance)

    def _share(self, advance: Callable[[float], object]) -> None:
        """Sample in one process for each device. torch ends those when this one dies."""
        world = self.config.machine.devices
        progress, seen = torch.zeros(world, dtype=torch.float64).share_memory_(), 0.0
        running = processes.spawn(_sample_share, (self.config.model_dump(), progress), world, join=False, daemon=True)
        try:
            while not running.join(timeout=0.5):
                advance(-seen + (seen := progress.sum().item()))
        except (processes.ProcessRaisedException, processes.ProcessExitedException) as error:
            raise UserError(f"A device failed, and the same command goes on: {str(error).splitlines()[-1]}") from error

    def _write_grid(self) -> None:
        count = min(self.config.n, MOST_IN_GRID, MOST_PIXELS_IN_GRID // math.prod(self.trained.image_shape[1:]))
        images = sample_files.read(self.folder, range(count))
        with replacing(self.folder / "grid.png") as file:
            Image.fromarray(grid(images / 255, math.ceil(count**0.5))).save(file, "png")


def _sample_share(rank: int, config: dict[str, Any], progress: torch.Tensor) -> None:
    torch.set_num_threads(max(1, system.cores() // len(progress)))
    try:
        SamplingJob(Sampling.model_validate(config))._sample(rank, progress[rank].add_)
    except KeyboardInterrupt:
        os._exit(130)
