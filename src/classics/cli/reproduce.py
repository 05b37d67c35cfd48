"""`classics reproduce`"""

from argparse import Namespace
from typing import Any, cast

from classics import records
from classics.cli import report, sweeping, using
from classics.config.compose import Composer
from classics.config.overrides import expand, value_of
from classics.errors import UserError
from classics.files import write_json
from classics.machine import cluster, hardware
from classics.schema import Budget, checked
from classics.sweep import reproduction
from classics.sweep.launch import Sweep, launcher_overrides, on_slurm
from classics.sweep.plan import Planner


def main(arguments: Namespace) -> int:
    experiment = arguments.loaded
    combinations = expand(arguments.overrides)
    first = combinations[0]
    composer = Composer("train", arguments.config_dir)
    words = ["reproduce", arguments.experiment]
    if "budget" in first:
        if any(own["budget"] != first["budget"] for own in combinations):
            raise UserError("An experiment runs at one budget at a time.")
        budget = checked(cast(Any, Budget), value_of(first["budget"]), "budget")
        hint = "Change it with budget=paper, short or demo."
    else:
        machine = composer.config(launcher_overrides(first)).machine
        fast = on_slurm(composer, first) or hardware.accelerator(machine) == "cuda"
        budget = "paper" if fast else "short"
        words.append(f"budget={budget}")
        hint = f"That is the default for a {'GPU' if fast else 'CPU'}; change it with budget=paper, short or demo."

    command = sweeping.command_line(words, arguments)
    planner = Planner(composer, using.import_paths(arguments, arguments.path.parent), command)
    plan = reproduction.plan(experiment, budget, combinations, planner)
    if arguments.cfg:
        return sweeping.print_configs(arguments.cfg, [job.config for job in plan.jobs], composer, first)

    sweep = Sweep(plan.jobs, composer, first)
    if cluster.is_leader():
        plan.folder.mkdir(parents=True, exist_ok=True)
        write_json(plan.folder / records.SWEEP, plan.manifest)
    code = sweeping.launch(sweep, f"{experiment.name} at budget={budget}", hint)
    if cluster.is_leader() and not sweep.signal:
        write_json(plan.folder / records.SWEEP, plan.manifest)  # another command may have used the folder since
        report.write(plan.folder)
    return code
