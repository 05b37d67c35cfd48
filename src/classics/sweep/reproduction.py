"""Plans the runs that an experiment needs at a budget, given the user's overrides."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from classics import records, run_identity
from classics.config.compose import Composer
from classics.config.overrides import Overrides, expand
from classics.config.schema import Config
from classics.errors import UserError
from classics.experiment import ADDED_FIGURE, MAX_RUNS, Experiment, Extension, Source
from classics.report import manifest, recipe
from classics.report.manifest import Addition, Manifest, Planned
from classics.schema import Budget
from classics.sweep import order
from classics.sweep.plan import Planner
from classics.sweep.rows import Rows, Run, axes_of
from classics.training.job import Job, distinct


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


def configs(
    experiment: Experiment, budget: Budget, sweep: Sequence[Overrides], composer: Composer, only: Sequence[str] = ()
) -> list[Config]:
    """Compose the config of every run. Nothing that the file names is imported, opened or downloaded."""
    rows = Rows(experiment, budget, lambda given, _own: composer.config(given), only)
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
    rows = Rows(experiment, budget, planner.config, only)
    wanted = rows.wanted(sweep)
    folder = Path(wanted[0].config.out).expanduser() / experiment.name
    jobs: dict[tuple[str, int], Job] = {}
    table: dict[str, Planned] = {}
    added: set[str] = set()

    def enter(run: Run) -> Planned:
        """Complete the run's config, and return its row of the manifest."""
        if run.needs:
            # Run folders are named after this digest, so it is taken of the settings as they are spelled.
            sources = [run_identity.digest(run_identity.setting(each.config.model_dump())) for each in run.needs]
            run.config.fingerprint = {"rows": run_identity.digest(sources)}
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


def _planned(run: Run, setting: str, inherited: dict[str, Any], composer: Composer, reference: Composer) -> Planned:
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
    return recipe.of(run_identity.setting(config.model_dump()))


def _changes(run: Run, planned: Planned) -> dict[str, Any]:
    return planned.changes | recipe.changes(planned.recipe or {}, _recipe(run.config))


def _common_words(sweep: Sequence[Overrides], axes: set[str]) -> list[str]:
    """Return the user's overrides that affect the results of all rows."""
    words = {word: key for own in sweep for key, word in own.items() if key not in {*axes, "seed", "budget"}}
    return sorted(word for word, key in words.items() if key == "weights" or not run_identity.is_incidental(key))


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
        overrides=_common_words(expand([word for word in words if "=" in word]), axes_of(base)),
    )
    return {_file_key(Path(file), folder): addition}
