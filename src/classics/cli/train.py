"""`classics train`"""

import shlex
from argparse import Namespace
from pathlib import Path

from classics import records
from classics.cli import sweeping, using
from classics.config.compose import Composer
from classics.config.overrides import Overrides, value_of
from classics.config.schema import Config
from classics.console.terminal import say, shortest
from classics.sweep.launch import Sweep
from classics.sweep.plan import Planner
from classics.training.job import distinct


def main(arguments: Namespace) -> int:
    composer = Composer("train", arguments.config_dir)
    combinations = composer.combinations(arguments.overrides, arguments.multirun)
    command = sweeping.command_line(["train", *["-m"] * arguments.multirun], arguments)
    planner = Planner(composer, using.import_paths(arguments), command)
    configs = [planner.config(own, own) for own in combinations]
    if arguments.cfg:
        return sweeping.print_configs(arguments.cfg, configs, composer, combinations[0])

    swept = [key for key, word in combinations[0].items() if any(own.get(key) != word for own in combinations)]
    labels = (_label(config, own, swept) for config, own in zip(configs, combinations, strict=True))
    planned = [planner.job(config, Path(config.out), label) for config, label in zip(configs, labels, strict=True)]
    jobs = distinct(planned)
    budgets = dict.fromkeys(str(config.budget) for config in configs)
    hint = "" if "budget" in combinations[0] else "Add budget=short or budget=demo for a shorter schedule."
    what = f"{configs[0].recipe} at budget={','.join(budgets)}"
    code = sweeping.launch(Sweep(jobs, composer, combinations[0]), what, hint)
    if len(jobs) == 1:
        say(f"Run folder: {shortest(jobs[0].folder)}")
    elif code < 128:
        say(f"For a table and curves: classics report {shlex.quote(str(shortest(jobs[0].folder.parent)))}")
    return code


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
    words = (config.recipe, budget, records.describe(changes), f"seed={config.seed}")
    return " ".join(filter(None, words))
