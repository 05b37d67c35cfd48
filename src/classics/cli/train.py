"""`classics train`"""

import shlex
from argparse import Namespace
from pathlib import Path

from classics import records
from classics.cli import sweeping
from classics.cli.terminal import say, shortest
from classics.engine.compose import Composer
from classics.engine.config import Config
from classics.engine.plan import Planner
from classics.engine.sweep import Sweep


def main(arguments: Namespace) -> int:
    combinations = sweeping.combinations(arguments)
    composer = Composer("train", arguments.config_dir)
    command = sweeping.command_line(["train", *["-m"] * arguments.multirun], arguments)
    planner = Planner(composer, sweeping.import_paths(arguments), command)
    configs = [planner.config(own, own) for own in combinations]
    if arguments.cfg:
        return sweeping.print_configs(arguments.cfg, configs, composer, combinations[0])

    planned = [planner.job(config, Path(config.out), _label(config)) for config in configs]
    jobs = list({job.folder: job for job in planned}.values())
    budgets = dict.fromkeys(str(config.budget) for config in configs)
    hint = "" if "budget" in combinations[0] else "Add budget=short or budget=demo for a shorter schedule."
    what = f"{configs[0].recipe} at budget={','.join(budgets)}"
    code = sweeping.launch(Sweep(jobs, composer, combinations[0]), what, hint)
    if len(jobs) == 1:
        say(f"Run folder: {shortest(jobs[0].folder)}")
    elif code < 128:
        say(f"For a table and curves: classics report {shlex.quote(str(shortest(jobs[0].folder.parent)))}")
    return code


def _label(config: Config) -> str:
    budget = "" if config.budget == "paper" else config.budget
    changes = config.origin.changes
    if "task._target_" in changes:  # its other keys came with it
        changes = {key: value for key, value in changes.items() if key == "task._target_" or "task." not in key}
    words = (config.recipe, budget, records.describe(changes), f"seed={config.seed}")
    return " ".join(filter(None, words))
