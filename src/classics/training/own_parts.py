"""Builds the parts that a user names by `_target_`, and says in one line what is expected of one that does not fit."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from lightning import LightningDataModule
from torch import Tensor
from torch.utils.data import Dataset

from classics import run_identity
from classics.config import user_code
from classics.config.instantiate import SUBSETS, create, deferred, parameters_of, target_of
from classics.config.schema import Config, Spec
from classics.data.custom import PreprocessedDatasets
from classics.data.datasets import Datasets, read_datasets
from classics.data.foreign import ForeignData
from classics.data.images import Images
from classics.data.seeded import seeded
from classics.data.transforms import crops
from classics.data.transforms.own import EachImage
from classics.errors import UserError, one_line
from classics.schema import checked

TRIED_IMAGES = 16
# How a Dataset class, such as one of torchvision's, is asked for each split.
SPLIT_ARGUMENTS = {"train": (True, False), "split": ("train", "test")}


# Data


def data(config: Config, settings: dict[str, Any]) -> Images:
    """Build data of a class that is not ours, or from a function. `settings` are what our data sets are given."""
    parameters, name = parameters_of("data", config.data), str(config.data["_target_"])
    subsets = {key: value for key, value in config.data.items() if key in SUBSETS and key not in parameters}
    if is_subclass(target_of("data", config.data), LightningDataModule) and _takes_any(parameters):
        subsets = {}
    spec = {k: v for k, v in config.data.items() if k not in subsets and not (k in SUBSETS and v is None)}
    offered = {
        key: value for key, value in (settings | {"batch_size": config.device_batch}).items() if key in parameters
    }

    key = run_identity.digest([spec, offered])
    if key not in user_code.results:
        with seeded(0):  # a random split then comes out alike in every process
            found = _made(spec, offered)
        if isinstance(found, LightningDataModule):
            return _data_module(found, name, subsets)
        user_code.results[key] = read_datasets(found, f"data._target_={name}")
    contents, is_plain = user_code.results[key]
    size: Any = int | float | None
    sizes: Spec = {key: checked(size, value, f"data.{key}") for key, value in subsets.items()}
    module = (Datasets if is_plain else PreprocessedDatasets)(**settings | sizes)
    module.contents = contents
    return module


def _made(spec: Spec, offered: dict[str, Any]) -> object:
    """Call the target. A Dataset class that takes `train` or `split` is called once for each split."""
    parameters = parameters_of("data", spec)
    if is_subclass(target_of("data", spec), Dataset):
        for argument, values in SPLIT_ARGUMENTS.items():
            if argument in parameters and argument not in spec:
                return [create("data", spec | {argument: value}, **offered) for value in values]
    return create("data", spec, **offered)


def _data_module(found: LightningDataModule, name: str, subsets: Spec) -> Images:
    for key in (key for key, value in subsets.items() if value is not None):
        raise UserError(
            f"data.{key} has no effect here: {name} makes its own loaders. Give it an argument {key}, "
            "or give (train, test) Datasets in its place."
        )
    if isinstance(found, Images):
        return found
    user_code.share_with_subprocesses(found)
    return ForeignData(found)


def _takes_any(parameters: dict[str, inspect.Parameter]) -> bool:
    return any(each.kind is each.VAR_KEYWORD for each in parameters.values())


# A transform and a loss


def transform(config: Config) -> EachImage | None:
    given = config.augment.transform
    specs = [given] if isinstance(given, dict) else given or []
    return EachImage([function("augment.transform", spec) for spec in specs]) if specs else None


def function(key: str, spec: object) -> Callable[..., Any]:
    """Return the function that `spec` names, with its arguments bound, or an instance of the class that it names."""
    if not isinstance(spec, dict) or "_target_" not in spec:
        raise UserError(f"{key} should name a class or a function, as in +{key}._target_=mine.Name.")
    target = target_of(key, spec)
    is_factory = inspect.isclass(target) or not _needs_arguments(key, spec)
    found = create(key, spec) if is_factory and not spec.get("_partial_") else deferred(key, spec)
    if not callable(found):
        raise UserError(
            f"{key}._target_={spec['_target_']} should give something to call, not a {type(found).__name__}."
        )
    return found


def _needs_arguments(key: str, spec: Spec) -> bool:
    open_ended = (inspect.Parameter.VAR_KEYWORD, inspect.Parameter.VAR_POSITIONAL)
    parameters = parameters_of(key, spec).values()
    lacking = [each for each in parameters if each.default is each.empty and each.name not in spec]
    return len([each for each in lacking if each.kind not in open_ended]) > len(spec.get("_args_", ()))


def check_transform(data: Images) -> None:
    if data.transform and len(data.train):
        sample = data.train[:TRIED_IMAGES]
        if data.augment.crop:
            side = data.image_shape[1]
            data.transform.check(torch.stack([crops.thumbnail(sample.picture(i), side) for i in range(len(sample))]))
        else:
            data.transform.check(torch.from_numpy(data.in_memory(sample).images))


def check_loss(loss: Callable[[Tensor, Tensor], Any], classes: int) -> None:
    expected = "task.loss should take logits (N, classes) and labels (N,), and return one number with a gradient"
    logits = torch.linspace(-1, 1, 4 * classes).view(4, classes).requires_grad_()
    try:
        value = loss(logits, torch.arange(4) // 2 % classes)
    except Exception as error:
        raise UserError(f"{expected}. It raised {one_line(error)}") from error
    if not isinstance(value, Tensor):
        raise UserError(f"{expected}. It gave a {type(value).__name__}.")
    if value.ndim:
        raise UserError(f"{expected}. It gave the shape {tuple(value.shape)}: take the mean.")
    if not value.requires_grad:
        raise UserError(f"{expected}. Its result has no gradient.")


# An optimiser and a schedule


def check_optimizer(optimizer: Any, name: str) -> None:
    """Refuse an optimiser whose step leaves out the closure, in which Lightning runs the forward and backward pass."""
    calls: list[None] = []

    def closure() -> Tensor:
        calls.append(None)
        for group in optimizer.param_groups:
            for parameter in group["params"]:
                parameter.grad = torch.ones_like(parameter)
        return torch.ones(())

    with suppress(Exception):  # it may want more of its gradients than these
        optimizer.step(closure=closure)
    if not calls:
        raise UserError(
            f"optimizer._target_={name} should have a method step(self, closure) that first calls the closure, "
            "under torch.enable_grad()."
        )


def check_schedule(factor: Any, name: str) -> None:
    try:
        float(factor(0))
    except Exception as error:
        raise UserError(
            f"schedule._target_={name} should be a torch scheduler, or a function of `step` that returns a factor on "
            f"the learning rate ({one_line(error)})."
        ) from error


def is_subclass(found: object, base: type) -> bool:
    return inspect.isclass(found) and issubclass(found, base)
