"""`classics evaluate`"""

import shlex
from argparse import Namespace
from pathlib import Path

from classics import records
from classics.api import dry_run, running
from classics.api.request import SweepRequest
from classics.cli.configs import print_configs
from classics.config.compose import Composer
from classics.config.overrides import Overrides, key_of, keyed, quoted, value_of
from classics.config.schema import Config
from classics.console.terminal import say, shortest
from classics.errors import UserError
from classics.files import read_yaml
from classics.sweep import downloads
from classics.sweep.plan import Planner
from classics.training.job import distinct
from classics.weights.trained import Trained
from classics.weights.training_photos import knows_photos


def main(arguments: Namespace) -> int:
    request = arguments.request
    composer, combinations, planner = request.composer, request.combinations, running.planner_for(request, "")
    if request.dry_run and _weights_are_missing(request):
        return 0
    prepared = [_prepare(planner, own) for own in combinations]
    if arguments.cfg:
        return print_configs(arguments.cfg, [config for config, _ in prepared], composer, combinations[0])

    if request.dry_run:
        labels = [_label(*each) for each in prepared]
        if dry_run.waits_for_downloads("Evaluating", [config for config, _ in prepared], labels):
            return 0
    planned = [planner.job(config, Path(config.out), _label(config, trained)) for config, trained in prepared]
    jobs = distinct(planned)
    what = f"Evaluating in {prepared[0][0].eval.precision}"
    sums_every_term = "eval.timesteps" not in jobs[0].config.idle and jobs[0].config.eval.timesteps is None
    hint = "For an estimate, add eval.timesteps=16 data.test_size=256." if sums_every_term else ""
    del planner, prepared  # they hold the data and the weights
    outcome = running.launch(request, running.sweep_for(request, jobs, combinations[0]), what, hint)
    for job in outcome.jobs:
        if job.finished:
            say(f"Result: {shortest(job.folder / records.RESULT)}")
    return outcome.exit_code


def _weights_are_missing(request: SweepRequest) -> bool:
    """Name the weights that are yet to be downloaded. Which data they need is known only after that."""
    named = (source for own in request.combinations for source in _named(request.composer, own))
    if missing := [source for source in dict.fromkeys(named) if downloads.is_on_hub_only(source)]:
        say(f"To download: {', '.join(missing)} from the Hugging Face hub, and then perhaps their data set.")
        say(dry_run.NOTHING_STARTED)
    return bool(missing)


def _named(composer: Composer, own: Overrides) -> list[str]:
    return composer.config({key: own[key] for key in own if key == "weights"}).sources


def _prepare(planner: Planner, own: Overrides) -> tuple[Config, Trained]:
    """Return the config, with the data, task and pixels that the weights name, and the first of those weights."""
    named = _named(planner.composer, own)
    trained = planner.open(named[0] if named else None)
    brought = [f"{group}={getattr(trained, group)}" for group in ("data", "task") if group not in own]
    for word in brought:
        if value_of(word) not in {*planner.composer.search_path.options(key_of(word))} - {"custom"}:
            word = word.replace("data=datasets", "data=custom")
            raise UserError(f"{trained.name} was trained with {word}. Say what to use instead, with {key_of(word)}=.")
    if trained.pixels:
        brought.append(f"augment.pixels={quoted(str(trained.pixels))}")
    if trained.pixels in ("grey", "binary"):
        brought.append("eval.batch_size=1000")
    if value_of((keyed(brought) | own)["data"]) == "folder":
        brought += _for_folder([planner.open(each) for each in named])
    elif "data" not in own and trained.data == "npz":
        brought += _trained_root(trained)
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
    return _trained_root(sources[0])


def _trained_root(trained: Trained) -> list[str]:
    """Return the override that names the data which a run was trained on, if its config lies beside the weights."""
    path = trained.file.with_name(records.CONFIG)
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
