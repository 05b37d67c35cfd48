"""Welch's t-test for any weighted sum of means over seeds."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from scipy.special import stdtr, stdtrit

LEVEL = 0.05
MIN_SEEDS = 3


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # the standard error
    freedom: float  # by Welch and Satterthwaite

    @classmethod
    def of(cls, terms: Sequence[tuple[float, Sequence[float]]], constant: float = 0.0) -> "Estimate":
        """Estimate `constant` plus the sum of weight × mean, from independent samples of two values or more."""
        value = constant + sum(weight * statistics.fmean(sample) for weight, sample in terms)
        parts = [(weight**2 * statistics.variance(sample) / len(sample), len(sample)) for weight, sample in terms]
        variance = sum(part for part, _ in parts)
        freedom = 1 / sum((part / variance) ** 2 / (size - 1) for part, size in parts) if variance else math.inf
        return cls(value, math.sqrt(variance), freedom)

    @property
    def p_above_zero(self) -> float:
        """The one-sided p-value. Small means above zero; near 1 means below."""
        if not self.error:
            return 0.5 if self.value == 0 else float(self.value < 0)
        return float(stdtr(self.freedom, -self.value / self.error))

    @property
    def interval(self) -> tuple[float, float]:
        """The two-sided 95% confidence interval."""
        half = self.error * float(stdtrit(self.freedom, 1 - LEVEL / 2))
        return self.value - half, self.value + half
