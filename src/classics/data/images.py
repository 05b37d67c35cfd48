"""The base of our LightningDataModules: a set's batches and its loaders."""

import math
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import torch
from lightning import LightningDataModule
from lightning.pytorch.utilities import rank_zero_info
from torch import Tensor

from classics.data.image_set import Contents, ImageSet, data_folder
from classics.data.io import streamed
from classics.data.loaders import EvaluationLoader, TrainingLoader
from classics.data.settings import Augment, Views
from classics.data.split import Examples
from classics.data.training_batches import CPU, Batch, TrainingBatches, on_device
from classics.errors import UserError

__all__ = ["Contents", "Images", "data_folder"]

MONITORED_SHARE = 0.1  # held out if a callback watches a validation metric and the set has no validation images


class Images(ImageSet):
    """A labelled set of images. A subclass says how to `read` it.

    `val_size` images are held out of the training set for validation, alike for every seed. The test set is never
    used for that. `steps` is the recipe's length, for `Trainer(max_steps=data.steps)`.
    """

    # Batches

    @property
    def cuts_on_host(self) -> bool:
        """Whether training batches are made on the host, image by image, and not from a set that is on the device."""
        return bool(self.augment.crop or self.transform)

    def altered(self, indices: Sequence[int], seeds: Sequence[int], device: torch.device) -> Tensor:
        """Return some training images after `transform`, normalised. Each is altered under its own seed."""
        assert self.transform
        images = self.transform(torch.from_numpy(self.resident.images[indices]), seeds)
        return self.normalisation.to(device)(images.to(device))

    def train_batches(
        self, device: torch.device = CPU, rank: int = 0, world: int = 1, first_step: int = 0
    ) -> Iterator[Batch]:
        """Yield a rank's augmented micro-batches, up to the recipe's last step."""
        return TrainingBatches(self, range(first_step, self.steps), self.micro_batch, device, rank, world).one_by_one()

    def unaltered_batches(
        self, split: Examples, device: torch.device = CPU, size: int | None = None
    ) -> Iterator[Batch]:
        """Yield one view of each image, without augmentation."""
        if self.streams:
            batches = self.view_batches(split, device, size, self.views.single())
            yield from ((groups[0][0], labels) for groups, labels in batches)
            return
        images, labels = on_device(self.in_memory(split), device)
        normalise = self.normalisation.to(device)
        size = size or self.micro_batch or self.batch_size
        for start in range(0, len(split), size):
            yield normalise(images[start : start + size]), labels[start : start + size]

    def view_batches(
        self, split: Examples, device: torch.device = CPU, size: int | None = None, views: Views | None = None
    ) -> Iterator[tuple[list[Tensor], Tensor]]:
        """Yield all the views of the test protocol, in groups of shape (views, images, 3, H, W)."""
        settings = self.image_shape[1], views or self.views, self.normalisation, size, device
        for indices, groups in streamed.view_batches(split.picture, len(split), *settings):
            yield groups, torch.from_numpy(split.labels[indices]).to(device).long()

    # Lightning's hooks

    @property
    def for_trainer(self) -> LightningDataModule:
        return self

    def prepare_data(self) -> None:
        _ = self.whole

    def setup(self, stage: str) -> None:
        if not self.trainer:
            return
        usual_pixels = getattr(self.trainer.lightning_module, "pixels", [None])[0]
        if self._follows_task and usual_pixels != self.augment.pixels:
            self.augment = Augment(pixels=usual_pixels)
            self._forget("test", "val", "normalisation")
        watched = (str(getattr(each, "monitor", "")) for each in getattr(self.trainer, "callbacks", ()))
        if stage == "fit" and any(name.startswith("val") for name in watched) and not self.validation_size:
            rank_zero_info("A callback watches validation, so a tenth of the training images is held out for it.")
            self.val_size = MONITORED_SHARE
            self._forget("train", "val", "resident")

    def train_dataloader(self) -> TrainingLoader:
        """Return a loader that gives the next epoch, rounded up to whole batches, each time that it is iterated."""
        trainer, (device, rank, world) = self.trainer, self._place()
        if self.batch_size % world:
            raise UserError(f"batch_size={self.batch_size} is the total, and does not divide among {world} devices.")
        at_once = self.steps_per_call or int(hasattr(trainer and trainer.lightning_module, "needs_indices"))
        accumulates = self.steps_per_call or not trainer or trainer.accumulate_grad_batches > 1
        micro_batch = self.micro_batch if accumulates else None
        steps_per_epoch = math.ceil(len(self.train) / self.batch_size)

        def open_stream() -> Iterator[Any]:
            steps = range(trainer.global_step if trainer else 0, self.steps if self.steps_per_call else sys.maxsize)
            batches = TrainingBatches(self, steps, micro_batch, device, rank, world)
            return batches.several_steps(at_once) if at_once else batches.one_by_one()

        if at_once:
            return TrainingLoader(open_stream, math.ceil(steps_per_epoch / at_once))
        share = self.batch_size // world
        return TrainingLoader(open_stream, steps_per_epoch * math.ceil(share / (micro_batch or share)))

    def val_dataloader(self) -> Any:
        """Return the held-out images. With none, `fit` gets nothing, and `validate` training images as `train/NAME`."""
        if self.validation_size:
            return self.evaluation_loader("val", self.val)
        if self.trainer and self.trainer.state.fn == "fit":
            return []
        return self.evaluation_loader("train", self.train_sample(len(self.test)))

    def test_dataloader(self) -> Any:
        """Return the test images, with all the protocol's views of each if the module is one of our classifiers."""
        views, module = self.views, self.trainer and self.trainer.lightning_module
        has_several = views.crops not in (None, 1, "whole") or (self.streams and len(views.scales or ()) > 1)
        all_views = has_several and getattr(module, "classifies", False)
        test = self.evaluation_loader("test", self.test, all_views)
        if not self.tests_on_train:
            return test
        return [test, self.evaluation_loader("train", self.train_sample(len(self.test)), all_views)]

    def predict_dataloader(self) -> EvaluationLoader:
        return self.evaluation_loader("test", self.test)

    def evaluation_loader(self, name: str, split: Examples, all_views: bool = False) -> EvaluationLoader:
        device, rank, world = self._place()
        share, size = split[rank::world], self.evaluation_batch_size
        if self.streams:
            views = self.views if all_views else self.views.single()
            per_batch = streamed.images_per_batch(views, self.image_shape[1], size, device)
        else:
            per_batch = size or self.micro_batch or self.batch_size
        batches: Any = self.view_batches if all_views else self.unaltered_batches
        return EvaluationLoader(name, partial(batches, share, device, size), math.ceil(len(share) / per_batch))

    def _place(self) -> tuple[torch.device, int, int]:
        """Return this process's device and rank, and the number of ranks."""
        trainer = self.trainer
        return (trainer.strategy.root_device, trainer.global_rank, trainer.world_size) if trainer else (CPU, 0, 1)

    def _forget(self, *cached: str) -> None:
        for name in cached:
            vars(self).pop(name, None)
