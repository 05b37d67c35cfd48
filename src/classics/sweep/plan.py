"""Turns configs into jobs. All that can be checked is checked here, before any training starts."""

import math
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from classics import records
from classics.config import user_code
from classics.config.compose import Composer
from classics.config.instantiate import create, unaccepted
from classics.config.overrides import Overrides, keyed, value_of
from classics.config.schema import MAX_STEPS, SPECS, Config
from classics.config.user_code import without_breakpoints
from classics.data.folder import Folder
from classics.data.foreign import ForeignData
from classics.data.images import Contents, Images
from classics.data.leaks import Seen
from classics.errors import UserError
from classics.machine import cluster, hardware
from classics.models.registry import is_ours
from classics.report import recipe
from classics.sweep import checks, reuse
from classics.training import build, measure, provenance
from classics.training.job import Job
from classics.weights import defaults
from classics.weights.sources import open_source
from classics.weights.trained import Trained
from classics.weights.training_photos import seen_by

SUBSETS = ("train_size", "val_size", "test_size", "prepared", "mirrors")  # keys of data that leave its contents alone
NEW_VERSION = "The code or the inputs have changed since earlier runs of this setting. Those are kept, and not used."


class Planner:
    def __init__(self, composer: Composer, import_paths: Sequence[Path], command: str) -> None:
        self.composer, self.command = composer, command
        self.import_paths = [str(path.resolve()) for path in import_paths]
        user_code.search_in(self.import_paths)
        self.open, self._stored_runs = cache(open_source), cache(reuse.stored_runs)
        self._contents: dict[str, Contents] = {}
        self._seen: dict[tuple[str, ...], Seen] = {}
        self._checked: dict[str, checks.Checked] = {}
        self._families: dict[str, reuse.Family] = {}
        self._folders: dict[tuple[Path, str, int], Path] = {}

    def config(self, given: Overrides, own: Overrides) -> Config:
        """Return the config for `given`, noting how the user's `own` part of them changes the recipe."""
        given = keyed(cluster.torchrun_overrides()) | given
        seed = value_of(given.get("seed", ""))
        # Composing is slow, so seeds share one composition unless another key may refer to the seed.
        shared = seed.isdigit() and len(seed) < 10 and not any("${" in word for word in given.values())
        composed = _without(given, ["seed"]) if shared else given
        config = self.composer.config(composed)
        if shared:
            config.seed = int(seed)
        config.typed = {*own, *self.composer.keys_in_users_files(given)}
        variables = (key for key in own if self.composer.is_idle_variable(composed, key))
        config.idle = dict.fromkeys(variables, "no key of this run is derived from it")

        changes = {}
        changing = [key for key in own if key not in ("seed", "budget", "recipe") and _is_recipe_key(key)]
        if changing and config.recipe:
            unchanged = keyed([f"recipe={config.recipe}"]) | _without(given, ["seed", *changing, "machine"])
            usual = self.composer.config(unchanged)
            before, now = _recipe(usual), _recipe(config)
            changes = {key: value for key, value in now.items() if before.get(key) != value}
            changes |= {key: None for key in own if key in before and key not in now}
            config.usual_model = usual.model
        if config.weights:
            defaults.adopt(config, given, self.sources(config)[0])
            if "weights" in own and config.recipe:
                names = (each.published_as or each.file.parent.name for each in self.sources(config))
                changes["weights"] = ", ".join(names)
        config.origin = config.origin.model_copy(update={"command": self.command, "changes": changes})
        return config

    def sources(self, config: Config) -> list[Trained]:
        return [self.open(source) for source in config.sources]

    def complete(self, config: Config) -> Images:
        """Fill in what depends on the user's classes and on the data, and return the data."""
        if not config.model.get("_target_") and not build.is_own_net(config):
            open_source(None)
        _drop_arguments_of_other_classes(config)
        if build.is_own_net(config):
            config.model = config.task
        data = self._read(config)
        if config.trains and not data.sizes[0]:
            raise UserError(f"{data.root} has no training images.")
        if not data.sizes[1]:
            advice = "Add some, or with no val folder raise data.holdout."
            raise UserError(" ".join([f"{data.root} has no test images.", *data.whole.notes, advice]))
        if isinstance(data, ForeignData):
            config.batch_size = data.batch_size * config.accumulate * config.machine.world
        if config.epochs:
            config.steps = data.steps = min(MAX_STEPS, math.ceil(config.epochs * data.sizes[0] / config.batch_size))
        return data

    def identify(self, config: Config) -> str:
        """Complete the config from its inputs, and return the hash that all its seeds share."""
        with without_breakpoints():
            family = self._family(config, self.complete(config))
            config.fingerprint = {k: v for k, v in config.fingerprint.items() if k not in provenance.OF_CODE}
            config.fingerprint |= family.version
        return records.digest(records.canonical(records.setting(config.model_dump())))

    def job(self, config: Config, parent: Path, label: str, needs: Sequence[Job] = ()) -> Job:
        setting, data = self.identify(config), self._read(config)
        if setting not in self._checked:
            with without_breakpoints():
                self._checked[setting] = checks.check(config, data, self.sources(config))
        checked, family = self._checked[setting], self._families[self._family_key(config)]
        checks.check_incidental(config, checked)
        config.idle |= checked.idle
        if config.recipe:
            stated = {"model": checked.adaptation, "contents": " ".join(data.whole.notes)}
            config.departures |= {key: text for key, text in stated.items() if text}

        parent = parent.expanduser().resolve()
        if isinstance(data, Folder) and parent.is_relative_to(data.root.resolve()):
            raise UserError(f"{parent} lies among the images, and would count as a class. Choose another out=.")
        if folder := family.folder_of(config.seed):
            if cluster.is_leader():
                with without_breakpoints():
                    family.vouch_for(folder)
        else:
            folder = self._folders.setdefault((parent, setting, config.seed), _new_folder(config, parent, label))
        result, size, nets = folder / records.RESULT, checked.size, max(1, len(needs))
        lacking = reuse.lacking(folder, config) if result.exists() else None
        done = config.model_copy(update={"steps": 0}) if lacking == "measurements" else config
        work = done, data.sizes[1] * nets, measure.passes(config, data)
        notes = [
            *hardware.notes(config.machine.accelerator),
            *data.whole.notes,
            *checked.notes,
            *size.memory_notes(config),
        ]
        return Job(
            config=config,
            folder=folder,
            label=label,
            import_paths=self.import_paths,
            seconds=size.seconds(*work),
            cpu_seconds=size.seconds(*work, device="cpu"),
            gpu_bytes=size.gpu_bytes(config),
            gpu_share=size.gpu_share(config),
            bytes=size.bytes(config),
            activations=size.activations,
            multiply_adds=size.counts.multiply_adds * nets,
            notes=[*notes, NEW_VERSION] if family.is_new_version else notes,
            needs=[job.folder for job in needs],
            stage=max((job.stage + 1 for job in needs), default=0),
            outdated_result=result.stat().st_mtime_ns if lacking else None,
            only_measures=lacking == "measurements",
        )

    def _family_key(self, config: Config) -> str:
        return f"{_parent(config)}/{provenance.family(config.model_dump())}"

    def _family(self, config: Config, data: Images) -> reuse.Family:
        config.fingerprint = provenance.fingerprint(config, data, self.sources(config))
        if (key := self._family_key(config)) not in self._families:
            stored = self._stored_runs(_parent(config)).get(provenance.family(config.model_dump()), {})
            self._families[key] = reuse.Family(config.model_copy(), data, self.sources(config), stored)
        return self._families[key]

    def _read(self, config: Config) -> Images:
        """Return a run's data. Each set is read once, however many subsets of it the sweep takes."""
        seen = self._seen_by(config)
        data = build.data(config, seen)
        arguments = {key: value for key, value in config.data.items() if key not in SUBSETS}
        if user_code.is_foreign(config.data["_target_"]):  # it may use any of its arguments to choose its contents
            arguments = config.model_dump(include={"data", "seed", "batch_size", "image_size", "augment"})
        key = records.digest(
            [arguments, records.digest(seen.marks.tolist()), seen.unknown, seen.only_tested and len(seen.marks)]
        )
        if key not in self._contents:
            _check_names(config)
            self._contents[key] = data.whole
        if not isinstance(data, ForeignData):
            data.whole = self._contents[key]
        build.adapt(data, config, self.sources(config))
        return data

    def _seen_by(self, config: Config) -> Seen:
        """Return the photos that the run's weights were trained on, or will have been once earlier rows have run."""
        if config.earlier:
            earlier = [self._read(each) for each in config.earlier]
            return Seen(np.unique(np.concatenate([data.seen.and_also(data.whole.train) for data in earlier])))
        if (key := (*config.sources, str(config.trains))) not in self._seen:
            self._seen[key] = seen_by(self.sources(config), only_tested=not config.trains)
        return self._seen[key]


def _parent(config: Config) -> Path:
    return (Path(config.out).expanduser() / (config.origin.experiment or "")).resolve()


def _setting_hash(config: Config) -> str:
    return records.digest(records.setting(config.model_dump()))


def _new_folder(config: Config, parent: Path, label: str) -> Path:
    mark = records.digest([_setting_hash(config), config.seed])
    slug = re.sub(r"[^\w.]+", "-", label.replace("=", ""), flags=re.ASCII).strip("-.")[:80]
    return next(parent.glob(f"*-{mark}"), parent / f"{slug or 'run'}-{mark}")  # another command may have just begun it


def _drop_arguments_of_other_classes(config: Config) -> None:
    """Drop the recipe's arguments that a class of the user's choosing does not take. Her own stay, to be refused."""
    for group in SPECS:
        spec = getattr(config, group)
        if (
            spec
            and spec.get("_target_")
            and {group, f"{group}._target_"} & config.given
            and not (group == "model" and config.weights)
        ):
            for name in unaccepted(group, spec):
                if f"{group}.{name}" not in config.given:
                    del spec[name]
                    config.origin.changes.pop(f"{group}.{name}", None)


def _check_names(config: Config) -> None:
    """Check what needs no data, so that a typo does not wait for a download."""
    if is_ours(config.model):
        with torch.device("meta"):
            create("model", config.model, **({"image_size": config.image_size} if config.image_size else {}))


def _without(overrides: Overrides, keys: Sequence[str]) -> Overrides:
    """Return the overrides without `keys`. Dropping a group's choice drops the overrides of its keys too."""
    return {key: word for key, word in overrides.items() if key not in keys and key.partition(".")[0] not in keys}


def _is_recipe_key(key: str) -> bool:
    return not records.is_incidental(key) and bool(recipe.of({key: None}))


def _recipe(config: Config) -> dict[str, Any]:
    return {key: value for key, value in records.setting(config.model_dump()).items() if _is_recipe_key(key)}
