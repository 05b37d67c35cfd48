"""From a config to objects: the data, the net, the task and the schedule."""

import inspect
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import torch
from hydra.utils import instantiate
from torch import nn
from torch.utils.hooks import RemovableHandle

from classics.data.augment import Normalisation
from classics.data.resident import ResidentImages
from classics.engine import hardware
from classics.engine.config import Config, Spec
from classics.engine.user_code import locate
from classics.errors import UserError, one_line, unknown
from classics.pretrained.trained import Trained
from classics.schema import checked
from classics.tasks.task import Task


def create(key: str, spec: Spec, /, *arguments: object, **offered: object) -> Any:
    """Call the spec's `_target_` with its arguments, and with those `offered` that it names."""
    given = dict(spec)
    name = str(given.pop("_target_", None))
    target = locate(name, f"{key}._target_")
    parameters = inspect.signature(target).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    for argument, value in given.items():
        if argument not in parameters and not takes_any:
            raise unknown("key", f"{key}.{argument}", (f"{key}.{option}" for option in parameters))
        if name.startswith("classics."):
            given[argument] = checked(parameters[argument].annotation, value, f"{key}.{argument}")
        elif isinstance(value, dict) and "_target_" in value:
            given[argument] = instantiate(value)
    try:
        return target(*arguments, **{name: offered[name] for name in offered if name in parameters} | given)
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"The {key} {name} could not be built: {one_line(error)}") from error


def data(config: Config) -> ResidentImages:
    return create(
        "data",
        config.data,
        seed=config.seed,
        steps=config.steps,
        batch_size=config.batch_size,
        micro_batch=config.machine.micro_batch,
        **config.augment.model_dump(),
    )


def net(config: Config, data: ResidentImages) -> nn.Module:
    """The seeded net, channels-last if it allows that, and known to fit the data."""
    torch.manual_seed(config.seed)
    sizes = {"in_channels": data.image_shape[0], "num_classes": len(data.classes), "image_shape": data.image_shape}
    net = create("model", config.model, **sizes)
    name = config.model["_target_"]
    if not isinstance(net, nn.Module):
        raise UserError(f"The model {name} gave a {type(net).__name__}, not an nn.Module.")
    try:
        shape = _output_shape(net, torch.zeros(2, *data.image_shape))
    except Exception as error:
        raise UserError(f"The model {name} fails on images of shape {data.image_shape}: {one_line(error)}") from error
    expected = (2, *task_class(config).output_shape(data.image_shape, len(data.classes)))
    if shape != expected:
        raise UserError(f"For this task the model {name} should give outputs of shape {expected}, and gave {shape}.")
    layout = _lay_out(net, torch.channels_last)
    try:
        _output_shape(net, torch.zeros(2, *data.image_shape))
    except RuntimeError:  # as with the common x.view(len(x), -1)
        layout.remove()
        _lay_out(net, torch.contiguous_format)
    return net


def _output_shape(net: nn.Module, images: torch.Tensor) -> object:
    try:
        with torch.no_grad():
            output = net.eval()(images)
    finally:
        net.train()
    return tuple(output.shape) if isinstance(output, torch.Tensor) else f"a {type(output).__name__}"


def _lay_out(net: nn.Module, layout: torch.memory_format) -> RemovableHandle:
    """Lay out the net's kernels, and whatever it is called with, in `layout`."""
    for parameter in net.parameters():
        if parameter.ndim == 4:
            parameter.data = parameter.data.to(memory_format=layout)
    return net.register_forward_pre_hook(lambda _net, inputs: inputs[0].to(memory_format=layout))


def load_weights(trained: Trained, net: nn.Module, data: ResidentImages) -> None:
    """Give `net` the weights, and `data` the preprocessing that they were trained with."""
    if (trained.image_shape, trained.classes) != (data.image_shape, data.classes):
        raise UserError(
            f"{trained.file} was trained on {trained.data}, whose images or classes differ from this data's."
        )
    load_state(trained, net)
    data.normalisation = Normalisation(trained.mean, trained.std)


def load_state(trained: Trained, net: nn.Module) -> None:
    try:
        net.load_state_dict(trained.state)
    except RuntimeError as error:
        raise UserError(f"{trained.file} does not fit the model: {one_line(error)[:300]}") from error


def optimizer(config: Config, parameters: Iterable[Any]) -> torch.optim.Optimizer | None:
    if not config.optimizer:
        return None
    lacks_kernel = config.optimizer["_target_"].endswith(".Adagrad") and torch.__version__ < "2.14"
    fused = not (lacks_kernel and hardware.accelerator(config.machine) == "cuda")
    return create("optimizer", config.optimizer, list(parameters), fused=fused)


def task_class(config: Config) -> type[Task]:
    found = locate(str(config.task.get("_target_")), "task._target_")
    if not (isinstance(found, type) and issubclass(found, Task)):
        raise UserError(f"task._target_={config.task['_target_']} should be a classics.tasks.task.Task.")
    return found


def task(config: Config, net: nn.Module, data: ResidentImages) -> Task:
    generative = task_class(config).stride is not None
    if generative != (config.augment.pixels is not None) or (generative and (data.pad or data.mirror)):
        raise UserError(
            "augment.pixels=grey or binary is for a VAE, and augment.pad and augment.mirror are for a classifier."
        )
    return create("task", config.task, net, partial(optimizer, config), train_examples=data.sizes[0])


def schedule(config: Config) -> Callable[[int], float]:
    return create("schedule", config.schedule, steps=config.steps) if config.schedule else lambda _step: 1.0
