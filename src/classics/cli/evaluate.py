"""`classics evaluate`"""

import shlex
from argparse import Namespace
from pathlib import Path

from classics import records
from classics.cli import sweeping
from classics.cli.terminal import say, shortest
from classics.engine.compose import Composer
from classics.engine.config import Config
from classics.engine.overrides import Overrides, key_of, keyed, quoted, value_of
from classics.engine.plan import Planner
from classics.engine.sweep import Sweep
from classics.engine.trust import model_of
from classics.errors import UserError
from classics.pretrained.sources import open_source
from classics.pretrained.trained import Trained


def main(arguments: Namespace) -> int:
    combinations = sweeping.combinations(arguments)
    composer = Composer("evaluate", arguments.config_dir)
    planner = Planner(composer, sweeping.import_paths(arguments), "")
    prepared = [_prepare(planner, own) for own in combinations]
    if arguments.cfg:
        return sweeping.print_configs(arguments.cfg, [config for config, _ in prepared], composer, combinations[0])

    planned = [planner.job(config, Path(config.out), _label(trained), trained) for config, trained in prepared]
    jobs = list({job.folder: job for job in planned}.values())
    what = f"Evaluating in {prepared[0][0].eval.precision}"
    code = sweeping.launch(Sweep(jobs, composer, combinations[0]), what)
    for job in jobs:
        if job.finished:
            say(f"Result: {shortest(job.folder / records.RESULT)}")
    return code


def _prepare(planner: Planner, own: Overrides) -> tuple[Config, Trained]:
    trained = open_source(planner.composer.config({key: own[key] for key in own if key == "weights"}).weights)
    brought = [f"{group}={getattr(trained, group)}" for group in ("data", "task") if group not in own]
    for word in brought:
        if value_of(word) not in planner.composer.loader.get_group_options(key_of(word)):
            raise UserError(f"{trained.file} was trained with {word}. Say what to use instead, with {key_of(word)}=.")
    if trained.pixels:
        brought += [f"augment.pixels={quoted(str(trained.pixels))}", "eval.batch_size=1000"]
    config = planner.config(keyed(brought) | own, {})
    config.model = model_of(trained, config.model)
    config.departures = {}
    config.origin.command = shlex.join(["classics", "evaluate", *own.values()])
    return config, trained


def _label(trained: Trained) -> str:
    return f"evaluate {trained.file.parent.name if trained.file.name == records.WEIGHTS else trained.file.stem}"
