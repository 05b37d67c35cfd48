"""Trains one net or a sweep, for `classics train` and `classics.train`."""

from collections.abc import Sequence
from pathlib import Path

from classics import run_identity
from classics.api import dry_run, running
from classics.api.request import SweepRequest
from classics.api.running import Outcome
from classics.config.overrides import Overrides, value_of
from classics.config.schema import Config
from classics.sweep.plan import Planner
from classics.training.job import Job, distinct


def configs(request: SweepRequest) -> list[Config]:
    planner = running.planner_for(request, request.command_line())
    return [planner.config(own, own) for own in request.combinations]


def run(request: SweepRequest) -> Outcome:
    combinations = request.combinations
    if request.dry_run:
        composed = [request.composer.config(own) for own in _differing_in_downloads(combinations)]
        labels = [" ".join(own.values()) or str(composed[0].recipe) for own in combinations]
        if dry_run.waits_for_downloads(_what(composed), composed, labels):
            return Outcome()
    jobs = distinct(jobs_for(running.planner_for(request, request.command_line()), combinations))
    hint = "" if "budget" in combinations[0] else "Add budget=short or budget=demo for a shorter schedule."
    sweep = running.sweep_for(request, jobs, combinations[0])
    return running.launch(request, sweep, _what([job.config for job in jobs]), hint)


def jobs_for(planner: Planner, combinations: Sequence[Overrides]) -> list[Job]:
    """Return one job for each combination of overrides."""
    swept = [key for key, word in combinations[0].items() if any(own.get(key) != word for own in combinations)]
    jobs = []
    for own in combinations:
        config = planner.config(own, own)
        jobs.append(planner.job(config, Path(config.out), _label(config, own, swept)))
    return jobs


def _differing_in_downloads(combinations: Sequence[Overrides]) -> list[Overrides]:
    """Return one of each set of combinations that differ only in their seed and in their optimiser's arguments."""

    def rest(own: Overrides) -> tuple[str, ...]:
        return tuple(word for key, word in own.items() if key != "seed" and not key.startswith("optimizer."))

    return list({rest(own): own for own in combinations}.values())


def _what(configs: Sequence[Config]) -> str:
    return f"{configs[0].recipe} at budget={','.join(dict.fromkeys(str(config.budget) for config in configs))}"


def _label(config: Config, own: Overrides, swept: list[str]) -> str:
    """Name a run by its recipe, its budget, what the user changed, and its seed."""
    budget = "" if config.budget == "paper" else config.budget
    changes = config.origin.changes | {
        key: value_of(own[key]) for key in swept if key.startswith("machine.") and key in own
    }
    for group in ("task.", "model."):
        if f"{group}_target_" in changes:
            kept = (key for key in changes if key == f"{group}_target_" or not key.startswith(group) or key in own)
            changes = {key: changes[key] for key in kept}  # its other keys came with it
    words = (config.recipe, budget, run_identity.describe(changes), f"seed={config.seed}")
    return " ".join(filter(None, words))
