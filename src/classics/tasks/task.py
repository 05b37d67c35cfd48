"""What the engine asks of a LightningModule."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar

import torch
from lightning import LightningModule
from torch import nn

MakeOptimizer = Callable[[Iterable[Any]], torch.optim.Optimizer]


class Task(LightningModule):
    """`training_step` returns "means", with a "loss" for each of its steps. `test_step` returns values by example."""

    # Optimiser steps in one `training_step`. None is one micro-batch at a time, under Lightning's own optimisation.
    stride: ClassVar[int | None] = None
    cost: float = 1.0  # of a step, in forward and backward passes of the net

    def __init__(self, net: nn.Module, optimizer: MakeOptimizer) -> None:
        super().__init__()
        self.net: Any = net
        self.make_optimizer = optimizer

    @staticmethod
    def output_shape(image_shape: tuple[int, ...], classes: int) -> tuple[int, ...]:
        """What the net must give for one image."""
        raise NotImplementedError

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.make_optimizer(self.parameters())
