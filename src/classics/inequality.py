"""The language of claims: 'ResNet-56 - ResNet-20 < 0.5 * plain-56 - 0.5 * plain-20'."""

import re
from dataclasses import dataclass

from classics.errors import UserError

LARGEST = 1e30
_NUMBER = r"-?\d+(?:\.\d+)?(?:e-?\d+)?"


@dataclass(frozen=True)
class Inequality:
    """Holds when `constant` plus the weighted sum of the rows' means is above zero."""

    weights: dict[str, float]
    constant: float

    @property
    def rows(self) -> list[str]:
        return list(self.weights)

    @classmethod
    def parse(cls, text: str) -> "Inequality":
        """Read an inequality. Operators have a space on each side, so a row's name may hold dashes and spaces."""
        parts = re.split(r" ([<>]) ", text)
        if len(parts) != 3:
            raise UserError(f"'{text}' needs exactly one ' < ' or ' > ', with its spaces.")
        left, operator, right = parts
        weights: dict[str, float] = {}
        constant = 0.0
        for side, larger in ((left, operator == ">"), (right, operator == "<")):
            pieces = ["+", *re.split(r" ([+-]) ", side)]
            for sign, term in zip(pieces[::2], map(str.strip, pieces[1::2]), strict=True):
                weight = 1.0 if (sign == "+") == larger else -1.0
                if re.fullmatch(_NUMBER, term):
                    constant += weight * float(term)
                    continue
                if scaled := re.fullmatch(rf"({_NUMBER}) \* (.+)", term):
                    weight, term = weight * float(scaled[1]), scaled[2]
                weights[term] = weights.get(term, 0.0) + weight
        if not weights:
            raise UserError(f"'{text}' names no row.")
        if not all(abs(number) < LARGEST for number in (constant, *weights.values())):
            raise UserError(f"'{text}' holds a number above {LARGEST:g}.")
        return cls(weights, constant)
