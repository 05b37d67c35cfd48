"""Rebuilds a task's net, optimiser, scheduler and loss from the plain descriptions in a checkpoint.

A description is a `_target_` and its arguments. Only our own classes and torch's are built, so a checkpoint
cannot have other code run. Anything else must be passed to `load_from_checkpoint`.
"""

from collections.abc import Mapping
from types import ModuleType
from typing import Any

import torch
from torch import nn

from classics.errors import UserError
from classics.models.registry import shipped_class
from classics.tasks import adagrad, schedules

Description = Mapping[str, Any]


def net(description: Description) -> nn.Module:
    if not (kind := shipped_class(description["_target_"])):
        raise _not_built("net", description)
    return kind(**_arguments(description))


def optimizer(description: Description, parameters: Any) -> torch.optim.Optimizer:
    if not (kind := _class_in(torch.optim, description) or _class_in(adagrad, description)):
        raise _not_built("optimizer", description)
    return kind(parameters, **_arguments(description))


def scheduler(description: Description, optimizer: torch.optim.Optimizer) -> torch.optim.lr_scheduler.LRScheduler:
    if kind := _class_in(schedules, description):
        return schedules.as_scheduler(kind(**_arguments(description)))(optimizer)
    if kind := _class_in(torch.optim.lr_scheduler, description):
        return kind(optimizer, **_arguments(description))
    raise _not_built("scheduler", description)


def loss(description: Description) -> nn.Module:
    kind = _class_in(nn, description)
    if not kind or not kind.__name__.endswith("Loss") or any(isinstance(v, Mapping) for v in description.values()):
        raise _not_built("loss", description)
    return kind(**_arguments(description))


def _class_in(module: ModuleType, description: Description) -> Any:
    place, _, name = str(description["_target_"]).rpartition(".")
    found = getattr(module, name, None) if place == module.__name__ else None
    return found if isinstance(found, type) and found.__module__.startswith(place) else None


def _arguments(description: Description) -> dict[str, Any]:
    return {name: value for name, value in description.items() if name not in ("_target_", "_partial_")}


def _not_built(part: str, description: Description) -> UserError:
    return UserError(
        f"The checkpoint's {part} is {description['_target_']}, and a file cannot have code imported by itself. "
        f"Pass it yourself, as in load_from_checkpoint(path, {part}=...)."
    )
