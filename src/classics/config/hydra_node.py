"""The part of Hydra's own settings that we honour: launchers, and sweeps written in a config. The rest is refused."""

from collections.abc import Iterable
from functools import cache
from typing import Any, cast

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from classics.errors import UserError
from classics.files import CONF, read_yaml
from classics.records import flatten

HONOURED = ("hydra/launcher", "hydra.launcher.", "hydra.sweeper.params", "hydra.mode")
SET_BY_HYDRA = ("hydra.overrides.", "hydra.runtime.", "hydra.job.override_dirname")
HINTS = {
    "hydra.run.dir": "Say where runs go with out=FOLDER.",
    "hydra.sweep.": "Say where runs go with out=FOLDER.",
    "hydra.searchpath": "Add a folder of configs with --config-dir.",
    "hydra/sweeper": "List the values to sweep, as in seed=0,1,2.",
    "hydra.sweeper.": "List the values to sweep, as in seed=0,1,2.",
}


def refuse_others(keys: Iterable[str]) -> None:
    for key in keys:
        if (key.startswith(("hydra.", "hydra/", "hydra@")) and not key.startswith(HONOURED)) or key == "hydra":
            hint = next((hint for start, hint in HINTS.items() if key.startswith(start)), "")
            raise UserError(f"{key} is not supported. {hint}".strip())


def refuse_changes(composed: DictConfig, usual: DictConfig) -> None:
    """Refuse what a config file has set under `hydra` and we would ignore."""
    now, before = (flatten({"hydra": OmegaConf.to_container(each.hydra)}) for each in (composed, usual))
    refuse_others(key for key in now if now[key] != before.get(key) and not key.startswith(SET_BY_HYDRA))


def swept_in_config(composed: DictConfig) -> list[str]:
    """Return `hydra.sweeper.params` as overrides."""
    params = cast(dict[str, Any], OmegaConf.to_container(composed.hydra.sweeper)).get("params") or {}
    return [f"{key}={values}" for key, values in params.items()]


def asks_for_multirun(composed: DictConfig) -> bool:
    return getattr(composed.hydra.mode, "name", None) == "MULTIRUN"


@cache
def register_slurm_defaults() -> None:
    """Put our settings under those of the user, wherever she chooses the SLURM launcher."""
    store = ConfigStore.instance()
    node = store.load("hydra/launcher/submitit_slurm.yaml").node
    node.merge_with(read_yaml(CONF / "launcher/submitit_slurm.yaml"))
    store.store("submitit_slurm", node, group="hydra/launcher", provider="submitit_launcher")
