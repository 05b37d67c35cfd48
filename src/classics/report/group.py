"""The runs that differ only in their seed: one row of a table."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from classics.experiment import Row
from classics.records import Record
from classics.schema import BUDGETS, Budget


@dataclass
class Group:
    label: str
    runs: list[Record]
    row: Row = field(default_factory=lambda: Row(set=[]))
    planned_seeds: Sequence[int] = ()
    swept: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # A folder copied under another name is still one seed. A finished copy wins.
        by_seed = {run.seed: run for run in sorted(self.runs, key=lambda run: run.result is not None)}
        self.runs = [by_seed[seed] for seed in sorted(by_seed)]

    @cached_property
    def results(self) -> list[dict[str, Any]]:
        return [run.result for run in self.runs if run.result]

    @property
    def broken(self) -> list[Record]:
        return [run for run in self.runs if run.status in ("diverged", "failed")]

    @property
    def status(self) -> str:
        """Names every seed that is not in the mean."""
        if not self.runs:
            return "not run"
        words = []
        for run in self.broken:
            step = (run.failure or {}).get("step")
            words.append(f"seed {run.seed} {run.status}" + (f" at step {step}" if step is not None else ""))
        ended = {run.seed for run in self.runs if run.status != "unfinished"}
        if waiting := sorted({*self.planned_seeds, *(run.seed for run in self.runs)} - ended):
            words.append(f"seed{'s' * (len(waiting) > 1)} {', '.join(map(str, waiting))} unfinished")
        return "; ".join(words) or "finished"

    def values(self, metric: str) -> list[float]:
        """One per finished seed.

        'test/bound@1e5' is the curve's value after that many training examples. 'train/error<25' is the first step
        at which the curve is under 25, or else the run's last: it would have taken at least that long.
        """
        name, _, level = metric.partition("<")
        if level:
            runs = (curve for run in self.runs if run.result and (curve := run.curve(name)))
            return [next((step for step in curve if curve[step] < float(level)), max(curve)) for curve in runs]
        name, _, examples = metric.partition("@")
        if examples:
            curves = (run.curve(name, by_examples=True) for run in self.runs if run.result)
            return [curve[float(examples)] for curve in curves if float(examples) in curve]
        return [result["metrics"][metric] for result in self.results if metric in result["metrics"]]

    def falls_short(self, metric: str) -> bool:
        """Whether a seed's curve never got under the level of a metric such as 'train/error<25'."""
        name, _, level = metric.partition("<")
        curves = (run.curve(name) for run in self.runs if run.result and level)
        return any(min(curve.values(), default=0) >= float(level) for curve in curves)

    def sample(self, metric: str) -> list[float]:
        """The first finished seed's values by image, position or the like. Other seeds would repeat the same ones."""
        values = self.results[0].get("samples", {}).get(metric, []) if self.results else []
        return [value for value in values if value is not None]

    def mean(self, metric: str) -> float | None:
        return statistics.fmean(values) if (values := self.values(metric)) else None

    def std(self, metric: str) -> float | None:
        return statistics.stdev(values) if len(values := self.values(metric)) > 1 else None

    def fact(self, key: str) -> Any:
        """A config value such as model.depth, or a recorded one such as params."""
        if key in self.row.facts:
            return self.row.facts[key]
        if self.runs and key in self.runs[0].setting:
            return self.runs[0].setting[key]
        return self.results[0].get(key) if self.results else None

    @property
    def changes(self) -> dict[str, Any]:
        origins = (run.config.get("origin", {}) for run in self.runs)
        return {key: value for origin in origins for key, value in origin.get("changes", {}).items()}

    def shortfall(self, least: Budget) -> str | None:
        """Why these runs cannot judge a claim that needs the budget `least`, if they cannot."""
        budget = self.fact("budget")
        if budget not in BUDGETS or BUDGETS.index(budget) < BUDGETS.index(least):
            return f"Needs budget={least}{' or more' * (least != 'paper')}."
        if least == "paper" and self.changes:
            return f"Needs the paper's recipe, and this changes {', '.join(self.changes)}."
        if least == "paper" and not all(result.get("official_data") for result in self.results):
            return "Needs the official data."
        if least == "short" and self.changes.keys() & {"steps", "epochs", "batch_size"}:
            return "Needs the budget's own steps and batch size."
        return None
