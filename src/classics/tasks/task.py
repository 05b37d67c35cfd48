"""What the engine asks of a LightningModule."""

import copy
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import torch
from lightning import LightningModule
from torch import Tensor, nn

from classics.errors import UserError

MakeOptimizer = Callable[[Iterable[Any]], torch.optim.Optimizer]


class Task(LightningModule):
    """`training_step` returns "means", with a "loss" for each of its steps. `test_step` returns values by example.

    `clip` limits the gradient's norm. With `average`, a decay, the net that is tested and saved is an exponential
    moving average of the one that is trained.
    """

    # Optimiser steps in one `training_step`. None is one micro-batch at a time, under Lightning's own optimisation.
    stride: ClassVar[int | None] = None
    pixels: ClassVar[tuple[str | None, ...]]  # the values of augment.pixels that it can work on
    cost: float = 1.0  # of a step, in forward and backward passes of the net
    test_cost: float = 1.0  # of a view of a test image, in forward passes

    def __init__(
        self, net: nn.Module, optimizer: MakeOptimizer, clip: float | None = None, average: float | None = None
    ) -> None:
        super().__init__()
        if (clip is not None and clip <= 0) or not 0 <= (average or 0) < 1:
            raise UserError("task.clip must be above 0, and task.average from 0 to under 1.")
        self.net: Any = net
        self.make_optimizer, self.clip, self.average = optimizer, clip, average
        self.averaged: nn.Module | None = copy.deepcopy(net).requires_grad_(False) if average else None

    @property
    def tested(self) -> Any:
        return self.net if self.averaged is None else self.averaged

    @contextmanager
    def testing_instead(self, twin: nn.Module) -> Iterator[None]:
        averaged, self.averaged = self.averaged, twin
        try:
            yield
        finally:
            self.averaged = averaged

    @staticmethod
    def probe(net: nn.Module, images: Tensor) -> Any:
        """One forward pass, to check a net and to size it."""
        return net(images)

    @staticmethod
    def output_shape(image_shape: tuple[int, ...], classes: int) -> tuple[int, ...]:
        """What that must give for one image."""
        raise NotImplementedError

    def curve_step(self, batch: tuple[Tensor, Tensor]) -> Any:
        """`test_step` for the points of a curve before the last."""
        return self.test_step(batch)

    def summarise(self, means: dict[str, float], count: int) -> dict[str, float]:
        """The metrics that follow from the means of `test_step`'s values over `count` examples."""
        return means

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.make_optimizer(self.net.parameters())

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        """Lightning's own clipping refuses fused optimisers, whose gradients it leaves scaled."""
        if self.clip:
            scaler = getattr(self.trainer.precision_plugin, "scaler", None)
            if scaler and getattr(optimizer, "_step_supports_amp_scaling", False):
                scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(self.net.parameters(), self.clip, foreach=True)

    def after_step(self, step: int) -> None:
        """The decay grows to its full value, or a short run's average would be mostly the initial weights."""
        if self.averaged is not None and self.average:
            pairs = zip(self.averaged.state_dict().values(), self.net.state_dict().values(), strict=True)
            old, new = zip(*(pair for pair in pairs if pair[0].is_floating_point()), strict=True)
            torch._foreach_lerp_(old, new, 1 - min(self.average, step / (step + 9)))
