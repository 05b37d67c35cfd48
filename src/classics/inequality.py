"""The language of claims: 'ResNet-56 - ResNet-20 < 0.5 * plain-56 - 0.5 * plain-20'."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from classics.errors import UserError

LARGEST = 1e30
_NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"


@dataclass(frozen=True)
class Sum:
    """One side of an inequality: `constant` plus the weighted sum of the rows' means."""

    weights: dict[str, float]
    constant: float

    @classmethod
    def parse(cls, text: str) -> "Sum":
        weights: dict[str, float] = {}
        constant = 0.0
        pieces = ["+", *re.split(r" ([+-]) ", text)]
        for sign, term in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
            weight = 1.0 if sign == "+" else -1.0
            if re.fullmatch(_NUMBER, term):
                constant += weight * float(term)
                continue
            if scaled := re.fullmatch(rf"({_NUMBER}) \* (.+)", term):
                weight, term = weight * float(scaled[1]), scaled[2]
            weights[term] = weights.get(term, 0.0) + weight
        return cls(weights, constant)

    def value(self, means: Mapping[str, float]) -> float:
        return self.constant + sum(weight * means[row] for row, weight in self.weights.items())


@dataclass(frozen=True)
class Inequality(Sum):
    """Holds when its `value` is above zero."""

    written: tuple[Sum, str, Sum] | None = field(default=None, compare=False)  # its two sides, and '<' or '>'

    @property
    def rows(self) -> list[str]:
        return list(self.weights)

    @classmethod
    def parse(cls, text: str) -> "Inequality":
        """Read an inequality. Operators have a space on each side, so a row's name may hold dashes and spaces."""
        parts = re.split(r" ([<>]) ", text)
        if len(parts) != 3:
            raise UserError(f"'{text}' needs exactly one ' < ' or ' > ', with its spaces.")
        left, operator, right = Sum.parse(parts[0]), parts[1], Sum.parse(parts[2])
        sign = 1 if operator == ">" else -1
        rows = left.weights | right.weights
        weights = {row: sign * (left.weights.get(row, 0.0) - right.weights.get(row, 0.0)) for row in rows}
        constant = sign * (left.constant - right.constant)
        if not any(weights.values()):
            raise UserError(f"'{text}' names no row, or only rows that cancel out.")
        if not all(abs(number) < LARGEST for number in (constant, *weights.values())):
            raise UserError(f"'{text}' holds a number above {LARGEST:g}.")
        return cls(weights, constant, (left, operator, right))
