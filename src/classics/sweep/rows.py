"""Composes the runs of an experiment's rows, given the budget and the user's overrides."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product

import yaml

from classics import run_identity
from classics.config.overrides import LENGTHS, QUOTES, Overrides, expand, keyed, layered, value_of
from classics.config.schema import Config
from classics.errors import UserError, unknown
from classics.experiment import MAX_RUNS, Experiment, Row, Scale
from classics.schema import Budget


@dataclass(frozen=True)
class Run:
    name: str  # of its row
    label: str  # the name, and the values of any swept keys
    config: Config
    given: Overrides  # all that it was composed from
    alone: Overrides  # the part of those that the experiment's file and the budget give
    needs: list["Run"] = field(default_factory=list, repr=False, compare=False)


def named_rows(value: str | None, experiment: Experiment) -> list[str]:
    """Return the rows that the value of `rows=` names: one, or a list in which a name with a comma has quotes."""
    if value is None or value in experiment.rows:
        return [value] if value else []
    try:
        names = yaml.load(value if value.startswith("[") else f"[{value}]", yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        names = None
    if not names or not isinstance(names, list):
        raise UserError(f"rows= takes a list of names, as in 'rows=[{next(iter(experiment.rows))}]'.")
    for name in map(str, names):
        if name not in experiment.rows:
            raise unknown("row", name, experiment.rows)
    return list(dict.fromkeys(names))


class Rows:
    """Composes an experiment's runs.

    A user's override of an axis (a key in which the rows differ) picks rows. Any other applies to all.
    `only` names rows in place of those that the budget lists.
    """

    def __init__(
        self,
        experiment: Experiment,
        budget: Budget,
        compose: Callable[[Overrides, Overrides], Config],
        only: Sequence[str] = (),
    ) -> None:
        self.experiment, self.budget, self.compose = experiment, budget, compose
        self.scale = experiment.budgets.get(budget, Scale())
        self.names = only or self.scale.rows or list(experiment.rows)
        self.common = layered(_single(experiment.set), _single(self.scale.set), keyed([f"budget={budget}"]))
        self.sets = {label: _single(row.set) for label, row in experiment.rows.items()}
        self.axes = axes_of(experiment)
        self.made: dict[tuple[str, str], Run] = {}  # by label and seed, each after those whose weights it takes

    def wanted(self, sweep: Sequence[Overrides]) -> list[Run]:
        """Compose the runs of the rows that `sweep` selects. First refuse it, if it is too large or has no effect."""
        asked: list[tuple[str, str, Overrides, Overrides]] = []
        for name, suffix, row, own in self._selected(sweep):
            seeds = [f"seed={seed}" for seed in self.experiment.seeds_of(name, self.budget)]
            asked += [(name, suffix, row, own | {"seed": word}) for word in ([own["seed"]] if "seed" in own else seeds)]
            if len(asked) > MAX_RUNS:
                raise UserError(f"A sweep must have between 1 and {MAX_RUNS:,} runs.")
        by_suffix: dict[str, list[tuple[str, int]]] = {}
        for name, suffix, _, own in asked:
            seed = value_of(own["seed"])
            by_suffix.setdefault(suffix, []).append((name, int(seed) if seed.isdecimal() else 0))
        total = 0
        for runs in by_suffix.values():
            if (total := total + len(self.experiment.with_sources(runs))) > MAX_RUNS:
                raise UserError(f"A sweep must have between 1 and {MAX_RUNS:,} runs.")
        return [self.run(*each) for each in asked]

    def check_first(self, own: Overrides) -> None:
        """Compose the first row that trains or tests by itself, which finds most mistakes in the overrides."""
        for name, _, row, others in self._selected([own]):
            if not self._row(name).weights:
                self._composed(name, name, row, {"seed": "seed=0"} | others)
                return

    def swept(self, sweep: Sequence[Overrides]) -> list[str]:
        """Return the keys, other than axes and the seed, that take several values."""
        keys = [key for key in sweep[0] if key not in self.axes and key != "seed"]
        return [key for key in keys if any(own[key] != sweep[0][key] for own in sweep)]

    def _selected(self, sweep: Sequence[Overrides]) -> Iterator[tuple[str, str, Overrides, Overrides]]:
        """Yield each row's name, what its label adds to that, its overrides, and the user's other overrides."""
        swept = self.swept(sweep)
        for own in sweep:
            picked = dict(self._picked(own))
            others = {key: word for key, word in own.items() if key not in self.axes}
            self._check_effect(own, picked)
            suffix = f", {_describe({key: own[key] for key in swept})}" if swept else ""
            yield from ((name, suffix, row, others) for name, row in picked.items())

    def _picked(self, own: Overrides) -> Iterator[tuple[str, Overrides]]:
        """Yield the name and the overrides of each row, with its axes set as the user asks."""
        moved = {
            name: {key: own.get(key, word) if key in self.axes else word for key, word in row.items()}
            for name, row in self.sets.items()
        }
        stays: dict[str, bool] = {}  # a row that takes other rows' weights comes along with them
        for name, row in self.experiment.rows.items():
            stays[name] = all(map(stays.get, row.weights)) if row.weights else moved[name] == self.sets[name]
        for name in self.names:
            if stays[name]:
                yield name, self.sets[name]
            elif not self.experiment.rows[name].weights:
                same = (label for label, known in self.sets.items() if known == moved[name])
                yield next(same, _describe(moved[name])), moved[name]

    def _check_effect(self, own: Overrides, picked: dict[str, Overrides]) -> None:
        """Refuse an override that a selected row would overrule, or that reaches no row."""
        if not picked:
            words = " ".join(word for key, word in own.items() if key in self.axes)
            raise UserError(f"{words} reaches no row of {self.experiment.name} at budget={self.budget}.")
        rows = dict(picked)
        for name in reversed(self.experiment.rows):  # with the rows that they take weights from
            if name in rows:
                rows = {source: self.sets[source] for source in self.experiment.rows[name].weights} | rows
        trained = {name: row for name, row in rows.items() if not self._row(name).weights}
        for key, word in own.items():
            reached = False
            for name, row in trained.items():
                theirs = [row[each] for each in (LENGTHS if key in LENGTHS else [key]) if each in row]
                if key in self.axes or not theirs:
                    reached |= key in row or key not in self.axes
                elif key in row and _value(row[key]) == _value(word):
                    reached = True
                elif theirs != ["steps=0"]:  # a row that does not train stays so
                    raise UserError(
                        f"{word} would not reach the row '{name}', which sets {theirs[0]} itself. "
                        f"Drop {key}=, or add a row of your own in a file with `extends`."
                    )
            if not reached and not any(self._passes_on(key, row) for name, row in rows.items() if name not in trained):
                raise UserError(f"{word} reaches no row of {self.experiment.name} at budget={self.budget}.")

    def _passes_on(self, key: str, row: Overrides) -> bool:
        """Return whether a user's override applies to a row that takes other rows' weights."""
        overruled = row.keys() & (LENGTHS if key in LENGTHS else {key})
        return not (overruled or key in self.axes or key.startswith(("model", "weights")))

    def _row(self, name: str) -> Row:
        return self.experiment.rows.get(name, Row(set=[]))

    def run(self, name: str, suffix: str, row: Overrides, own: Overrides) -> Run:
        """Compose one run, and those whose weights it takes. Each is composed once."""
        key, known = (name + suffix, own["seed"]), self._row(name)
        if key not in self.made:
            passed_on = {key: word for key, word in own.items() if not known.weights or self._passes_on(key, row)}
            run = self._composed(name, name + suffix, row, passed_on)
            for earlier, seed in product(known.weights, known.earlier_seeds(run.config.seed)):
                run.needs.append(self.run(earlier, suffix, self.sets[earlier], own | {"seed": f"seed={seed}"}))
            if run.needs:
                from classics.weights import defaults  # it loads torch, which `check_first` must not wait for

                defaults.inherit(run.config, row, run.needs[0].config)
                run.config.origin.changes = run.needs[0].config.origin.changes | run.config.origin.changes
            self.made[key] = run
        return self.made[key]

    def _composed(self, name: str, label: str, row: Overrides, own: Overrides) -> Run:
        def merged(typed: Overrides) -> Overrides:
            common = self.common
            if self._row(name).weights or "model" in row or "model" in typed:  # another model has other keys
                common = {key: word for key, word in common.items() if not key.startswith("model.")}
            return layered(common, typed, row)

        given = merged(own)
        config = self.compose(given, {key: word for key, word in own.items() if key in given and key not in row})
        if self._row(name).baseline:  # a user's own row
            config.typed |= row.keys()
        known = self._row(label)
        paper = {metric: known.published(metric) for metric in known.paper}
        config.origin = config.origin.model_copy(
            update={"experiment": self.experiment.name, "row": label, "paper": paper}
        )
        notes = {"experiment": self.experiment.departure, "budget": config.departures.get("budget")}
        notes["experiment_budget"] = self.scale.departure
        config.departures = {key: text for key, text in notes.items() if text} | config.departures
        return Run(name, label, config, given, merged({}))


def axes_of(experiment: Experiment) -> set[str]:
    """Return the keys that every row sets, of the rows that neither vary a baseline nor take weights."""
    original = [set(keyed(row.set)) for row in experiment.rows.values() if not (row.baseline or row.weights)]
    return set.intersection(*original) if original else set()


def _single(words: Sequence[str]) -> Overrides:
    first, *others = expand(list(keyed(words).values()))
    if others:
        raise UserError(f"`set` takes one value per key, and {list(words)} sweeps several. Give each a row.")
    return first


def _value(word: str) -> object:
    """Return an override's value in a form in which 1e-2 and 0.01 are equal."""
    with suppress(ValueError):
        return float(value_of(word))
    return value_of(word).strip(QUOTES).replace(" ", "")


def _describe(overrides: Overrides) -> str:
    return run_identity.describe({key: value_of(word) for key, word in overrides.items()})
