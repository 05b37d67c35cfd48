"""Runs an experiment, for `classics reproduce` and `classics.reproduce`."""

from typing import Any, cast

from classics.api import dry_run, running
from classics.api.request import ExperimentRequest
from classics.api.running import Outcome
from classics.config.compose import Composer
from classics.config.overrides import Overrides, keyed, value_of
from classics.config.schema import Config
from classics.errors import UserError
from classics.machine import cluster, hardware
from classics.report import assemble, manifest, render
from classics.schema import Budget, checked
from classics.sweep import reproduction
from classics.sweep.launch import launcher_overrides, on_slurm


def configs(request: ExperimentRequest) -> list[Config]:
    """Return each run's config. It is safe on a stranger's file: nothing that the file names is imported or opened."""
    budget, _ = _budget(request)
    return reproduction.configs(request.source.experiment, budget, request.combinations, request.composer, request.rows)


def run(request: ExperimentRequest) -> Outcome:
    """Plan the experiment's runs, and run those that are due. The caller writes the report."""
    source, (budget, hint) = request.source, _budget(request)
    what = f"{source.experiment.name} at budget={budget}"
    if request.dry_run and _waits_for_downloads(request, budget, what):
        return Outcome()

    added = [] if "budget" in request.combinations[0] else [f"budget={budget}"]
    planner = running.planner_for(request, request.command_line(*added))
    stock = Composer("train") if request.config_dirs else request.composer
    plan = reproduction.plan(source, budget, request.combinations, planner, stock, request.rows)
    del planner  # it holds the data
    sweep = running.sweep_for(request, plan.jobs, for_launcher(request))
    writes = cluster.is_leader() and not request.dry_run
    if cluster.is_leader():
        planned = plan.manifest()
        render.check(plan.folder, assemble.outline(planned).figures)
        if writes:
            manifest.write(planned, plan.folder)
    outcome = running.launch(request, sweep, what, hint)
    if writes and not outcome.signal:
        manifest.write(plan.manifest(), plan.folder)  # another command may have used the folder since
        outcome.report_folder = plan.folder
    return outcome


def for_launcher(request: ExperimentRequest) -> Overrides:
    return launcher_overrides(keyed(request.source.experiment.set)) | request.combinations[0]


def _waits_for_downloads(request: ExperimentRequest, budget: Budget, what: str) -> bool:
    composed = configs(request)
    labels = [f"{config.origin.row} seed={config.seed}" for config in composed]
    is_as_listed = not request.source.extension and not request.rows and request.combinations[0].keys() <= {"budget"}
    cost = request.source.experiment.scale(budget).cost if is_as_listed else ""
    return dry_run.waits_for_downloads(what, composed, labels, cost)


def _budget(request: ExperimentRequest) -> tuple[Budget, str]:
    """Return the budget that was asked for, or else the machine's default, and a hint on how to change it."""
    first = for_launcher(request)
    if "budget" in first:
        if any(own["budget"] != first["budget"] for own in request.combinations):
            raise UserError("An experiment runs at one budget at a time.")
        budget = checked(cast(Any, Budget), value_of(first["budget"]), "budget")
        return budget, "Change it with budget=paper, short or demo."
    machine = request.composer.config(launcher_overrides(first)).machine
    fast = on_slurm(request.composer, first) or hardware.accelerator(machine) == "cuda"
    hint = f"That is the default for a {'GPU' if fast else 'CPU'}; change it with budget=paper, short or demo."
    return "paper" if fast else "short", hint
