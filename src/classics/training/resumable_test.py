"""Lets a long final test go on where it was interrupted. A DDPM's exact bound takes hours."""

import io
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from lightning import Callback, LightningDataModule, LightningModule, Trainer
from torch import Tensor

from classics.data.images import Images
from classics.data.loaders import EvaluationLoader
from classics.files import replacing
from classics.machine import hardware
from classics.tasks.scores import Scores

FILES = ".test-progress-*"


def forget(folder: Path) -> None:
    for path in folder.glob(FILES):
        path.unlink(missing_ok=True)


class SavedScores(Callback):
    """Saves each rank's scores so far and its random state, at most every `seconds`, and restores them."""

    def __init__(self, folder: Path, seconds: float) -> None:
        self.folder, self.seconds = folder, seconds
        self.scores: list[tuple[int, dict[str, Tensor]]] = []  # for each batch, its loader and its scores by example
        self._random: list[Tensor] = []
        self._saved_at = time.monotonic()

    def batches_done(self, loader: int) -> int:
        return sum(index == loader for index, _ in self.scores)

    def load(self, trainer: Trainer) -> None:
        """Take up the saved progress, if it is that of the same weights, tested in the same way."""
        self.scores, self._random = [], []
        with suppress(Exception):  # a damaged file costs only the work that it held
            saved = torch.load(self._path(trainer), map_location="cpu", weights_only=True)
            if saved["of"] == _identity(trainer):
                self.scores, self._random = saved["scores"], saved["random"]

    def on_test_epoch_start(self, trainer: Trainer, module: LightningModule) -> None:
        for index, scores in self.scores:
            module.on_test_batch_end({name: each.to(module.device) for name, each in scores.items()}, None, 0, index)
        for generator, state in zip(hardware.generators(module.device), self._random, strict=False):
            generator.set_state(state)
        self._saved_at = time.monotonic()

    def on_test_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int, dataloader_idx: int = 0
    ) -> None:
        self.scores.append((dataloader_idx, dict(outputs or {})))
        if time.monotonic() - self._saved_at >= self.seconds:
            random = [each.get_state() for each in hardware.generators(module.device)]
            torch.save({"of": _identity(trainer), "scores": self.scores, "random": random}, buffer := io.BytesIO())
            with replacing(self._path(trainer)) as file:
                file.write(buffer.getbuffer())
            self._saved_at = time.monotonic()

    def by_example(self, trainer: Trainer) -> dict[str, Tensor]:
        """Return each score of all the test images, in their order. Every rank must call this."""
        found = Scores()
        for loader, scores in self.scores:
            found.add({} if loader else {name: each.cpu() for name, each in scores.items()})
        return found.by_example(trainer.strategy)

    def _path(self, trainer: Trainer) -> Path:
        return self.folder / FILES.replace("*", str(trainer.global_rank))


class RemainingTestImages(LightningDataModule):
    """A data set's test loaders, without the batches that `progress` already has."""

    def __init__(self, data: Images, progress: SavedScores) -> None:
        super().__init__()
        self.data, self.progress = data, progress

    def test_dataloader(self) -> list[EvaluationLoader]:
        assert self.trainer is not None
        self.data.trainer = self.trainer
        self.progress.load(self.trainer)
        found = self.data.test_dataloader()
        loaders = found if isinstance(found, list) else [found]
        return [_skipping(loader, self.progress.batches_done(index)) for index, loader in enumerate(loaders)]


def _skipping(loader: EvaluationLoader, done: int) -> EvaluationLoader:
    return replace(loader, batches=partial(islice, loader, done, None), length=loader.length - done)


def _identity(trainer: Trainer) -> list[object]:
    """Return what a test's progress depends on: the ranks, the kind of device, and the weights."""
    module = trainer.lightning_module
    net = getattr(module, "net", module)
    samples = [each.detach().flatten()[:4].float().tolist() for each in net.parameters()]
    return [trainer.world_size, trainer.strategy.root_device.type, samples]
