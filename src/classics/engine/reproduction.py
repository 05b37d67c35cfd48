"""Which runs an experiment needs, given its budget and the user's overrides."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

from classics import records
from classics.engine.config import Config
from classics.engine.job import Job
from classics.engine.overrides import MAX_RUNS, Overrides, expand, keyed, value_of
from classics.engine.plan import Planner
from classics.errors import UserError
from classics.experiment import Experiment, Row, Scale
from classics.schema import Budget


@dataclass(frozen=True)
class Reproduction:
    folder: Path
    jobs: list[Job]
    manifest: dict[str, Any]  # the content of sweep.json


def plan(experiment: Experiment, budget: Budget, sweep: Sequence[Overrides], planner: Planner) -> Reproduction:
    scale = experiment.budgets.get(budget, Scale())
    rows = _Rows(experiment, scale, budget, planner)
    wanted: dict[tuple[str, int], Config] = {}
    for label, row, own in rows.selected(sweep):
        seeds = [own["seed"]] if "seed" in own else [f"seed={seed}" for seed in experiment.seeds_of(label, budget)]
        for word in seeds:
            config = rows.config(label, row, own | {"seed": word})
            wanted[label, config.seed] = config
        if len(wanted) > MAX_RUNS:
            raise UserError(f"A sweep must have between 1 and {MAX_RUNS:,} runs.")

    folder = Path(next(iter(wanted.values())).out).expanduser() / experiment.name
    jobs = [planner.job(config, folder, f"{label} seed={seed}") for (label, seed), config in wanted.items()]
    table: dict[str, dict[str, Any]] = {}
    for (label, seed), config in wanted.items():
        if label not in table:
            table[label] = {"setting": planner.identify(config), "seeds": []}
        table[label]["seeds"].append(seed)
    # Rows that this command leaves out may have been run by an earlier one, or on another machine.
    if not rows.swept(sweep):
        own = {key: word for key, word in sweep[0].items() if key not in rows.axes and key != "seed"}
        for label in [label for label in experiment.rows if label not in table]:
            with suppress(UserError):  # their data may be out of reach, or the overrides may not fit them
                config = rows.config(label, rows.sets[label], own)
                table[label] = {"setting": planner.identify(config), "seeds": []}

    manifest = {
        "format": records.FORMAT,
        "budget": budget,
        "command": planner.command,
        "rows": table,
        "experiment": experiment.model_dump(exclude_defaults=True),
    }
    # Seed by seed, so that an unfinished sweep shows every row; long runs first, so that cores finish together.
    jobs.sort(key=lambda job: (job.config.seed, -job.seconds))
    return Reproduction(folder, list({job.folder: job for job in jobs}.values()), manifest)


class _Rows:
    """A user's override of an axis (a key in which the rows differ) picks rows. Any other applies to all."""

    def __init__(self, experiment: Experiment, scale: Scale, budget: Budget, planner: Planner) -> None:
        self.experiment, self.scale, self.planner = experiment, scale, planner
        self.common = _single([*experiment.set, *scale.set, f"budget={budget}"])
        self.sets = {label: _single(row.set) for label, row in experiment.rows.items()}
        original = [set(self.sets[label]) for label, row in experiment.rows.items() if not row.baseline]
        self.axes = set.intersection(*original) if original else set()

    def swept(self, sweep: Sequence[Overrides]) -> list[str]:
        """The keys, other than axes and the seed, that take several values."""
        keys = [key for key in sweep[0] if key not in self.axes and key != "seed"]
        return [key for key in keys if any(own[key] != sweep[0][key] for own in sweep)]

    def selected(self, sweep: Sequence[Overrides]) -> Iterator[tuple[str, Overrides, Overrides]]:
        """Each row's label and overrides, with the user's other overrides."""
        swept = self.swept(sweep)
        for own, name in product(sweep, self.scale.rows or self.sets):
            row = {key: own.get(key, word) if key in self.axes else word for key, word in self.sets[name].items()}
            named = (label for label, known in self.sets.items() if known == row)
            label = name if row == self.sets[name] else next(named, _describe(row))
            if swept:
                label += f", {_describe({key: own[key] for key in swept})}"
            yield label, row, {key: word for key, word in own.items() if key not in self.axes}

    def config(self, label: str, row: Overrides, own: Overrides) -> Config:
        own = {key: word for key, word in own.items() if key not in row}
        common = self.common
        if "model" in row or "model" in own:  # another model has other keys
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
