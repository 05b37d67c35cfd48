"""Learning-rate schedules: pure functions of the step, so a resumed run cannot drift."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from torch.optim import Optimizer
from torch.optim.lr_scheduler import LambdaLR, LRScheduler

from classics.errors import UserError

MakeScheduler = Callable[[Optimizer], LRScheduler]


def as_scheduler(factor: Callable[[int], float]) -> MakeScheduler:
    """Turn a schedule of this file, or any function from the step to a factor on the rate, into a torch scheduler."""
    return partial(LambdaLR, lr_lambda=partial(factor))  # a checkpoint would take in the attributes of `factor` itself


@dataclass(frozen=True)
class StepDecay:
    """The rate falls tenfold at each of `drops`, given as shares of the run's `steps`.

    Two warm-ups: a tenth of the rate for the first `hold_steps` (ResNet, section 4.2), or a linear
    rise over the first `ramp` share of the run.
    """

    steps: int
    drops: Sequence[float] = ()
    hold_steps: int = 0
    ramp: float = 0.0

    def __post_init__(self) -> None:
        if not all(0 <= share <= 1 for share in (*self.drops, self.ramp)):
            raise UserError("schedule.drops and schedule.ramp are shares of the run, between 0 and 1.")

    def __call__(self, step: int) -> float:
        """Return the factor on the learning rate for the update that follows `step` earlier ones."""
        factor = 0.1 ** sum(step >= round(drop * self.steps) for drop in self.drops)
        if step < self.hold_steps:
            return min(factor, 0.1)
        return factor * _rise(step, self.ramp * self.steps)


@dataclass(frozen=True)
class Staircase:
    """The rate is multiplied by `factor` after each share `every` of the run (GoogLeNet, section 6)."""

    steps: int
    factor: float
    every: float
    ramp: float = 0.0

    def __post_init__(self) -> None:
        if not (0 < self.factor <= 1 and 0 < self.every <= 1):
            raise UserError("schedule.factor and schedule.every must be above 0, and at most 1.")

    def __call__(self, step: int) -> float:
        return self.factor ** (step // max(1, round(self.every * self.steps))) * _rise(step, self.ramp * self.steps)


@dataclass(frozen=True)
class WarmUp:
    """A linear rise over `warm_up` steps, then a fall to zero at the run's end, or none (ViT and DDPM)."""

    steps: int
    warm_up: int
    decay: Literal["none", "linear", "cosine"]

    def __call__(self, step: int) -> float:
        if step < self.warm_up:
            return _rise(step, self.warm_up)
        done = min(1, (step - self.warm_up) / max(1, self.steps - self.warm_up))
        return {"none": 1.0, "linear": 1 - done, "cosine": (1 + math.cos(math.pi * done)) / 2}[self.decay]


def _rise(step: int, length: float) -> float:
    return min(1.0, (step + 1) / max(1.0, length))
