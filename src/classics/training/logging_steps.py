"""The steps at which a run writes a row of its curves, and at which it tests."""

import math
from bisect import bisect_right
from collections.abc import Sequence

from classics.config.schema import Config

PER_DECADE = (1, 1.5, 2, 3, 5, 7)
MOST_TESTS = 500
FIRST_EXAMPLES = 100_000  # where the VAE paper's curves start


class LoggingSteps:
    """`rows` are the steps that end a row of the curves, and `tests` those at which `curve_size` images are tested."""

    def __init__(self, config: Config) -> None:
        steps, size = config.steps, config.batch_size
        self.every = every = config.eval.every or max(1, min(1000, math.ceil(steps / 8)), steps // MOST_TESTS)
        self.tests: Sequence[int]
        self.rows: Sequence[int]
        if config.eval.spacing == "log" and not config.eval.every:
            least = min(FIRST_EXAMPLES, steps * size / 10)
            examples = (factor * 10**power for power in range(14) for factor in PER_DECADE)
            self.tests = self.rows = sorted({math.ceil(count / size) for count in examples if count >= least})
            self.curve_size = config.eval.curve_size
        else:
            self.tests = range(every, steps, every)
            self.rows = range(max(1, every // 5), steps, max(1, every // 5))
            self.curve_size = config.eval.curve_size or math.ceil(every * size / 10)


def passed(marks: Sequence[int], before: int, now: int) -> bool:
    """Whether one of `marks` lies after step `before`, up to step `now`."""
    return bisect_right(marks, before) != bisect_right(marks, now)
