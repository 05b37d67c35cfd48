"""`--cfg`, for the commands that start runs."""

from collections.abc import Sequence

import yaml
from omegaconf import OmegaConf

from classics.config.compose import Composer
from classics.config.overrides import Overrides
from classics.config.schema import Config


def print_configs(kind: str, configs: Sequence[Config], composer: Composer, overrides: Overrides) -> int:
    if kind != "hydra":
        content = (config.model_dump() | {"out": config.out, "jobs": config.jobs} for config in configs)
        print(yaml.safe_dump_all(content, sort_keys=False, allow_unicode=True), end="")
    if kind != "job":
        print(OmegaConf.to_yaml({"hydra": composer.raw(overrides).hydra}), end="")
    return 0
