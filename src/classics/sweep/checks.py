"""Builds a run's parts once, without training, to find what would make it fail."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from lightning import LightningModule
from lightning.pytorch.utilities.model_helpers import is_overridden

from classics.config import user_code
from classics.config.schema import Config
from classics.data.images import Images
from classics.errors import UserError
from classics.sweep import idle_keys, validation
from classics.sweep.estimate import Size
from classics.tasks.classifier import Classifier
from classics.tasks.task import Task
from classics.training import build, evaluate, loggers, measure, own_parts, trainer
from classics.weights import nets
from classics.weights.trained import Trained

FOREIGN_MODULE = (
    "With your own LightningModule there is no test curve, and a resumed run is exact only if the module has one "
    "optimiser and keeps its state in parameters and buffers."
)
TRAINED_AS_NET = (
    "Your model's own training_step is not used: the recipe trains it. To use that, give it as task._target_."
)


@dataclass(frozen=True)
class Checked:
    """What is known of a setting once its parts have been built."""

    size: Size
    adaptation: str  # how the net differs from its paper's
    idle: dict[str, str]
    notes: list[str]
    can_compile: bool


def check(config: Config, data: Images, sources: Sequence[Trained]) -> Checked:
    parts = build.parts(config, data, sources, planning=True)
    net, module, notes = parts.net, parts.module, []
    if isinstance(module, Task):
        if config.trains:
            _check_training(config, parts)
        nets.check_dense(net, data.views, data.image_shape)
        if isinstance(net, LightningModule) and is_overridden("training_step", net):
            notes.append(TRAINED_AS_NET)
    else:
        if config.trains and not all(is_overridden(each, module) for each in ("training_step", "configure_optimizers")):
            raise UserError(f"{type(module).__name__} needs a training_step and configure_optimizers.")
        if config.accumulate > 1 and not module.automatic_optimization:
            raise UserError("machine.micro_batch needs a LightningModule with automatic optimisation.")
        notes.append(FOREIGN_MODULE)
    measure.check(config, net, data, parts.classifies)
    trainer.check(config, evaluate.validates(module, data), clips=isinstance(module, Task))
    validation.check_monitors(config, parts)
    notes += validation.notes(config, data, sources)
    idle = idle_keys.of_run(config, parts) | dict(idle_keys.of_model(config, parts, config.usual_model))
    return Checked(Size.of(config, parts), getattr(net, "adaptation", ""), idle, notes, hasattr(module, "objective"))


def _check_training(config: Config, parts: build.Parts) -> None:
    """Try the optimiser, the loss and the transform of one of our tasks."""
    module = parts.module
    configured: Any = module.configure_optimizers()
    if config.optimizer and user_code.is_foreign(name := config.optimizer["_target_"]):
        own_parts.check_optimizer(configured["optimizer"] if isinstance(configured, dict) else configured, name)
    if isinstance(module, Classifier) and module.own_loss:
        own_parts.check_loss(module.own_loss, len(parts.data.classes))
    own_parts.check_transform(parts.data)


def check_incidental(config: Config, checked: Checked) -> None:
    """Check the keys that are no part of a setting, and so may differ among its runs."""
    loggers.check(config)
    if config.machine.compile is True and not checked.can_compile:
        raise UserError("machine.compile=true is for our tasks. Call torch.compile in your own LightningModule.")
    if config.debug and config.machine.world > 1:
        raise UserError("debug=true runs in one process, so it takes one device.")
