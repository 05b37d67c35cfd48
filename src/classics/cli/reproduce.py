"""`classics reproduce`"""

from argparse import Namespace
from collections.abc import Sequence
from typing import Any, cast

from classics import experiment as experiments
from classics.cli import report, sweeping, using
from classics.config.compose import Composer
from classics.config.overrides import Overrides, expand, keyed, taken, value_of
from classics.errors import UserError
from classics.machine import cluster, hardware
from classics.report import assemble, manifest, render
from classics.schema import Budget, checked
from classics.sweep import reproduction
from classics.sweep.launch import Sweep, launcher_overrides, on_slurm
from classics.sweep.plan import Planner


def main(arguments: Namespace) -> int:
    rows, overrides = taken("rows", arguments.overrides)
    only, combinations = reproduction.named_rows(rows, arguments.loaded), expand(overrides)
    first = launcher_overrides(keyed(arguments.loaded.set)) | combinations[0]
    composer = Composer("train", arguments.config_dir)
    budget, hint = _budget(first, combinations, composer)
    if arguments.cfg:  # safe on a stranger's file: only the planner, below, imports or opens what the file names
        configs = reproduction.configs(arguments.loaded, budget, combinations, composer, only)
        return sweeping.print_configs(arguments.cfg, configs, composer, first)

    source = experiments.read(arguments.path, arguments.config_dir)
    words = ["reproduce", arguments.experiment]
    if "budget" not in first:
        words.append(f"budget={budget}")
    planner = Planner(
        composer, using.import_paths(arguments, source.path.parent), sweeping.command_line(words, arguments)
    )
    stock = Composer("train") if arguments.config_dir else composer
    plan = reproduction.plan(source, budget, combinations, planner, stock, only)
    sweep = Sweep(plan.jobs, composer, first)
    if cluster.is_leader():
        planned = plan.manifest()
        render.check(plan.folder, assemble.outline(planned).figures)
        manifest.write(planned, plan.folder)
    code = sweeping.launch(sweep, f"{source.experiment.name} at budget={budget}", hint)
    if cluster.is_leader() and not sweep.signal:
        manifest.write(plan.manifest(), plan.folder)  # another command may have used the folder since
        report.write(plan.folder)
    return code


def _budget(first: Overrides, combinations: Sequence[Overrides], composer: Composer) -> tuple[Budget, str]:
    """Return the budget that was asked for, or else the machine's default, and a hint on how to change it."""
    if "budget" in first:
        if any(own["budget"] != first["budget"] for own in combinations):
            raise UserError("An experiment runs at one budget at a time.")
        budget = checked(cast(Any, Budget), value_of(first["budget"]), "budget")
        return budget, "Change it with budget=paper, short or demo."
    machine = composer.config(launcher_overrides(first)).machine
    fast = on_slurm(composer, first) or hardware.accelerator(machine) == "cuda"
    hint = f"That is the default for a {'GPU' if fast else 'CPU'}; change it with budget=paper, short or demo."
    return "paper" if fast else "short", hint
