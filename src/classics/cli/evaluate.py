"""`classics evaluate`"""

import shlex
from argparse import Namespace
from pathlib import Path

from classics import records
from classics.cli import sweeping, using
from classics.config.compose import Composer
from classics.config.overrides import Overrides, key_of, keyed, quoted, value_of
from classics.config.schema import Config
from classics.console.terminal import say, shortest
from classics.errors import UserError
from classics.files import read_yaml
from classics.sweep.launch import Sweep
from classics.sweep.plan import Planner
from classics.training.job import distinct
from classics.weights.trained import Trained
from classics.weights.training_photos import knows_photos


def main(arguments: Namespace) -> int:
    composer = Composer("evaluate", arguments.config_dir)
    combinations = composer.combinations(arguments.overrides, arguments.multirun)
    planner = Planner(composer, using.import_paths(arguments), "")
    prepared = [_prepare(planner, own) for own in combinations]
    if arguments.cfg:
        return sweeping.print_configs(arguments.cfg, [config for config, _ in prepared], composer, combinations[0])

    planned = [planner.job(config, Path(config.out), _label(config, trained)) for config, trained in prepared]
    jobs = distinct(planned)
    what = f"Evaluating in {prepared[0][0].eval.precision}"
    sums_every_term = "eval.timesteps" not in jobs[0].config.idle and jobs[0].config.eval.timesteps is None
    hint = "For an estimate, add eval.timesteps=16 data.test_size=256." if sums_every_term else ""
    code = sweeping.launch(Sweep(jobs, composer, combinations[0]), what, hint)
    for job in jobs:
        if job.finished:
            say(f"Result: {shortest(job.folder / records.RESULT)}")
    return code


def _prepare(planner: Planner, own: Overrides) -> tuple[Config, Trained]:
    """Return the config, with the data, task and pixels that the weights name, and the first of those weights."""
    named = planner.composer.config({key: own[key] for key in own if key == "weights"}).sources
    trained = planner.open(named[0] if named else None)
    brought = [f"{group}={getattr(trained, group)}" for group in ("data", "task") if group not in own]
    for word in brought:
        if value_of(word) not in {*planner.composer.search_path.options(key_of(word))} - {"custom"}:
            raise UserError(f"{trained.name} was trained with {word}. Say what to use instead, with {key_of(word)}=.")
    if trained.pixels:
        brought.append(f"augment.pixels={quoted(str(trained.pixels))}")
    if trained.pixels in ("grey", "binary"):
        brought.append("eval.batch_size=1000")
    if value_of((keyed(brought) | own)["data"]) == "folder":
        brought += _for_folder([planner.open(each) for each in named])
    config = planner.config(keyed(brought) | own, own)
    config.departures = {}
    config.origin.command = shlex.join(["classics", "evaluate", *own.values()])
    return config, trained


def _for_folder(sources: list[Trained]) -> list[str]:
    """Return the overrides for testing on photos: by default, those of the folder that the weights were trained on.

    Weights that saw none of the user's photos are tested on all of a folder. Others get those that they did not see.
    """
    if not any(map(knows_photos, sources)):
        return ["data.holdout=1"]
    path = sources[0].file.with_name(records.CONFIG)
    data = read_yaml(path).get("data") if path.exists() else None
    root = data.get("root") if isinstance(data, dict) else None
    return [f"data.root={quoted(root)}"] if isinstance(root, str) and "${" not in root else []


def _label(config: Config, trained: Trained) -> str:
    if config.sources[1:]:
        return f"evaluate {len(config.sources)} nets"
    own_name = trained.file.parent.name if trained.file.name == records.WEIGHTS else trained.file.stem
    if not trained.published_as:
        return f"evaluate {own_name}"
    repository, at, revision = trained.published_as.partition("@")
    return f"evaluate {Path(repository).name}{at}{revision.replace('/', '-')}"
