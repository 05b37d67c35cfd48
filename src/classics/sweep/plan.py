"""Turns configs into jobs. All that can be checked is checked here, before any training starts."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import torch

from classics import records, run_identity
from classics.config import user_code
from classics.config.compose import Composer
from classics.config.instantiate import unaccepted
from classics.config.overrides import Overrides, keyed
from classics.config.schema import MAX_STEPS, SPECS, Config, Spec
from classics.config.user_code import without_breakpoints
from classics.data.folder import Folder
from classics.data.foreign import ForeignData
from classics.data.images import Images
from classics.errors import UserError
from classics.machine import cluster, hardware
from classics.report import recipe
from classics.sweep import checks, reuse
from classics.sweep.inputs import Inputs, has_plain_optimizer, kind
from classics.training import build, measure, provenance
from classics.training.job import Job
from classics.weights import defaults
from classics.weights.sources import open_source

NEW_VERSION = "The code or the inputs have changed since earlier runs of this setting. Those are kept, and not used."


@dataclass(frozen=True)
class _Setting:
    """What runs that differ only in their seed have in common."""

    kind: str
    family: reuse.Family
    fingerprint: dict[str, str]
    digest: str
    spelled: str  # the digest of the setting as it was typed, after which folders are named
    is_new_version: bool
    folders: dict[int, Path]  # the stored runs that today's code would repeat, by seed


class Planner:
    def __init__(
        self, composer: Composer, import_paths: Sequence[Path], command: str, on_job: Callable[[], None] = lambda: None
    ) -> None:
        self.composer, self.command, self.on_job = composer, command, on_job
        self.import_paths = [str(path.resolve()) for path in import_paths]
        user_code.search_in(self.import_paths)
        self.inputs = Inputs()
        self.open, self.sources = self.inputs.open, self.inputs.sources
        self._stored_runs, self._names = cache(reuse.stored_runs), cache(_names_by_mark)
        self._resolved, self._usual = cache(lambda path: path.expanduser().resolve()), cache(self._usual_of)
        self._fingerprints: dict[tuple[str, int | None], dict[str, str]] = {}
        self._settings: dict[tuple[str, str, Path], _Setting] = {}
        self._families: dict[tuple[Path, str], reuse.Family] = {}
        self._checked: dict[str, checks.Checked] = {}
        self._tried: set[str] = set()
        self._estimates: dict[tuple[str, bool, int], tuple[dict[str, Any], list[str]]] = {}
        self._folders: dict[tuple[Path, str, int], Path] = {}

    def config(self, given: Overrides, own: Overrides) -> Config:
        """Return the config for `given`, noting how the user's `own` part of them changes the recipe."""
        given = keyed(cluster.torchrun_overrides()) | given
        config = self.composer.config(given)
        config.typed = {*own, *self.composer.keys_in_users_files(given)}
        variables = (key for key in own if self.composer.is_idle_variable(given, key))
        config.idle = dict.fromkeys(variables, "no key of this run is derived from it")

        changes = {}
        changing = [key for key in own if key not in ("seed", "budget", "recipe") and _is_recipe_key(key)]
        if changing and config.recipe:
            unchanged = keyed([f"recipe={config.recipe}"]) | _without(given, ["seed", *changing, "machine"])
            (config.usual_model, before), now = self._usual(*unchanged.values()), _recipe(config)
            changes = {key: value for key, value in now.items() if before.get(key) != value}
            changes |= {key: None for key in own if key in before and key not in now}
        if config.weights:
            defaults.adopt(config, given, self.sources(config)[0])
            if "weights" in own and config.recipe:
                names = (each.published_as or each.file.parent.name for each in self.sources(config))
                changes["weights"] = ", ".join(names)
        config.origin = config.origin.model_copy(update={"command": self.command, "changes": changes})
        return config

    def _usual_of(self, *words: str) -> tuple[Spec, dict[str, Any]]:
        usual = self.composer.config(keyed(words))
        return usual.model, _recipe(usual)

    def complete(self, config: Config) -> Images:
        """Fill in what depends on the user's classes and on the data, and return the data."""
        if not config.model.get("_target_") and not build.is_own_net(config):
            open_source(None)
        _drop_arguments_of_other_classes(config)
        if build.is_own_net(config):
            config.model = config.task
        data = self.inputs.data(config)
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
        return self._setting(config).digest

    def job(self, config: Config, parent: Path, label: str, needs: Sequence[Job] = ()) -> Job:
        setting = self._setting(config)
        family, checked, data = setting.family, self._check(config, setting), setting.family.data
        checks.check_incidental(config, checked)
        config.idle |= checked.idle
        if config.recipe:
            stated = {"model": checked.adaptation, "contents": " ".join(data.whole.notes)}
            config.departures |= {key: text for key, text in stated.items() if text}

        parent = self._resolved(parent)
        if isinstance(data, Folder) and parent.is_relative_to(data.root.resolve()):
            raise UserError(f"{parent} lies among the images, and would count as a class. Choose another out=.")
        if folder := setting.folders.get(config.seed):
            if cluster.is_leader():
                with without_breakpoints():
                    family.vouch_for(folder)
        else:
            new = self._new_folder(run_identity.digest([setting.spelled, config.seed]), parent, label)
            folder = self._folders.setdefault((parent, setting.digest, config.seed), new)
        result = folder / records.RESULT
        lacking = reuse.lacking(folder, config) if result.exists() else None
        only_measures, nets = lacking == "measurements", max(1, len(needs))
        if (key := (setting.kind, only_measures, nets)) not in self._estimates:
            self._estimates[key] = _estimates(config, data, checked, only_measures, nets)
        estimates, notes = self._estimates[key]
        self.on_job()
        return Job(
            config=config,
            folder=folder,
            label=label,
            import_paths=self.import_paths,
            notes=[*notes, NEW_VERSION] if setting.is_new_version else notes,
            needs=[job.folder for job in needs],
            stage=max((job.stage + 1 for job in needs), default=0),
            outdated_result=result.stat().st_mtime_ns if lacking else None,
            only_measures=only_measures,
            **estimates,
        )

    def _setting(self, config: Config) -> _Setting:
        """Complete the config, and return what its seeds have in common."""
        with without_breakpoints():
            data = self.complete(config)
            alike, place = kind(config), self._resolved(Path(config.out) / (config.origin.experiment or ""))
            own_seed = config.seed if user_code.is_foreign(config.data["_target_"]) else None  # it may choose the data
            if (alike, own_seed) not in self._fingerprints:
                _refuse_classes_of_the_session(config)
                self._fingerprints[alike, own_seed] = provenance.fingerprint(config, data, self.sources(config))
            config.fingerprint = dict(self._fingerprints[alike, own_seed])
            if (key := (alike, repr([config.optimizer, config.fingerprint]), place)) not in self._settings:
                self._settings[key] = self._new_setting(config, data, alike, place)
        config.fingerprint = dict(self._settings[key].fingerprint)
        return self._settings[key]

    def _new_setting(self, config: Config, data: Images, alike: str, place: Path) -> _Setting:
        name = provenance.family(config.model_dump())
        if (place, name) not in self._families:
            stored = self._stored_runs(place).get(name, {})
            self._families[place, name] = reuse.Family(config.model_copy(), data, self.sources(config), stored)
        family = self._families[place, name]
        fingerprint = {k: v for k, v in config.fingerprint.items() if k not in provenance.OF_CODE} | family.version
        setting = run_identity.setting(config.model_dump() | {"fingerprint": fingerprint})
        digests = run_identity.digest(run_identity.canonical(setting)), run_identity.digest(setting)
        return _Setting(alike, family, fingerprint, *digests, family.is_new_version, family.folders())

    def _check(self, config: Config, setting: _Setting) -> checks.Checked:
        """Build the parts of the first run of each kind, and of any further setting only its optimiser."""
        if setting.kind not in self._checked:
            with without_breakpoints():
                self._checked[setting.kind] = checks.check(config, self.inputs.data(config), self.sources(config))
        elif setting.digest not in self._tried and has_plain_optimizer(config):
            build.optimizer(config, [torch.nn.Parameter(torch.zeros(1, 1))])
        self._tried.add(setting.digest)
        return self._checked[setting.kind]

    def _new_folder(self, mark: str, parent: Path, label: str) -> Path:
        slug = re.sub(r"[^\w.]+", "-", label.replace("=", ""), flags=re.ASCII).strip("-.")[:80]
        # Another command may have just begun the same run, under another label.
        return parent / self._names(parent).get(mark, f"{slug or 'run'}-{mark}")


def _names_by_mark(parent: Path) -> dict[str, str]:
    return {path.name.rpartition("-")[2]: path.name for path in parent.glob("*-*")}


def _estimates(
    config: Config, data: Images, checked: checks.Checked, only_measures: bool, nets: int
) -> tuple[dict[str, Any], list[str]]:
    """Return a job's time and memory, and its notes for the user."""
    size, done = checked.size, config.model_copy(update={"steps": 0}) if only_measures else config
    work = done, data.sizes[1] * nets, measure.passes(config, data)
    estimates = {
        "seconds": size.seconds(*work),
        "cpu_seconds": size.seconds(*work, device="cpu"),
        "gpu_bytes": size.gpu_bytes(config),
        "gpu_share": size.gpu_share(config),
        "bytes": size.bytes(config),
        "activations": size.activations,
        "multiply_adds": size.counts.multiply_adds * nets,
    }
    notes = [*hardware.notes(config.machine.accelerator), *data.whole.notes, *checked.notes, *size.memory_notes(config)]
    return estimates, notes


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


def _refuse_classes_of_the_session(config: Config) -> None:
    for name in (*user_code.targets(config.model_dump(include={*SPECS, "callbacks", "augment"})), *config.measure):
        if name.startswith("__main__."):
            raise UserError(
                f"{name} is defined in this script or notebook, and a run's own process could not import it. "
                "Put it into a file, as with %%writefile mine.py, and name that."
            )


def _without(overrides: Overrides, keys: Sequence[str]) -> Overrides:
    """Return the overrides without `keys`. Dropping a group's choice drops the overrides of its keys too."""
    return {key: word for key, word in overrides.items() if key not in keys and key.partition(".")[0] not in keys}


@cache
def _is_recipe_key(key: str) -> bool:
    return not run_identity.is_incidental(key) and bool(recipe.of({key: None}))


def _recipe(config: Config) -> dict[str, Any]:
    return {key: value for key, value in run_identity.setting(config.model_dump()).items() if _is_recipe_key(key)}
