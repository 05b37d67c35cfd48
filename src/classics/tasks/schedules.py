"""Learning-rate schedules: pure functions of the step, so a resumed run cannot drift."""

from collections.abc import Sequence
from dataclasses import dataclass

from classics.errors import UserError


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
        """The factor on the base rate for the update that follows `step` earlier ones."""
        factor = 0.1 ** sum(step >= round(drop * self.steps) for drop in self.drops)
        if step < self.hold_steps:
            return min(factor, 0.1)
        return factor * min(1.0, (step + 1) / max(1.0, self.ramp * self.steps))
