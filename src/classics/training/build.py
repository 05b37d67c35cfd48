"""From a config to objects: the data, the net, the task and the schedule."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import torch
from torch import nn

from classics.config.instantiate import create
from classics.config.schema import Config
from classics.config.user_code import locate
from classics.data.images import Images
from classics.data.transforms.augment import Normalisation
from classics.errors import UserError
from classics.machine import hardware
from classics.tasks.classifier import Classifier
from classics.tasks.task import Task
from classics.weights import nets
from classics.weights.trained import Trained
from classics.weights.trust import is_ours


def data(config: Config) -> Images:
    return create(
        "data",
        config.data,
        seed=config.seed,
        steps=config.steps,
        batch_size=config.batch_size,
        micro_batch=config.machine.micro_batch,
        image_size=config.image_size,
        augment=config.augment,
        views=config.eval.views,
    )


def adapt(data: Images, config: Config, sources: Sequence[Trained]) -> None:
    """Give `data` the preprocessing that the weights were trained with, and for a test their class numbers."""
    if sources:
        data.normalisation = Normalisation(sources[0].mean, sources[0].std)
        if classifies(config) and not config.trains:
            data.take_classes(sources[0].classes)


def classifies(config: Config) -> bool:
    return issubclass(task_class(config), Classifier)


def needs_new_head(config: Config, data: Images, sources: Sequence[Trained]) -> bool:
    return bool(sources and classifies(config) and (config.new_head or sources[0].classes != data.classes))


def net(config: Config, data: Images, sources: Sequence[Trained] = (), planning: bool = False) -> nn.Module:
    """The seeded net, with any trained weights, channels-last if it allows that, and known to fit the data.

    While `planning`, only its shapes count.
    """
    torch.manual_seed(config.seed)
    new_head = needs_new_head(config, data, sources)
    for trained in sources:
        _check_fit(trained, config, data, new_head)
    if len(sources) > 1:
        if config.trains or config.measure:
            raise UserError("An ensemble can only be tested. To train or measure, give one source of weights.")
        net = nets.restored(
            sources, {} if is_ours(config.model) else {"_target_": config.model["_target_"]}, data.image_shape
        )
    else:
        net = nets.new(config.model, data.image_shape, len(data.classes), planning or bool(sources))
        if sources:
            nets.load(net, sources[0], new_head)
    if is_ours(config.model) and not planning:  # the planner has tried it
        nets.lay_out(net, torch.channels_last)
        return net
    kind = task_class(config)
    shape = nets.fitted(net, kind.probe, data.image_shape)
    if shape != (expected := (2, *kind.output_shape(data.image_shape, len(data.classes)))):
        name = config.model["_target_"]
        raise UserError(f"For this task the model {name} should give outputs of shape {expected}, and gave {shape}.")
    return net


def _check_fit(trained: Trained, config: Config, data: Images, new_head: bool) -> None:
    """Only a classifier that was trained on crops takes another size. Another set's classes need a new head."""
    resizes = bool(trained.views) and trained.image_shape[0] == data.image_shape[0]
    if trained.image_shape != data.image_shape and not resizes:
        raise UserError(f"{trained.name} was trained on {trained.data}, whose images differ in shape from this data's.")
    if new_head and not config.trains and not config.measure:
        strange = next((name for name in data.classes if name not in trained.classes), data.classes[0])
        raise UserError(
            f"{trained.name} was trained on {trained.data}, whose classes differ from this data's, such as "
            f"'{strange}'. Use `classics predict`, or give it a new head with `classics train`."
        )


def optimizer(config: Config, parameters: Iterable[Any]) -> torch.optim.Optimizer | None:
    if not (config.optimizer and config.trains):
        return None
    lacks_kernel = config.optimizer["_target_"].endswith(".Adagrad") and torch.__version__ < "2.14"
    fused = not (lacks_kernel and hardware.accelerator(config.machine) == "cuda")
    return create("optimizer", config.optimizer, list(parameters), fused=fused)


def task_class(config: Config) -> type[Task]:
    found = locate(str(config.task.get("_target_")), "task._target_")
    if not (isinstance(found, type) and issubclass(found, Task)):
        raise UserError(f"task._target_={config.task['_target_']} should be a classics.tasks.task.Task.")
    return found


def task(config: Config, net: nn.Module, data: Images) -> Task:
    kind, augment = task_class(config), config.augment
    if augment.pixels not in kind.pixels:
        choices = ", ".join(each or "null" for each in kind.pixels)
        raise UserError(f"augment.pixels={augment.pixels or 'null'} does not suit this task. It takes {choices}.")
    if kind.stride and (augment.pad or augment.mirror or data.streams):
        raise UserError("augment.pad, augment.mirror and crops are not for a VAE.")
    if config.eval.crops not in (None, 1) and not classifies(config):
        raise UserError("eval.crops is for a classifier.")
    if config.trains and classifies(config) and len(data.classes) < 2:
        raise UserError(f"A classifier needs two classes or more. In {data.root}, give each a folder of its own.")
    offered = {"train_examples": data.sizes[0], "timesteps": config.eval.timesteps}
    return create("task", config.task, net, partial(optimizer, config), **offered)


def schedule(config: Config) -> Callable[[int], float]:
    return create("schedule", config.schedule, steps=config.steps) if config.schedule else lambda _step: 1.0
