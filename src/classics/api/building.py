"""`classics.build`"""

from collections.abc import Sequence
from pathlib import Path

from lightning import LightningDataModule, LightningModule

from classics.config.compose import Composer
from classics.errors import UserError
from classics.sweep import idle_keys
from classics.sweep.plan import Planner
from classics.training import build as building

FOR_THE_RUNNER = ("machine.", "trainer.", "callbacks", "logger", "hydra", "measure", "debug", "out", "jobs")


def build(*overrides: str, config_dirs: Sequence[str | Path] = ()) -> tuple[LightningModule, LightningDataModule]:
    """Return a recipe's LightningModule and LightningDataModule, for a Trainer of your own.

    `overrides` are as for `classics train`. The module has the recipe's optimiser, schedule and moving average, and
    `Trainer(max_steps=data.steps)` gives it the recipe's length.
    """
    folders = [Path(folder) for folder in config_dirs]
    composer = Composer("train", folders)
    own, *others = composer.combinations(overrides, multirun=True)
    if others:
        raise UserError("build() makes one net, so each key takes one value.")
    for key in own:
        if key.startswith(FOR_THE_RUNNER) and key != "machine.micro_batch":
            raise UserError(f"{key} has no effect here: build() leaves that to your Trainer.")
    planner = Planner(composer, [Path.cwd(), *folders], "")
    config = planner.config(own, own)
    data = planner.complete(config)
    parts = building.parts(config, data, planner.sources(config))
    config.idle |= idle_keys.of_run(config, parts)
    config.idle.pop("eval.steps", None)  # a DDPM predicts with it
    idle_keys.refuse([config])
    return parts.module, data.for_trainer
