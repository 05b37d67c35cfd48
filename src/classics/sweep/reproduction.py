"""Plans the runs that an experiment needs at a budget, given the user's overrides."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any

import yaml

from classics import records
from classics.config.compose import Composer
from classics.config.overrides import LENGTHS, QUOTES, Overrides, expand, keyed, layered, value_of
from classics.config.schema import Config
from classics.errors import UserError, unknown
from classics.experiment import ADDED_FIGURE, MAX_RUNS, Experiment, Extension, Row, Scale, Source
from classics.report import manifest, recipe
from classics.report.manifest import Addition, Manifest, Planned
from classics.schema import Budget
from classics.sweep import order
from classics.sweep.plan import Planner
from classics.training.job import Job, distinct
from classics.weights import defaults


@dataclass(frozen=True)
class Reproduction:
    folder: Path
    jobs: list[Job]
    own: Manifest  # of this command alone

    def manifest(self) -> Manifest:
        """Return what sweep.json should hold now: this command's rows, and what other files have added."""
        manifest.check(self.folder)
        path = self.folder / records.SWEEP
        if not path.exists() or not path.stat().st_size:
            return self.own
        earlier = manifest.read(self.folder)
        additions = _split_off(earlier, self.own.experiment, self.folder) if earlier.holds_extension else {}
        return self.own.keeping(additions | earlier.additions, self.folder)


@dataclass(frozen=True)
class _Run:
    name: str  # of its row
    label: str  # the name, and the values of any swept keys
    config: Config
    given: Overrides  # all that it was composed from
    alone: Overrides  # the part of those that the experiment's file and the budget give
    needs: list["_Run"] = field(default_factory=list, repr=False, compare=False)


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


def configs(
    experiment: Experiment, budget: Budget, sweep: Sequence[Overrides], composer: Composer, only: Sequence[str] = ()
) -> list[Config]:
    """Compose the config of every run. Nothing that the file names is imported, opened or downloaded."""

    def compose(given: Overrides, _own: Overrides) -> Config:
        seed = value_of(given["seed"])
        if not seed.isdigit() or any("${" in word for word in given.values()):
            return composer.config(given)
        return composer.config(given | {"seed": "seed=0"}).model_copy(update={"seed": int(seed)})  # composing is slow

    rows = _Rows(experiment, budget, compose, only)
    rows.wanted(sweep)
    return [run.config for run in rows.made.values()]


def plan(
    source: Source,
    budget: Budget,
    sweep: Sequence[Overrides],
    planner: Planner,
    stock: Composer,
    only: Sequence[str] = (),
) -> Reproduction:
    """Plan the jobs and the manifest. `stock` composes the configs that come with classics, and none of the user's."""
    experiment = source.experiment
    rows = _Rows(experiment, budget, planner.config, only)
    wanted = rows.wanted(sweep)
    folder = Path(wanted[0].config.out).expanduser() / experiment.name
    jobs: dict[tuple[str, int], Job] = {}
    table: dict[str, Planned] = {}
    added: set[str] = set()

    def enter(run: _Run) -> Planned:
        """Complete the run's config, and return its row of the manifest."""
        if run.needs:
            # Run folders are named after this digest, so it is taken of the settings as they are spelled.
            sources = [records.digest(records.setting(each.config.model_dump())) for each in run.needs]
            run.config.fingerprint = {"rows": records.digest(sources)}
            run.config.earlier = [each.config for each in run.needs]
        setting = planner.identify(run.config)
        if run.label not in table:
            is_added = source.extension is not None and run.name in source.extension.rows
            if is_added:
                added.add(run.label)
            reference = stock if source.shipped and not is_added else planner.composer
            inherited = {key: value for each in run.needs for key, value in _changes(each, table[each.label]).items()}
            table[run.label] = _planned(run, setting, inherited, planner.composer, reference)
        return table[run.label]

    for run in rows.made.values():  # each comes after those whose weights it takes
        label, seed = run.label, run.config.seed
        row = enter(run)
        if (label, seed) not in jobs:
            row.seeds.append(seed)
            needs = [jobs[each.label, each.config.seed] for each in run.needs]
            jobs[label, seed] = planner.job(run.config, folder, f"{label} seed={seed}", needs)
    # Rows that this command leaves out may have been run by an earlier one, or on another machine.
    if not rows.swept(sweep):
        own = {key: word for key, word in sweep[0].items() if key not in rows.axes} | {"seed": "seed=0"}
        for label in [label for label in experiment.rows if label not in table]:
            known = len(rows.made)
            with suppress(UserError):  # their data may be out of reach, or the overrides may not fit them
                experiment.with_sources([(label, 0)])
                if known <= MAX_RUNS and all(each in table for each in experiment.rows[label].weights):
                    last = rows.run(label, "", rows.sets[label], own)
                    for run in [*list(rows.made.values())[known:], last]:
                        enter(run)

    overrides = _common_words(sweep, rows.axes)
    base = {label: row for label, row in table.items() if label not in added}
    additions = {}
    if source.extension:
        additions[_file_key(source.path, folder)] = Addition(
            extension=source.extension,
            rows={label: row for label, row in table.items() if label in added},
            command=planner.command,
            budget=budget,
            overrides=overrides,
            beside={label: row.setting for label, row in base.items()},
        )
    own_manifest = Manifest(
        format=records.FORMAT,
        budget=budget,
        command=planner.command,
        rows=base,
        experiment=source.base,
        shipped=source.shipped,
        overrides=overrides,
        additions=additions,
    )
    # Within a turn, seed by seed and long runs first, so that the cores finish together.
    turns = order.by_claims(experiment.claims, {label: job.seconds for (label, _), job in jobs.items()})
    ordered = [
        jobs[key] for key in sorted(jobs, key=lambda key: (jobs[key].stage, turns[key[0]], key[1], -jobs[key].seconds))
    ]
    return Reproduction(folder, distinct(ordered), own_manifest)


def _planned(run: _Run, setting: str, inherited: dict[str, Any], composer: Composer, reference: Composer) -> Planned:
    """Describe a row for the manifest, with the setting that the experiment's file alone gives it.

    The planner fills keys in after composing, such as steps from epochs and the model from weights. So this takes the
    run's completed setting, and puts back the file's value wherever the user's overrides changed the composition.
    """
    given = {key: word for key, word in run.given.items() if key != "seed"}
    asked = composer.config(given)
    composed = _recipe(asked)
    try:
        alone = reference.config(run.alone)
        before = _recipe(alone)
    except UserError:  # the file needs something of the user's, so every key that she set counts as a change
        alone = (
            asked.model_copy(update={"weights": None}) if given.get("weights") != run.alone.get("weights") else asked
        )
        typed = {key for key, word in given.items() if run.alone.get(key) != word}
        before = {key: value for key, value in composed.items() if not typed & {key, key.partition(".")[0]}}
    expected = _recipe(run.config) | {key: before.get(key) for key in recipe.changes(before, composed)}
    if asked.sources != alone.sources:
        names = (each if each.startswith("hf:") else Path(each).name for each in asked.sources)
        inherited = inherited | {"weights": ", ".join(names) or None}
    return Planned(
        setting=setting,
        seeds=[],
        recipe={key: value for key, value in expected.items() if value is not None},
        changes=inherited,
        batch_norm_batch=alone.device_batch or None,
    )


def _recipe(config: Config) -> dict[str, Any]:
    return recipe.of(records.setting(config.model_dump()))


def _changes(run: _Run, planned: Planned) -> dict[str, Any]:
    return planned.changes | recipe.changes(planned.recipe or {}, _recipe(run.config))


def _common_words(sweep: Sequence[Overrides], axes: set[str]) -> list[str]:
    """Return the user's overrides that affect the results of all rows."""
    words = {word: key for own in sweep for key, word in own.items() if key not in {*axes, "seed", "budget"}}
    return sorted(word for word, key in words.items() if key == "weights" or not records.is_incidental(key))


def _file_key(path: Path, folder: Path) -> str:
    """Name a user's file by the way to it from the report, which stays the same when her project is moved."""
    with suppress(ValueError):  # on Windows, no relative path leads to another drive
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    return path.resolve().as_posix()


def _split_off(early: Manifest, base: Experiment, folder: Path) -> dict[str, Addition]:
    """Recover a user's additions from an early manifest, which held them merged into the experiment."""
    merged, (file, *words) = early.experiment, early.words or [""]
    extension = Extension(
        extends=base.name,
        rows={label: row for label, row in merged.rows.items() if label not in base.rows and row.baseline},
        claims=[claim for claim in merged.claims if claim.text not in {each.text for each in base.claims}],
        figures={name: each for name, each in merged.figures.items() if name not in (*base.figures, ADDED_FIGURE)},
    )
    addition = Addition(
        extension=extension,
        rows={label: row for label, row in early.rows.items() if label in extension.rows},
        command=early.command,
        budget=early.budget,
        overrides=_common_words(expand([word for word in words if "=" in word]), _axes(base)),
    )
    return {_file_key(Path(file), folder): addition}


class _Rows:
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
        self.axes = _axes(experiment)
        self.made: dict[tuple[str, str], _Run] = {}  # by label and seed, each after those whose weights it takes

    def wanted(self, sweep: Sequence[Overrides]) -> list[_Run]:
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

    def run(self, name: str, suffix: str, row: Overrides, own: Overrides) -> _Run:
        """Compose one run, and those whose weights it takes. Each is composed once."""
        key, known = (name + suffix, own["seed"]), self._row(name)
        if key not in self.made:
            passed_on = {key: word for key, word in own.items() if not known.weights or self._passes_on(key, row)}
            run = self._composed(name, name + suffix, row, passed_on)
            for earlier, seed in product(known.weights, known.earlier_seeds(run.config.seed)):
                run.needs.append(self.run(earlier, suffix, self.sets[earlier], own | {"seed": f"seed={seed}"}))
            if run.needs:
                defaults.inherit(run.config, row, run.needs[0].config)
                run.config.origin.changes = run.needs[0].config.origin.changes | run.config.origin.changes
            self.made[key] = run
        return self.made[key]

    def _composed(self, name: str, label: str, row: Overrides, own: Overrides) -> _Run:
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
        return _Run(name, label, config, given, merged({}))


def _axes(experiment: Experiment) -> set[str]:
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
    return records.describe({key: value_of(word) for key, word in overrides.items()})
