"""Composes the config of one run from overrides, through Hydra, and checks it."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl  # compose() would need Hydra's global state,
from hydra._internal.utils import create_config_search_path  # which may be that of the user's own program
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from classics.config import departures, hydra_node
from classics.config.overrides import Overrides, expand, key_of, keyed, layered, value_of
from classics.config.schema import SPECS, Config
from classics.config.search_path import GROUPS, SearchPath, referred_to
from classics.config.templates import Template, Templates
from classics.errors import UserError, unknown
from classics.experiment import MAX_RUNS, Scale
from classics.files import CONF
from classics.run_identity import flatten
from classics.schema import Budget, checked

OmegaConf.register_new_resolver("if", lambda test, then, otherwise: then if test else otherwise, replace=True)
OmegaConf.register_new_resolver(
    "at_least", lambda value, bound: isinstance(value, int | float) and value >= bound, replace=True
)
OmegaConf.register_new_resolver("equal", lambda one, other: one == other, replace=True)
OmegaConf.register_new_resolver("batches", lambda examples, size: math.ceil(examples / size), replace=True)

READ_WHILE_COMPOSING = ("hydra", "budgets", "catalogue")
SET_BY_PLANNER = ("origin", "fingerprint")
COMMAND_KEYS = {"train": ("hours", "rows", "objective"), "evaluate": ("hours",)}  # which no config has
ELSEWHERE = {
    "experiment": "An experiment is run by its name, and not chosen by a key: classics reproduce {value}",
    "rows": "rows= picks rows of an experiment, so it is for `classics reproduce`.",
    "hours": "hours= is for `classics reproduce`, `train` and `evaluate`.",
    "objective": "objective= is for `classics train -m hydra/sweeper=optuna`.",
}


class Composer:
    """Composes conf/`name`.yaml, with the user's `config_dirs` searched after conf/."""

    def __init__(self, name: str, config_dirs: Sequence[Path] = ()) -> None:
        version.setbase("1.3")
        setup_globals()
        self.name, self.search_path = name, SearchPath(config_dirs)
        hydras_path = create_config_search_path(str(CONF))
        for folder in config_dirs:
            hydras_path.prepend("command-line", f"file://{folder.resolve()}", SearchPathQuery("schema"))
        hydra_node.register_slurm_defaults()
        self.loader = ConfigLoaderImpl(hydras_path)
        self._has_users_files = bool(config_dirs)
        self._runs_written_sweeps = self._searches = False
        self._templates, self._scales = Templates(self._template), cache(self._scale_of)
        self._composed: dict[tuple[str, ...], DictConfig] = {}

    def raw(self, overrides: Overrides) -> DictConfig:
        """Return Hydra's own result, `hydra` node included. It is cached: do not change it."""
        words = tuple(overrides.values())
        if words not in self._composed:
            hydra_node.refuse_others(overrides, self._searches)
            try:
                composed = self.loader.load_configuration(self.name, list(words), RunMode.RUN)
            except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError, RecursionError) as error:
                raise self._explain(error, overrides) from error
            if words and self._has_users_files:
                hydra_node.refuse_changes(composed, self.raw({}), self._searches)
            self._composed[words] = composed
        return self._composed[words]

    def combinations(self, words: Sequence[str], multirun: bool) -> list[Overrides]:
        """Return the overrides of each run: those that `words` sweep, times any sweep written in the chosen configs."""
        self._runs_written_sweeps = True
        found: list[Overrides] = []
        for typed in expand(words):
            choices = {key: word for key, word in typed.items() if key in GROUPS or key.startswith("hydra")}
            if not (self._has_users_files or any(key.startswith("hydra.") for key in choices)):
                found.append(typed)
                continue
            composed = self.raw(self._with_recipe(choices))
            multirun = multirun or hydra_node.asks_for_multirun(composed)
            written = [word for word in hydra_node.swept_in_config(composed) if key_of(word) not in typed]
            found += [layered(each, typed) for each in expand(written)]
            if len(found) > MAX_RUNS:
                raise UserError(f"A sweep must have between 1 and {MAX_RUNS:,} runs.")
        if len(found) > 1 and not multirun:
            raise UserError("Several values for one key, here or in a config, make a sweep. Add -m to run it.")
        return found

    def with_optuna(self, overrides: Overrides) -> DictConfig | None:
        """Return Hydra's result if it has the Optuna sweeper, whose settings are accepted from then on."""
        if not (self._has_users_files or "hydra/sweeper" in overrides):
            return None
        self._searches = True
        choices = {key: word for key, word in overrides.items() if key in GROUPS or key.startswith("hydra")}
        composed = self.raw(self._with_recipe(choices))
        if composed.hydra.sweeper._target_.endswith(".OptunaSweeper"):
            self._runs_written_sweeps = True
            return composed
        self._searches, self._composed = False, {}
        return None

    def config(self, overrides: Overrides) -> Config:
        """Return the config of one run. The budget's schedule lies under all other overrides."""
        overrides = self._with_recipe(overrides)
        for key in overrides:
            if key == "experiment":  # Hydra would find the folder of that name
                raise UserError(ELSEWHERE[key].format(value=value_of(overrides[key])))
            if key.partition(".")[0] in (*SET_BY_PLANNER, "budgets", "catalogue") and key != "budgets":
                raise UserError(f"{key} cannot be set on the command line.")
        scale = self._scale(overrides)
        content = self._templates.content(layered(keyed(scale.set), overrides))
        by_epochs = content.get("epochs") is not None and ("epochs" in overrides or content.get("steps") is None)
        content.pop("steps" if by_epochs else "epochs", None)
        content["departures"] = departures.that_hold(content, scale, overrides)
        config = checked(Config, content)
        config.given = {*overrides, *self.keys_in_users_files(overrides)}
        return config

    def _template(self, overrides: Overrides) -> Template:
        raw = self.raw(overrides)
        if not self._runs_written_sweeps and (written := hydra_node.swept_in_config(raw)):
            raise UserError(f"A config sweeps {written[0]} under hydra.sweeper.params, which only `train -m` can run.")
        content = self.resolved(raw)
        if "recipe" in raw.hydra.runtime.choices:
            content["recipe"] = raw.hydra.runtime.choices.recipe
        return Template.of(raw, content)

    def resolved(self, raw: DictConfig) -> dict[str, Any]:
        """Return plain values, without the keys that exist only so that others can be derived from them."""
        variables = self._variables(raw)
        try:
            content = {str(key): raw[key] for key in raw if key not in (*READ_WHILE_COMPOSING, *variables)}
            return {
                key: OmegaConf.to_container(value, resolve=True, throw_on_missing=True)
                if OmegaConf.is_config(value)
                else value
                for key, value in content.items()
            } | ({"out": str(raw.out)} if raw.get("out") is not None else {})
        except MissingMandatoryValue as error:
            raise UserError(f"{error.full_key} needs a value: add {error.full_key}=... to the command.") from error
        except OmegaConfBaseException as error:
            raise UserError(f"{error.full_key}: {str(error).splitlines()[0]}") from error

    def is_idle_variable(self, overrides: Overrides, key: str) -> bool:
        """Whether `key` is a variable, such as `samples`, from which no key of this run is derived."""
        if key.partition(".")[0] not in self.search_path.variables - Config.model_fields.keys() - {"hydra"}:
            return False
        try:
            spoiled = self.config(overrides | {key: f"++{key}=unusable"})
        except UserError:
            return False
        return spoiled.model_dump(exclude={"departures"}) == self.config(overrides).model_dump(exclude={"departures"})

    def keys_in_users_files(self, overrides: Overrides) -> Iterator[str]:
        """Yield the keys that the user's own recipe sets, if she has chosen one."""
        path = self.search_path.file("recipe", value_of(overrides.get("recipe", "")))
        if path and not path.is_relative_to(CONF):
            yield from flatten(self.search_path.read(path))

    def keys(self, overrides: Overrides) -> list[str]:
        """Return what can be overridden, given the choices of groups in `overrides`."""
        chosen = {key: word for key, word in overrides.items() if key in (*GROUPS, "hydra/launcher")}
        composed = self.raw(self._with_recipe(chosen))
        keys = flatten(cast(dict[str, Any], OmegaConf.to_container(composed)))
        hidden = ("budgets.", "departures.", "catalogue.", "hydra.")
        groups = [group for group in GROUPS if group in composed.hydra.runtime.choices and group != "budgets"]
        return [*groups, *(key for key in keys if not key.startswith(hidden) or key.startswith(hydra_node.HONOURED))]

    def _with_recipe(self, overrides: Overrides) -> Overrides:
        """Add the recipe that suits the chosen model or weights, if the overrides name none."""
        if self.name != "train" or "recipe" in overrides:
            return overrides
        catalogue = self.search_path.catalogue(value_of(overrides.get("model", "")))
        recipe = catalogue.get("recipe")
        if value_of(overrides.get("data", "")) in ("imagenet", "folder"):
            recipe = catalogue.get("recipe_for_photos", recipe)
        if value_of(overrides.get("weights", "=null")) != "null":
            recipe = "finetune"
        return keyed([f"recipe={recipe}"]) | overrides if recipe else overrides

    def _variables(self, raw: DictConfig) -> set[str]:
        if self.name != "train":
            return set()
        typed = referred_to(" ".join(OmegaConf.to_container(raw.hydra.overrides.task)))  # type: ignore[arg-type]
        return {*self.search_path.variables, *typed} - Config.model_fields.keys()

    def _scale(self, overrides: Overrides) -> Scale:
        if "budget" not in overrides or value_of(overrides["budget"]) == "paper":
            return Scale()
        return self._scales(*(overrides[key] for key in ("recipe", "budget") if key in overrides))

    def _scale_of(self, *words: str) -> Scale:
        raw = self.raw(keyed(words))
        budget: Budget = checked(cast(Any, Budget), raw.budget, "budget")
        if budget not in raw.get("budgets", {}):
            raise UserError(f"The recipe has no schedule under budgets.{budget}. Add one, or use budget=paper.")
        return checked(Scale, OmegaConf.to_container(raw.budgets[budget]), f"budgets.{budget}")

    def _explain(self, error: Exception, overrides: Overrides) -> UserError:
        text = " ".join(str(error).split())
        if missing := re.search(r"Could not find '(.+)/([^/']+)'", text):
            return unknown(missing[1], missing[2], self.loader.get_group_options(missing[1]))
        if (wrong := re.search(r"Could not override '([^']+)'", text)) and (key := wrong[1]) in overrides:
            if key in ELSEWHERE:
                return UserError(ELSEWHERE[key].format(value=value_of(overrides[key])))
            known = self.keys({other: word for other, word in overrides.items() if other != key})
            choices = [each for each in known if each != key and each.startswith("hydra") == key.startswith("hydra")]
            is_argument = "." in key and key.partition(".")[0] in SPECS
            hint = f" To add a new argument, write +{overrides[key]}." if is_argument else ""
            own = COMMAND_KEYS.get(self.name, ())
            return UserError(f"{unknown('key', key, [*choices, *own])}{hint}")
        return UserError(f"{text.partition(' Config search path')[0]} {error.__cause__ or ''}".strip())
