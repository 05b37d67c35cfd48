"""Which runs an experiment needs, given its budget and the user's overrides."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

from classics import records
from classics.config.overrides import MAX_RUNS, Overrides, expand, keyed, value_of
from classics.config.schema import Config
from classics.errors import UserError
from classics.experiment import Experiment, Row, Scale
from classics.schema import Budget
from classics.sweep.plan import Planner
from classics.training.job import Job, distinct
from classics.weights import defaults


@dataclass(frozen=True)
class Reproduction:
    folder: Path
    jobs: list[Job]
    manifest: dict[str, Any]  # the content of sweep.json


@dataclass(frozen=True)
class _Run:
    label: str
    config: Config
    needs: list["_Run"] = field(default_factory=list)


def plan(experiment: Experiment, budget: Budget, sweep: Sequence[Overrides], planner: Planner) -> Reproduction:
    scale = experiment.budgets.get(budget, Scale())
    rows = _Rows(experiment, scale, budget, planner)
    wanted: list[_Run] = []
    for name, suffix, row, own in rows.selected(sweep):
        seeds = [own["seed"]] if "seed" in own else [f"seed={seed}" for seed in experiment.seeds_of(name, budget)]
        wanted += [rows.run(name, suffix, row, own | {"seed": word}) for word in seeds]
        if len(wanted) > MAX_RUNS:
            raise UserError(f"A sweep must have between 1 and {MAX_RUNS:,} runs.")

    folder = Path(wanted[0].config.out).expanduser() / experiment.name
    jobs: dict[tuple[str, int], Job] = {}
    table: dict[str, dict[str, Any]] = {}

    def job(run: _Run) -> Job:
        label, seed = key = run.label, run.config.seed
        if key not in jobs:
            jobs[key] = planner.job(run.config, folder, f"{label} seed={seed}", [job(each) for each in run.needs])
            if label not in table:
                table[label] = {"setting": planner.identify(run.config), "seeds": []}
            table[label]["seeds"].append(seed)
        return jobs[key]

    for run in wanted:
        job(run)
    # Rows that this command leaves out may have been run by an earlier one, or on another machine.
    if not rows.swept(sweep):
        own = {key: word for key, word in sweep[0].items() if key not in rows.axes and key != "seed"}
        for label in [label for label in experiment.rows if label not in table]:
            with suppress(UserError):  # their data may be out of reach, or the overrides may not fit them
                table[label] = {
                    "setting": planner.identify(rows.run(label, "", rows.sets[label], own).config),
                    "seeds": [],
                }

    manifest = {
        "format": records.FORMAT,
        "budget": budget,
        "command": planner.command,
        "rows": table,
        "experiment": experiment.model_dump(exclude_defaults=True),
    }
    # Seed by seed, so that an unfinished sweep shows every row; long runs first, so that cores finish together.
    ordered = sorted(jobs.values(), key=lambda job: (job.stage, job.config.seed, -job.seconds))
    return Reproduction(folder, distinct(ordered), manifest)


class _Rows:
    """A user's override of an axis (a key in which the rows differ) picks rows. Any other applies to all."""

    def __init__(self, experiment: Experiment, scale: Scale, budget: Budget, planner: Planner) -> None:
        self.experiment, self.scale, self.planner = experiment, scale, planner
        self.common = _single([*experiment.set, *scale.set, f"budget={budget}"])
        self.sets = {label: _single(row.set) for label, row in experiment.rows.items()}
        original = [
            set(self.sets[label]) for label, row in experiment.rows.items() if not (row.baseline or row.weights)
        ]
        self.axes = set.intersection(*original) if original else set()

    def swept(self, sweep: Sequence[Overrides]) -> list[str]:
        """The keys, other than axes and the seed, that take several values."""
        keys = [key for key in sweep[0] if key not in self.axes and key != "seed"]
        return [key for key in keys if any(own[key] != sweep[0][key] for own in sweep)]

    def selected(self, sweep: Sequence[Overrides]) -> Iterator[tuple[str, str, Overrides, Overrides]]:
        """Each row's name, what its label adds to that, its overrides, and the user's other overrides."""
        swept = self.swept(sweep)
        for own, name in product(sweep, self.scale.rows or self.sets):
            row = self.sets[name]
            if self.experiment.rows[name].weights:
                if not self._is_picked(name, own):
                    continue
            elif (
                row := {key: own.get(key, word) if key in self.axes else word for key, word in row.items()}
            ) != self.sets[name]:
                name = next((label for label, known in self.sets.items() if known == row), _describe(row))
            suffix = f", {_describe({key: own[key] for key in swept})}" if swept else ""
            yield name, suffix, row, {key: word for key, word in own.items() if key not in self.axes}

    def _is_picked(self, name: str, own: Overrides) -> bool:
        """A row that takes other rows' weights comes along with them."""
        if earlier := self.experiment.rows[name].weights:
            return all(self._is_picked(each, own) for each in earlier)
        return all(own.get(key, word) == word for key, word in self.sets[name].items() if key in self.axes)

    def run(self, name: str, suffix: str, row: Overrides, own: Overrides) -> _Run:
        known = self.experiment.rows.get(name, Row(set=[]))
        if not known.weights:
            return _Run(name + suffix, self._config(name + suffix, row, own))
        passed_on = {key: word for key, word in own.items() if not key.startswith(("model", "weights"))}
        config = self._config(name + suffix, row, passed_on, inherits=True)
        needs = [
            self.run(earlier, suffix, self.sets[earlier], own | {"seed": f"seed={seed}"})
            for earlier, seed in product(known.weights, known.earlier_seeds(config.seed))
        ]
        defaults.inherit(config, row, needs[0].config)
        config.origin.changes = needs[0].config.origin.changes | config.origin.changes
        config.fingerprint = {"rows": records.digest([self.planner.identify(each.config) for each in needs])}
        return _Run(name + suffix, config, needs)

    def _config(self, label: str, row: Overrides, own: Overrides, inherits: bool = False) -> Config:
        own = {key: word for key, word in own.items() if key not in row}
        common = self.common
        if inherits or "model" in row or "model" in own:  # another model has other keys
            common = {key: word for key, word in common.items() if not key.startswith("model.")}
        config = self.planner.config(common | own | row, own)
        known = self.experiment.rows.get(label, Row(set=[]))
        paper = {metric: known.published(metric) for metric in known.paper}
        config.origin = config.origin.model_copy(
            update={"experiment": self.experiment.name, "row": label, "paper": paper}
        )
        notes = {"experiment": self.experiment.departure, "budget": config.departures.get("budget")}
        notes["experiment_budget"] = self.scale.departure
        config.departures = {key: text for key, text in notes.items() if text} | config.departures
        return config


def _single(words: Sequence[str]) -> Overrides:
    first, *others = expand(list(keyed(words).values()))
    if others:
        raise UserError(f"`set` takes one value per key, and {list(words)} sweeps several. Give each a row.")
    return first


def _describe(overrides: Overrides) -> str:
    return records.describe({key: value_of(word) for key, word in overrides.items()})
