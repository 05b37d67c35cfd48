"""From overrides to a checked config, through Hydra."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from classics.config.overrides import Overrides, keyed, value_of
from classics.config.schema import Config
from classics.errors import UserError, unknown
from classics.experiment import Scale
from classics.files import CONF
from classics.records import flatten
from classics.schema import Budget, checked

OmegaConf.register_new_resolver("if", lambda test, then, otherwise: then if test else otherwise, replace=True)
OmegaConf.register_new_resolver(
    "at_least", lambda value, bound: isinstance(value, int | float) and value >= bound, replace=True
)
OmegaConf.register_new_resolver("batches", lambda examples, size: math.ceil(examples / size), replace=True)

SCAFFOLDING = ("hydra", "budgets", "samples", "rates", "lengths", "vit")  # other keys are derived from these

RECIPE_OF_MODEL = dict.fromkeys(("lenet", "four_layer", "alexnet", "vgg", "googlenet", "resnet"), "lineage_cifar") | {
    "densenet": "densenet_cifar",
    "vit": "vit_cifar",
    "bit": "vit_cifar",
    "unet": "ddpm_cifar",
    "vae": "vae_mnist",
}


class Composer:
    """Composes conf/`name`.yaml, with the user's `config_dirs` searched after conf/."""

    def __init__(self, name: str, config_dirs: Sequence[Path] = ()) -> None:
        version.setbase("1.3")
        setup_globals()
        search_path = create_config_search_path(str(CONF))
        for folder in config_dirs:
            search_path.prepend("command-line", f"file://{folder.resolve()}", SearchPathQuery("schema"))
        self.name = name
        self.loader = ConfigLoaderImpl(search_path)
        self._composed: dict[tuple[str, ...], DictConfig] = {}

    def raw(self, overrides: Overrides) -> DictConfig:
        """Hydra's own result, `hydra` node included. It is cached: do not change it."""
        words = tuple(overrides.values())
        if "hydra/sweeper" in overrides:
            raise UserError("Sweeper plugins are not supported. List the values to sweep, as in seed=0,1,2.")
        if "hydra/launcher=submitit_slurm" in words:
            words += ("+launcher@hydra.launcher=submitit_slurm",)
        if words not in self._composed:
            try:
                self._composed[words] = self.loader.load_configuration(self.name, list(words), RunMode.RUN)
            except (HydraException, OmegaConfBaseException, yaml.YAMLError, ValueError) as error:
                raise self._explain(error, overrides) from error
        return self._composed[words]

    def config(self, overrides: Overrides) -> Config:
        """The config of one run. The budget's schedule lies under all other overrides."""
        if self.name == "train" and "recipe" not in overrides and (recipe := default_recipe(overrides)):
            overrides = keyed([f"recipe={recipe}"]) | overrides
        scale = self._scale(overrides)
        raw = self.raw(keyed(scale.set) | overrides)
        content = resolved(raw)
        if "recipe" in raw.hydra.runtime.choices:
            content["recipe"] = raw.hydra.runtime.choices.recipe
        asked_for_epochs = "epochs" in overrides and "steps" not in overrides
        by_epochs = content.get("epochs") is not None and (asked_for_epochs or content.get("steps") is None)
        content.pop("steps" if by_epochs else "epochs", None)
        if scale.departure:
            content["departures"] = {"budget": scale.departure} | content.get("departures", {})
        return checked(Config, content)

    def _scale(self, overrides: Overrides) -> Scale:
        if "budget" not in overrides or value_of(overrides["budget"]) == "paper":
            return Scale()
        raw = self.raw({key: overrides[key] for key in ("recipe", "budget") if key in overrides})
        budget: Budget = checked(cast(Any, Budget), raw.budget, "budget")
        if budget not in raw.get("budgets", {}):
            raise UserError(f"The recipe has no schedule under budgets.{budget}. Add one, or use budget=paper.")
        return checked(Scale, OmegaConf.to_container(raw.budgets[budget]), f"budgets.{budget}")

    def _explain(self, error: Exception, overrides: Overrides) -> UserError:
        text = " ".join(str(error).split())
        if missing := re.search(r"Could not find '(.+)/([^/']+)'", text):
            return unknown(missing[1], missing[2], self.loader.get_group_options(missing[1]))
        if (wrong := re.search(r"Could not override '([^']+)'", text)) and wrong[1] in overrides:
            groups = [group for group in self.loader.list_groups("") if group not in ("budgets", "launcher")]
            chosen = {key: word for key, word in overrides.items() if key in (*groups, "hydra/launcher")}
            chosen.pop(wrong[1], None)
            content = cast(dict[str, Any], OmegaConf.to_container(self.raw(chosen)))
            keys = [key for key in flatten(content) if not key.startswith(("budgets.", "departures."))]
            keys = [key for key in keys if key.startswith("hydra") == wrong[1].startswith("hydra")]
            choices = [key for key in dict.fromkeys([*keys, *groups]) if key != wrong[1]]
            hint = f" To add a new argument, write +{overrides[wrong[1]]}." if wrong[1].startswith("model.") else ""
            return UserError(f"{unknown('key', wrong[1], choices)}{hint}")
        return UserError(f"{text.partition(' Config search path')[0]} {error.__cause__ or ''}".strip())


def default_recipe(overrides: Overrides) -> str | None:
    """A model that is named without a recipe gets one with the rate and the pixels that it was made for."""
    model, data = (value_of(overrides.get(key, "")) for key in ("model", "data"))
    if value_of(overrides.get("weights", "=null")) != "null":
        return "finetune"
    if model in ("alexnet", "vgg", "googlenet", "resnet", "densenet", "vit") and data in ("imagenet", "folder"):
        return f"{model}_imagenet"
    return RECIPE_OF_MODEL.get(model)


def resolved(raw: DictConfig) -> dict[str, Any]:
    try:
        content = {str(key): raw[key] for key in raw if key not in SCAFFOLDING}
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
