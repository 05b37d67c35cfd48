"""`classics evaluate`"""

import shlex
from argparse import Namespace
from pathlib import Path

from classics import records
from classics.cli import sweeping
from classics.cli.terminal import say, shortest
from classics.engine.compose import Composer
from classics.engine.config import Config
from classics.engine.overrides import Overrides, keyed
from classics.engine.plan import Planner
from classics.engine.sweep import Sweep
from classics.engine.user_code import targets
from classics.errors import UserError
from classics.pretrained.sources import open_source
from classics.pretrained.trained import Trained

# A file may name only these by itself. Any other class is code, which the user must ask for.
OUR_MODELS = ("classics.models.resnet.CifarResNet",)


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
    source = planner.config(own, {}).weights
    if not source:
        raise UserError("Say which weights to evaluate: weights=RUN_FOLDER or weights=akamaster:FILE.")
    trained = open_source(source)
    known = trained.data in planner.composer.loader.get_group_options("data")
    if not known and "data" not in own:
        raise UserError(f"{trained.file} was trained on '{trained.data}'. Say which data to test on, with data=.")
    config = planner.config(keyed([f"data={trained.data}"] * known) | own, {})
    asked = {key: value for key, value in config.model.items() if value is not None}
    config.model = trained.model | asked
    for name in targets(config.model):
        if name not in (*OUR_MODELS, *targets(asked)):
            raise UserError(
                f"{trained.file} is for the model {name}, and a file cannot have code imported by itself. "
                f"If you trust that class, add {shlex.quote(f'model._target_={name}')}."
            )
    config.departures = {}
    config.origin.command = shlex.join(["classics", "evaluate", *own.values()])
    return config, trained


def _label(trained: Trained) -> str:
    return f"evaluate {trained.file.parent.name if trained.file.name == records.WEIGHTS else trained.file.stem}"
