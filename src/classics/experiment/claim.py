"""A claim as an experiment file states it."""

import re
from typing import Annotated, Self

from pydantic import Field, PositiveFloat, model_validator

from classics.inequality import Inequality
from classics.schema import Budget, Written

Share = Annotated[str, Field(pattern=r"^\d{1,30}(\.\d+)?%$")]


class Claim(Written):
    text: str
    metric: str
    paper: str = ""  # if it is not the experiment's
    source: str = ""
    holds: list[str] = []
    matches: list[str] = []
    equals: list[str] = []  # rows that are each within the tolerance of the first
    tolerance: PositiveFloat | Share | None = None
    least_budget: Budget = "demo"
    over: str = "seeds"  # or what a measurement gives one value for, such as images
    dependent: bool = False  # those values are not independent, so no test applies
    counted: bool = False  # the metric is exact arithmetic
    fails: list[str] = []  # the rows that the claim says do badly
    early: bool = False  # it is about how fast nets learn, not where they end
    ours: bool = False  # the paper does not make it
    scaled_down: bool = False  # no budget tests it on the paper's own data and nets
    revised: str = ""  # what was changed after a result had been seen
    answer: str = ""  # opens the report, if the claim is reproduced

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        kinds = [kind for kind in (self.holds, self.matches, self.equals) if kind]
        if len(kinds) != 1 or bool(self.holds) == (self.tolerance is not None):
            raise ValueError("a claim needs either `holds`, or `matches` or `equals` with a `tolerance`.")
        if self.equals and (len(set(self.equals)) < max(2, len(self.equals)) or isinstance(self.tolerance, str)):
            raise ValueError("`equals` needs two or more different rows, and a `tolerance` in the metric's own unit.")
        if self.fails and not (self.holds and set(self.fails) <= set(self.rows)):
            raise ValueError("`fails` may only name rows that are in `holds`.")
        if self.dependent and self.over == "seeds":
            raise ValueError("`dependent` needs `over`, to say which items depend on each other.")
        if self.counted and (self.over != "seeds" or self.fails):
            raise ValueError("a `counted` claim has no test, so `over` and `fails` do not apply.")
        if self.matches and not self.counted and self.least_budget != "short":
            self.least_budget = "paper"
        return self

    @property
    def rows(self) -> list[str]:
        return self.matches or self.equals or [row for text in self.holds for row in Inequality.parse(text).rows]

    @property
    def quoted(self) -> dict[str, tuple[str, str]]:
        """The row and the metric of each '{ROW}' or '{ROW | METRIC}' in the answer."""
        parts = {field: field[1:-1].partition(" | ") for field in re.findall(r"\{[^{}]*\}", self.answer)}
        return {field: (row, metric or self.metric) for field, (row, _, metric) in parts.items()}

    def margin(self, published: float = 0.0) -> float:
        """Return the tolerance in the metric's unit. One written as '2%' is a share of the `published` number."""
        if isinstance(self.tolerance, str):
            return abs(published) * float(self.tolerance.removesuffix("%")) / 100
        return self.tolerance or 0.0
