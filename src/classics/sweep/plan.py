"""Turns configs into jobs. All that can be checked is checked here, before any training starts."""

import math
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch

from classics import records
from classics.config import user_code
from classics.config.compose import Composer
from classics.config.instantiate import create
from classics.config.overrides import Overrides, keyed, value_of
from classics.config.schema import MAX_STEPS, Config
from classics.data.folder import Folder
from classics.data.images import Contents, Images
from classics.data.settings import Views
from classics.errors import UserError
from classics.machine import cluster
from classics.sweep.estimate import Size
from classics.training import build, measure, provenance
from classics.training.compiling import repays_compiling
from classics.training.job import Job
from classics.weights import defaults, nets
from classics.weights.sources import open_source
from classics.weights.trained import Trained

PROTOCOL = {f"eval.{key}" for key in (*Views.model_fields, "timesteps", "steps", "images", "shots")}


class Planner:
    def __init__(self, composer: Composer, import_paths: Sequence[Path], command: str) -> None:
        self.composer, self.command = composer, command
        self.import_paths = [str(path.resolve()) for path in import_paths]
        user_code.make_importable(self.import_paths)
        self.open = cache(open_source)
        self._contents: dict[str, Contents] = {}
        self._checked: dict[str, tuple[Size, str]] = {}

    def config(self, given: Overrides, own: Overrides) -> Config:
        """The config for `given`, noting how the user's `own` part of them changes the recipe."""
        given = keyed(cluster.torchrun_overrides()) | given
        seed = value_of(given.get("seed", ""))
        # Composing is slow, so seeds share one composition unless another key may refer to the seed.
        shared = seed.isdigit() and len(seed) < 10 and not any("${" in word for word in given.values())
        config = self.composer.config(_without(given, ["seed"]) if shared else given)
        if shared:
            config.seed = int(seed)
        changing = [key for key in own if key not in ("seed", "budget", "recipe") and _is_recipe_key(key)]
        changes = {}
        if changing:
            unchanged = keyed([f"recipe={config.recipe}"]) | _without(given, ["seed", *changing, "machine"])
            before = _recipe(self.composer.config(unchanged))
            changes = {key: value for key, value in _recipe(config).items() if before.get(key) != value}
        if config.weights:
            defaults.adopt(config, given, self.sources(config)[0])
            if "weights" in own and config.recipe:
                changes["weights"] = ", ".join(
                    each.published_as or each.file.parent.name for each in self.sources(config)
                )
        config.origin = config.origin.model_copy(update={"command": self.command, "changes": changes})
        return config

    def sources(self, config: Config) -> list[Trained]:
        return [self.open(source) for source in config.sources]

    def identify(self, config: Config) -> str:
        """Complete the config from its inputs, and return the hash that all its seeds share."""
        data = self._read(config)
        if config.trains and not data.sizes[0]:
            raise UserError(f"{data.root} has no training images.")
        if not data.sizes[1]:
            raise UserError(f"{data.root} has no test images. Add some, or with no val folder raise data.holdout.")
        if config.epochs:
            config.steps = min(MAX_STEPS, math.ceil(config.epochs * data.sizes[0] / config.batch_size))
        config.fingerprint = provenance.fingerprint(config, data, self.sources(config))
        return records.digest(records.setting(config.model_dump()))

    def job(self, config: Config, parent: Path, label: str, needs: Sequence[Job] = ()) -> Job:
        if not config.model.get("_target_"):
            open_source(None)
        setting = self.identify(config)
        data = self._read(config)
        if setting not in self._checked:
            net = build.net(config, data, self.sources(config), planning=True)
            task = build.task(config, net, data)
            task.configure_optimizers()
            nets.check_dense(net, data.views, data.image_shape)
            measure.check(config, net, data, build.classifies(config))
            build.schedule(config)
            self._checked[setting] = Size.of(task, data), getattr(net, "adaptation", "")
        size, adaptation = self._checked[setting]
        if config.recipe:
            notes = {"model": adaptation, "contents": " ".join(data.whole.notes)}
            config.departures |= {key: text for key, text in notes.items() if text}
        mark = records.digest([setting, config.seed])
        slug = re.sub(r"[^\w.]+", "-", label.replace("=", ""), flags=re.ASCII).strip("-.")[:80]
        parent = parent.expanduser().resolve()
        if isinstance(data, Folder) and parent.is_relative_to(data.root.resolve()):
            raise UserError(f"{parent} lies among the images, and would count as a class. Choose another out=.")
        folder = next(parent.glob(f"*-{mark}"), parent / f"{slug or 'run'}-{mark}")
        return Job(
            config=config,
            folder=folder,
            label=label,
            import_paths=self.import_paths,
            seconds=size.seconds(config, data.sizes[1] * max(1, len(needs)), measure.passes(config, data)),
            bytes=size.bytes(config),
            repays_compiling=repays_compiling(config, size.activations),
            multiply_adds=size.counts.multiply_adds * max(1, len(needs)),
            notes=list(data.whole.notes),
            needs=[job.folder for job in needs],
            stage=max((job.stage + 1 for job in needs), default=0),
        )

    def _read(self, config: Config) -> Images:
        """Each data set is read once, however many subsets of it the sweep takes."""
        data = build.data(config)
        key = records.digest({key: config.data.get(key) for key in ("_target_", "root", "holdout")})
        if key not in self._contents:
            self._check_names(config)
            self._contents[key] = data.whole
        data.whole = self._contents[key]
        build.adapt(data, config, self.sources(config))
        return data

    def _check_names(self, config: Config) -> None:
        """What needs no data, so that a typo does not wait for a download."""
        if str(config.model.get("_target_")).startswith("classics."):
            with torch.device("meta"):
                create("model", config.model, **({"image_size": config.image_size} if config.image_size else {}))


def _without(overrides: Overrides, keys: Sequence[str]) -> Overrides:
    """Dropping a group's choice drops the overrides of its keys too."""
    return {key: word for key, word in overrides.items() if key not in keys and key.partition(".")[0] not in keys}


def _is_recipe_key(key: str) -> bool:
    is_setting = not records.is_incidental(key) and key.partition(".")[0] not in ("machine", "measure", "eval")
    return is_setting or key in PROTOCOL


def _recipe(config: Config) -> dict[str, Any]:
    return {key: value for key, value in records.setting(config.model_dump()).items() if _is_recipe_key(key)}
