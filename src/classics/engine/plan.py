"""Turns configs into jobs. All that can be checked is checked here, before any training starts."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from classics import records
from classics.data.resident import ResidentImages
from classics.engine import build, cluster, measuring, provenance, user_code
from classics.engine.compiling import repays_compiling
from classics.engine.compose import Composer
from classics.engine.config import Config
from classics.engine.cost import Size
from classics.engine.job import Job
from classics.engine.overrides import Overrides, keyed, value_of
from classics.errors import UserError
from classics.pretrained.trained import Trained


class Planner:
    def __init__(self, composer: Composer, import_paths: Sequence[Path], command: str) -> None:
        self.composer, self.command = composer, command
        self.import_paths = [str(path.resolve()) for path in import_paths]
        user_code.make_importable(self.import_paths)
        self._data: dict[str, ResidentImages] = {}
        self._sizes: dict[str, Size] = {}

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
            before = _recipe(self.composer.config(_without(given, ["seed", *changing, "machine"])))
            changes = {key: value for key, value in _recipe(config).items() if before.get(key) != value}
        config.origin = config.origin.model_copy(update={"command": self.command, "changes": changes})
        return config

    def identify(self, config: Config, trained: Trained | None = None) -> str:
        """Fingerprint the config's inputs, and return the hash that all its seeds share."""
        config.fingerprint = provenance.fingerprint(config, self._read(config), trained)
        return records.digest(records.setting(config.model_dump()))

    def _check_names(self, config: Config) -> None:
        """What needs no data, so that a typo does not wait for a download."""
        if str(config.model.get("_target_")).startswith("classics."):
            build.create("model", config.model)

    def job(self, config: Config, parent: Path, label: str, trained: Trained | None = None) -> Job:
        if config.weights and not trained:
            raise UserError("weights= is for `classics evaluate` and `classics sample`. Training starts from scratch.")
        setting = self.identify(config, trained)
        data = self._read(config)
        if setting not in self._sizes:
            net = build.net(config, data)
            if trained:
                build.load_weights(trained, net, data)
            task = build.task(config, net, data)
            task.configure_optimizers()
            measuring.check(config.measure, net)
            build.schedule(config)
            self._sizes[setting] = Size.of(task, data)
        size = self._sizes[setting]
        mark = records.digest([setting, config.seed])
        slug = re.sub(r"[^\w.]+", "-", label.replace("=", ""), flags=re.ASCII).strip("-.")[:80]
        parent = parent.expanduser().resolve()
        folder = next(parent.glob(f"*-{mark}"), parent / f"{slug or 'run'}-{mark}")
        return Job(
            config=config,
            folder=folder,
            label=label,
            import_paths=self.import_paths,
            seconds=size.seconds(config, data.sizes[1]),
            bytes=size.bytes(config),
            repays_compiling=repays_compiling(config, size),
        )

    def _read(self, config: Config) -> ResidentImages:
        """Each data set is read once, however many subsets of it the sweep takes."""
        data = build.data(config)
        key = records.digest({key: config.data.get(key) for key in ("_target_", "root")})
        if key not in self._data:
            self._check_names(config)
        data.whole = self._data.setdefault(key, data).whole
        return data


def _without(overrides: Overrides, keys: Sequence[str]) -> Overrides:
    """Dropping a group's choice drops the overrides of its keys too."""
    return {key: word for key, word in overrides.items() if key not in keys and key.partition(".")[0] not in keys}


def _is_recipe_key(key: str) -> bool:
    return not records.is_incidental(key) and key.partition(".")[0] not in ("machine", "measure", "eval")


def _recipe(config: Config) -> dict[str, Any]:
    return {key: value for key, value in records.setting(config.model_dump()).items() if _is_recipe_key(key)}
