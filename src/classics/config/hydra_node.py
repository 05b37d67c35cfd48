"""The part of Hydra's own settings that we honour: launchers, sweeps in a config, and Optuna. The rest is refused."""

from collections.abc import Iterable
from functools import cache
from typing import Any, cast

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from classics.errors import UserError
from classics.files import CONF, read_yaml
from classics.run_identity import flatten

HONOURED = ("hydra/launcher", "hydra.launcher.", "hydra.sweeper.params", "hydra.mode")
SET_BY_HYDRA = ("hydra.overrides.", "hydra.runtime.", "hydra.job.override_dirname")
OF_SWEEPER = ("hydra/sweeper", "hydra.sweeper.")
SWEEPERS = "List the values to sweep, as in seed=0,1,2, or search with `train -m hydra/sweeper=optuna`."
HINTS = {
    "hydra.run.dir": "Say where runs go with out=FOLDER.",
    "hydra.sweep.": "Say where runs go with out=FOLDER.",
    "hydra.searchpath": "Add a folder of configs with --config-dir.",
    "hydra/sweeper": SWEEPERS,
    "hydra.sweeper.": SWEEPERS,
}


def refuse_others(keys: Iterable[str], searches: bool) -> None:
    honoured = HONOURED + OF_SWEEPER if searches else HONOURED
    for key in keys:
        if (key.startswith(("hydra.", "hydra/", "hydra@")) and not key.startswith(honoured)) or key == "hydra":
            hint = next((hint for start, hint in HINTS.items() if key.startswith(start)), "")
            raise UserError(f"{key} is not supported. {hint}".strip())


def refuse_changes(composed: DictConfig, usual: DictConfig, searches: bool) -> None:
    """Refuse what a config file has set under `hydra` and we would ignore."""
    now, before = (flatten({"hydra": OmegaConf.to_container(each.hydra)}) for each in (composed, usual))
    changed = (key for key in now if now[key] != before.get(key) and not key.startswith(SET_BY_HYDRA))
    refuse_others(changed, searches)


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
