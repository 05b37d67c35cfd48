"""The runs that differ only in their seed: one row of a table."""

import base64
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from classics.experiment import Row
from classics.records import Record
from classics.report import recipe
from classics.report.manifest import Planned
from classics.report.wording import COUNTS, split_metric
from classics.schema import BUDGETS, Budget


@dataclass
class Group:
    label: str
    runs: list[Record]
    row: Row = field(default_factory=lambda: Row(set=[]))
    planned: Planned = field(default_factory=lambda: Planned(setting="", seeds=[]))
    swept: dict[str, Any] = field(default_factory=dict)
    sources: Sequence["Group"] = field(default=(), repr=False, compare=False)  # the rows whose weights it takes
    shipped: bool = False  # whether it is a row of an experiment that came with classics
    names_weights: bool = False  # whether the experiment's file gives it `weights=`

    def __post_init__(self) -> None:
        # A folder copied under another name is still one seed. A finished copy wins.
        by_seed = {run.seed: run for run in sorted(self.runs, key=lambda run: run.result is not None)}
        self.runs = [by_seed[seed] for seed in sorted(by_seed)]

    @cached_property
    def results(self) -> list[dict[str, Any]]:
        return [run.result for run in self.runs if run.result]

    @cached_property
    def nets(self) -> list[list[Record]]:
        """The finished runs, by net. Seeds that test the same weights, or end at the same test loss, are one net."""
        nets = defaultdict(list)
        for run in self.runs:
            if run.result:
                weights = None if run.steps else run.setting.get("fingerprint.weights")
                loss = run.result["metrics"].get("test/loss")
                nets[weights or (("seed", run.seed) if loss is None else loss)].append(run)
        return list(nets.values())

    @property
    def broken(self) -> list[Record]:
        return [run for run in self.runs if run.status in ("diverged", "failed")]

    @property
    def is_trained(self) -> bool:
        return any(run.steps for run in self.runs)

    @property
    def has_given_weights(self) -> bool:
        """Whether its nets started from weights that were trained outside the experiment."""
        if self.sources:
            return any(source.has_given_weights for source in self.sources)
        return any("fingerprint.weights" in run.setting for run in self.runs) if self.runs else self.names_weights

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
        if waiting := sorted({*self.planned.seeds, *(run.seed for run in self.runs)} - ended):
            words.append(f"seed{'s' * (len(waiting) > 1)} {', '.join(map(str, waiting))} unfinished")
        return "; ".join(words) or "finished"

    def values(self, metric: str) -> list[float]:
        """Return one value for each net that has the metric: the mean of its seeds, if it was tested under several."""
        by_net = ([value for run in runs if (value := _value(run, metric)) is not None] for runs in self.nets)
        return [statistics.mean(values) for values in by_net if values]

    def seeds_with(self, metric: str) -> int:
        return sum(_value(run, metric) is not None for run in self.runs)

    def falls_short(self, metric: str) -> bool:
        """Return whether a seed's curve never got under the level of a metric such as 'train/error<25'."""
        name, sign, level = split_metric(metric)
        curves = (run.curve(name) for run in self.runs if run.result and sign == "<")
        return any(curve and min(curve.values()) >= float(level) for curve in curves)

    def sample(self, metric: str) -> list[float | None]:
        """Return the first finished seed's values by image or the like. Other seeds would repeat the same ones."""
        return self.results[0].get("samples", {}).get(metric, []) if self.results else []

    def mistakes(self, metric: str) -> list[np.ndarray]:
        """Return for each net which test images it got wrong, or nothing if a net's record does not say."""
        results = [runs[0].result or {} for runs in self.nets]
        if not all(
            metric in result.get("mistakes", {}) and (result.get("examples_evaluated") or 0) > 1 for result in results
        ):
            return []
        packed = [np.frombuffer(base64.b64decode(result["mistakes"][metric]), np.uint8) for result in results]
        return [
            np.unpackbits(bits)[: result["examples_evaluated"]] for bits, result in zip(packed, results, strict=True)
        ]

    def standard_error(self, metric: str) -> float | None:
        """Return how far a metric may be off because it was measured on only some of the test images."""
        wrong = self.mistakes(metric)
        values = (100.0 * wrong[0]).tolist() if wrong else [each for each in self.sample(metric) if each is not None]
        return statistics.stdev(values) / math.sqrt(len(values)) if len(values) > 1 else self.mean(f"{metric}_se")

    def picture(self, name: str) -> Path | None:
        """Return the file of a measurement's picture, from the first finished seed that has one."""
        paths = (run.folder / f"{name}.png" for run in self.runs if run.result)
        return next((path for path in paths if path.is_file()), None)

    def mean(self, metric: str) -> float | None:
        return statistics.fmean(values) if (values := self.values(metric)) else None

    def std(self, metric: str) -> float | None:
        return statistics.stdev(values) if len(values := self.values(metric)) > 1 else None

    def fact(self, key: str) -> Any:
        """Return a config value such as model.depth, or a recorded one such as params."""
        if key in self.row.facts:
            return self.row.facts[key]
        if self.runs and key in self.runs[0].setting:
            return self.runs[0].setting[key]
        return self.results[0].get(key) if self.results else None

    @cached_property
    def changes(self) -> dict[str, Any]:
        """The keys in which its runs differ from what the experiment's file alone gives, with their values."""
        if self.planned.recipe is None:
            origins = (run.config.get("origin", {}) for run in self.runs)
            return {key: value for origin in origins for key, value in origin.get("changes", {}).items()}
        return self.planned.changes | recipe.changes(self.planned.recipe, self.runs[0].setting) if self.runs else {}

    @cached_property
    def other_batches(self) -> set[tuple[int, int]]:
        """Each batch size that batch norm saw in training, with the recipe's, where the two differ."""
        trained = (each for each in self.results if each.get("steps") and each.get("batch_norm", True))
        sizes = {result.get("hardware", {}).get("batch_norm_batch") for result in trained}
        wanted = self.planned.batch_norm_batch
        own = {(size, wanted) for size in sizes if size and wanted and size != wanted}
        return own.union(*(source.other_batches for source in self.sources))

    @property
    def small_batch(self) -> tuple[int, int] | None:
        """The least of `other_batches`, if it is small enough to harm the net."""
        return min((pair for pair in self.other_batches if pair[0] < min(pair[1], recipe.SMALL_BATCH)), default=None)

    @property
    def is_changed(self) -> bool:
        return bool(self.changes or self.small_batch)

    @property
    def trained_on_test(self) -> int:
        """How many of the test images a net was trained on."""
        return max((result.get("trained_on_test") or 0 for result in self.results), default=0)

    @property
    def precisions(self) -> list[str]:
        """Those that its seeds trained in. A run that was resumed on other hardware has several, as 'bf16+fp16'."""
        found = (result.get("hardware", {}).get("precision") for result in self.results if result.get("steps"))
        return sorted({part for each in found if each for part in each.split("+")})

    def shortfall(self, least: Budget) -> str | None:
        """Say why these runs cannot judge a claim that needs the budget `least`, if they cannot."""
        budget = self.fact("budget")
        if budget not in BUDGETS or BUDGETS.index(budget) < BUDGETS.index(least):
            return f"Needs budget={least}{' or more' * (least != 'paper')}."
        if least == "paper" and self.changes:
            return f"Needs the paper's recipe, and this changes {', '.join(self.changes)}."
        if least == "paper" and self.small_batch:
            return "Needs batch norm over the recipe's {1} examples, and this has {0}.".format(*self.small_batch)
        if least == "paper" and not all(result.get("official_data") for result in self.results):
            return "Needs the official data."
        if least == "short" and self.changes.keys() & {"steps", "epochs", "batch_size"}:
            return "Needs the budget's own steps and batch size."
        return None


def _value(run: Record, metric: str) -> float | None:
    """Return a finished run's final metric, or one that is read off its curve.

    'test/bound@1e5' is the curve's value after that many training examples. 'train/error<25' is the first step
    at which the curve is under 25, or else the run's last: it would have taken at least that long.
    """
    if not run.result:
        return None
    if metric in COUNTS and metric not in run.result["metrics"]:
        return run.result.get(metric)
    name, sign, number = split_metric(metric)
    if metric in run.result["metrics"] or not sign:
        return run.result["metrics"].get(metric)
    if sign == "@":
        return run.curve(name, by_examples=True).get(float(number))
    curve = run.curve(name)
    return next((step for step in curve if curve[step] < float(number)), max(curve, default=None))
