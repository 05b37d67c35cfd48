"""Finds the keys that would have no effect on a run, so that the user's can be refused by name.

The data and the task say which of their arguments they ignore, and a measurement's parameters say which keys it
reads. A model's argument is idle if the net comes out the same without it.
"""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import suppress

import torch
from torch import nn

from classics import run_identity
from classics.config.instantiate import parameters_of
from classics.config.schema import Config, Spec
from classics.data.foreign import ForeignData
from classics.data.settings import Augment, Views
from classics.errors import UserError
from classics.models.registry import is_ours
from classics.tasks.task import Task
from classics.training import build, evaluate, measure
from classics.training.build import Parts
from classics.weights import nets

VALIDATION_FLAGS = ("val_check_interval", "check_val_every_n_epoch", "limit_val_batches", "num_sanity_val_steps")


def refuse(configs: Sequence[Config]) -> None:
    """Raise for a key of the user's that has no effect on any run that it was given to."""
    used = {key for config in configs for key in config.typed if not _reason(config, key)}
    for config in configs:
        for key in sorted(config.typed - used):
            values = run_identity.flatten(config.model_dump())
            if values.get(key, True) not in (None, False) or key.startswith("model."):  # null and 0 ask for nothing
                raise UserError(f"{key} has no effect here: {_reason(config, key)}.")


def _reason(config: Config, key: str) -> str | None:
    outer = ".".join(key.split(".")[:2])  # augment.transform, for augment.transform._target_
    return config.idle.get(key) or config.idle.get(outer) or config.idle.get(f"{key.partition('.')[0]}.*")


def of_run(config: Config, parts: Parts) -> dict[str, str]:
    """Return the idle keys, each with the reason. `GROUP.*` stands for all the keys of a group."""
    found = dict(_of_data(config, parts))
    found |= _of_task(config, parts)
    found |= _of_test(config, parts)
    return found


def _of_data(config: Config, parts: Parts) -> Iterator[tuple[str, str]]:
    data, augment = parts.data, config.augment
    yield from ((f"data.{name}", reason) for name, reason in data.idle_arguments().items())
    if isinstance(data, ForeignData):
        taken = parameters_of("data", config.data)
        for name in {"augment", "batch_size", "image_size"} - taken.keys():
            yield "augment.*" if name == "augment" else name, "your LightningDataModule does not take it"
        for name in ("crops", "scales", "filter", "square", "batch_size", "on_train", "curve_size", "spacing"):
            yield f"eval.{name}", "your LightningDataModule makes the test batches"
        return
    if build.preprocesses_itself(data):
        keys = ("augment.*", "image_size", *(f"eval.{name}" for name in Views.model_fields))
        yield from ((key, "your Datasets preprocess their own images") for key in keys)
        return
    if augment.crop:
        yield "augment.pad", "this recipe crops its images, and does not pad them"
    else:
        yield "augment.mixed_filters", "it needs an augment.crop"
    if augment.crop not in ("scale", "square") and not data.prepared:
        yield "augment.scale", "it is for augment.crop=scale or square"
    if augment.crop != "area":
        yield "augment.area", "it is for augment.crop=area"
    if augment.pixels != "binary":
        yield "augment.resample", "it is for augment.pixels=binary"
    if config.weights and parts.classifies:
        yield "augment.pixels", "the weights bring their own preprocessing"
    if not data.streams:
        yield from ((f"eval.{name}", "it needs eval.crops") for name in ("scales", "filter", "square"))
    elif data.views.crops == "whole":
        yield from ((f"eval.{name}", "eval.crops=whole resizes the whole image") for name in ("scales", "square"))
    elif data.views.crops in (None, 1):
        yield "eval.square", "the central crop lies in the central square anyway"


def _of_task(config: Config, parts: Parts) -> Iterator[tuple[str, str]]:
    module = parts.module
    if not (config.weights and parts.classifies):
        yield "new_head", "it is for a classifier that starts from weights="
    if not isinstance(module, Task):
        taken = parameters_of("task", config.task)
        for name, key in (("optimizer", "optimizer.*"), ("scheduler", "schedule.*")):
            if name not in taken:
                yield key, f"your LightningModule has no `{name}` argument, and makes its own"
        if build.is_own_net(config):
            yield from (
                (key, "your LightningModule has no `net` argument, and builds its own") for key in ("model", "model.*")
            )
    elif "weight_decay" in module.parameter_groups()[0]:
        yield "optimizer.weight_decay", "this task sets the decay itself"
    if not config.optimizer and not config.trains:
        unused = [f"task.{name}" for name in getattr(module, "training_arguments", ())]
        unused += ["machine.compile", *(f"augment.{name}" for name in Augment.model_fields if name != "pixels")]
        if not (config.eval.on_train or config.measure):
            unused.append("data.train_size")
        if (config.eval.batch_size or parts.data.streams) and not config.measure:
            yield "batch_size", "nothing is trained, and eval.batch_size is that of the test"
        yield from ((key, "nothing is trained") for key in unused)
    if not evaluate.validates(module, parts.data):
        yield from ((f"trainer.{flag}", "there is no validation without data.val_size") for flag in VALIDATION_FLAGS)


def _of_test(config: Config, parts: Parts) -> Iterator[tuple[str, str]]:
    if "timesteps" not in inspect.signature(type(parts.module)).parameters:
        yield "eval.timesteps", "it is for a diffusion model's bound"
    read = {key for each in measure.requested(config) for key in each.keys}
    for key in set(filter(None, measure.INPUTS.values())) - read:
        yield key, "no entry of measure=[...] reads it"
    if (
        getattr(parts.module, "tests_in_fp32", False)
        and not config.measure
        and config.eval.precision in ("bf16", "fp16")
    ):
        keys = ["eval.precision"] if config.optimizer else ["eval.precision", "machine.precision"]
        yield from ((key, "this task's test is always in fp32") for key in keys)
    if not config.optimizer and not config.trains:
        yield from ((f"eval.{name}", "nothing is trained") for name in ("every", "curve_size", "spacing"))
    if config.eval.every:
        yield "eval.spacing", "eval.every sets the points of the curve"


def of_model(config: Config, parts: Parts, usual: Spec) -> Iterator[tuple[str, str]]:
    """Yield the user's arguments that build the same net as their `usual` values."""
    if not is_ours(config.model) or config.weights or usual.get("_target_") != config.model["_target_"]:
        return

    def built(model: Spec, blank: bool) -> nn.Module:
        torch.manual_seed(0)
        return nets.new(model, parts.data.image_shape, len(parts.data.classes), blank)

    for name in (name for name in usual if f"model.{name}" in config.typed and usual[name] != config.model.get(name)):
        with suppress(UserError):  # the usual value does not go with the others, so this one matters
            other = config.model | {name: usual[name]}
            if _structure(built(other, blank=True)) == _structure(parts.net):
                first, second = (built(each, blank=False).state_dict().values() for each in (other, config.model))
                if all(map(torch.equal, first, second)):
                    yield f"model.{name}", "this net is the same without it"


def _structure(net: nn.Module) -> list[object]:
    """Return each layer's class and plain attributes, and the shapes of the weights."""
    plain = (bool, int, float, str, tuple)
    layers = [
        (type(each), {k: v for k, v in vars(each).items() if isinstance(v, plain) and k != "training"})
        for each in net.modules()
    ]
    return [layers, [each.shape for each in net.state_dict().values()]]
