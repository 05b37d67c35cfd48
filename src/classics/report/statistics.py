"""The one-sided tests behind verdicts: over seeds, by ranks, and paired over images."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, stdtr, stdtrit

LEVEL = 0.05
MIN_SEEDS = 3
MOST_EXACT_PAIRS = 2500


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


def p_by_ranks(higher: Sequence[float], lower: Sequence[float]) -> float:
    """Return the one-sided p-value of Mann and Whitney's test, to which an infinite value is only the largest."""
    from scipy.stats import mannwhitneyu  # slow to load, and few claims need it

    method = "exact" if len(higher) * len(lower) <= MOST_EXACT_PAIRS else "asymptotic"
    return round(float(mannwhitneyu(higher, lower, alternative="greater", method=method).pvalue), 12)


def p_by_images(terms: Sequence[tuple[float, np.ndarray]], constant: float = 0.0) -> float:
    """Return the one-sided p-value that `constant` plus the sum of weight × error rate (in %) is above zero.

    Each array says which of the same images one net got wrong. For a plain difference this is McNemar's exact test.
    Otherwise it is a t-test on the images' sums, which alone would be too bold where few images differ. So the
    image that speaks most for the claim is replaced by the worst one that there could be.
    """
    weights = [100 * weight for weight, _ in terms]
    sums = np.array(weights) @ np.array([wrong for _, wrong in terms], dtype=float)
    if not constant and len(weights) == 2 and weights[0] == -weights[1]:
        for_it, against = int((sums > 0).sum()), int((sums < 0).sum())
        return float(bdtr(against, for_it + against, 0.5)) if for_it else 1.0
    sums[sums.argmax()] = sum(min(weight, 0) for weight in weights)
    return Estimate.of([(1, sums.tolist())], constant).p_above_zero
