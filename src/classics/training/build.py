"""Builds a run's objects from its config: the data, the net, and the LightningModule with its optimiser."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import torch
from lightning import LightningModule
from torch import nn

from classics.config.instantiate import arguments_of, create, deferred, parameters_of, target_of
from classics.config.schema import Config, Spec
from classics.config.user_code import is_foreign
from classics.data.custom import PreprocessedDatasets
from classics.data.folder import Folder
from classics.data.foreign import ForeignData
from classics.data.images import Images
from classics.data.leaks import Seen
from classics.data.transforms.augment import Normalisation
from classics.errors import UserError
from classics.machine import hardware
from classics.models.registry import is_ours
from classics.tasks import schedules
from classics.tasks.classifier import Classifier
from classics.tasks.task import Task
from classics.training import own_parts
from classics.training.own_parts import is_subclass
from classics.weights import nets
from classics.weights.trained import Trained

NET_ARGUMENTS = ("net", "model")  # under either name, a user's LightningModule is given the config's model


@dataclass
class Parts:
    data: Images
    net: nn.Module
    module: LightningModule

    @cached_property
    def classifies(self) -> bool:
        """Whether the task is classification. A foreign module's is if its net gives one number for each class."""
        if isinstance(self.module, Task):
            return self.module.classifies
        try:
            return nets.output_shape(self.net, Task.forward_pass, self.data.image_shape) == (2, len(self.data.classes))
        except UserError:
            return False

    @property
    def has_pairs(self) -> bool:
        """Whether each batch is images and labels, as our tasks need."""
        batch = self.data.first_batch if isinstance(self.data, ForeignData) else (None, None)
        return isinstance(batch, list | tuple) and len(batch) == 2


def parts(config: Config, data: Images, sources: Sequence[Trained] = (), planning: bool = False) -> Parts:
    """Build the net and the LightningModule for `data`. While `planning`, only the net's shapes count."""
    built = net(config, data, sources, planning)
    found = Parts(data, built, task(config, built, data))
    if isinstance(found.module, Task) and not found.has_pairs:
        raise UserError("Each batch of your LightningDataModule should be a pair: images, and their labels.")
    return found


# The data


def data(config: Config, seen: Seen | None = None) -> Images:
    settings = {
        "seed": config.seed,
        "steps": config.steps,
        "batch_size": config.batch_size,
        "micro_batch": config.machine.micro_batch,
        "image_size": config.image_size,
        "augment": config.augment,
        "views": config.eval.views,
    }
    if is_subclass(target_of("data", config.data), Images):
        found: Images = create("data", config.data, **settings)
    else:
        found = own_parts.data(config, settings)
    if isinstance(found, ForeignData):
        return found
    if not preprocesses_itself(found):
        found.transform = own_parts.transform(config)
    found.seen = seen or Seen()
    found.evaluation_batch_size, found.tests_on_train = config.eval.batch_size, bool(config.eval.on_train)
    return found


def preprocesses_itself(data: Images) -> bool:
    """Whether the user's code makes the net's inputs, so that the recipe's normalisation and augmentation do not."""
    return isinstance(data, ForeignData | PreprocessedDatasets)


def adapt(data: Images, config: Config, sources: Sequence[Trained]) -> None:
    """Give `data` the preprocessing that the weights were trained with, and for a test their class numbers."""
    if sources and not preprocesses_itself(data):
        if sources[0].data == "custom":
            raise UserError(f"{sources[0].name} knows no preprocessing but its own data module's. Name that in data=.")
        data.normalisation = Normalisation(sources[0].mean, sources[0].std)
        if _has_head(config, sources) and not config.trains:
            data.take_classes(sources[0].classes)


# The net


def needs_new_head(config: Config, data: Images, sources: Sequence[Trained]) -> bool:
    return _has_head(config, sources) and bool(config.new_head or sources[0].classes != data.classes)


def _has_head(config: Config, sources: Sequence[Trained]) -> bool:
    return bool(sources) and getattr(task_class(config), "classifies", sources[0].task == "classifier")


def net(config: Config, data: Images, sources: Sequence[Trained] = (), planning: bool = False) -> nn.Module:
    """Return the seeded net, with any trained weights, channels-last if it allows that, and known to fit the data."""
    torch.manual_seed(config.seed)
    new_head, kind = needs_new_head(config, data, sources), task_class(config)
    for trained in sources:
        _check_fit(trained, config, data, new_head)
    if len(sources) > 1:
        if config.trains or config.measure:
            raise UserError("An ensemble can only be tested. To train or measure, give one source of weights.")
        named = {} if is_ours(config.model) else {"_target_": config.model["_target_"]}
        net = nets.restored(sources, named, data.image_shape)
    else:
        offered = _offered_to_foreign(config) if is_own_net(config) else {}
        net = nets.new(config.model, data.image_shape, len(data.classes), planning or bool(sources), **offered)
        if sources:
            nets.load(net, sources[0], new_head)
    if not issubclass(kind, Task):  # it may call the net in any way
        return net
    if is_ours(config.model) and not planning:  # the planner has tried it
        nets.lay_out(net, torch.channels_last)
        return net
    shape = nets.try_on(net, kind.forward_pass, data.image_shape)
    if shape != (expected := (2, *kind.output_shape(data.image_shape, len(data.classes)))):
        name = config.model["_target_"]
        raise UserError(f"For this task the model {name} should give outputs of shape {expected}, and gave {shape}.")
    return net


def _check_fit(trained: Trained, config: Config, data: Images, new_head: bool) -> None:
    """Refuse weights for other images or classes. Only a classifier that was trained on crops takes another size."""
    resizes = bool(trained.views) and trained.image_shape[0] == data.image_shape[0]
    if trained.image_shape != data.image_shape and not resizes:
        raise UserError(f"{trained.name} was trained on {trained.data}, whose images differ in shape from this data's.")
    if new_head and not config.trains and not config.measure:
        strange = next((name for name in data.classes if name not in trained.classes), data.classes[0])
        raise UserError(
            f"{trained.name} was trained on {trained.data}, whose classes differ from this data's, such as "
            f"'{strange}'. Use `classics predict`, or give it a new head with `classics train`."
        )


# The LightningModule


def task_class(config: Config) -> type[LightningModule]:
    found = target_of("task", config.task)
    if not is_subclass(found, LightningModule):
        raise UserError(f"task._target_={config.task['_target_']} should be a LightningModule.")
    return found


def is_own_net(config: Config) -> bool:
    """Whether the task is a LightningModule that builds its own layers, and so is the model too."""
    return not issubclass(task_class(config), Task) and not parameters_of("task", config.task).keys() & NET_ARGUMENTS


def task(config: Config, net: nn.Module, data: Images) -> Any:
    if is_own_net(config):
        return net
    sizes = nets.sizes_for(data.image_shape, len(data.classes))
    if not issubclass(task_class(config), Task):
        return create("task", config.task, **dict.fromkeys(NET_ARGUMENTS, net), **sizes, **_offered_to_foreign(config))
    _check_suits(config, data)
    offered: dict[str, Any] = {"timesteps": config.eval.timesteps, "sampler_steps": config.eval.steps}
    offered["train_examples"] = data.sizes[0]
    arguments, loss = _without_loss(config)
    if loss is not None:
        offered["loss"] = own_parts.function("task.loss", loss)
    found: Task = create("task", arguments, net, partial(optimizer, config, fused=True), **offered)
    found.make_scheduler = scheduler(config)
    described = {
        "net": ("model", config.model, sizes),
        "optimizer": ("optimizer", config.optimizer, {}),
        "scheduler": ("schedule", config.schedule, _length(config)),
        "loss": ("task.loss", loss, {}),
    }
    for name, (key, spec, more) in described.items():  # so that load_from_checkpoint can build them again
        if spec:
            named = {each: value for each, value in more.items() if each in parameters_of(key, spec)}
            found.hparams[name] = named | spec
    return found


def _without_loss(config: Config) -> tuple[Spec, Any]:
    """Return the task's other arguments, and what names a classifier's loss. Any other task's `loss` is its own."""
    spec, loss = config.task, config.task.get("loss")
    if not issubclass(task_class(config), Classifier) or (isinstance(loss, str) and is_foreign(spec["_target_"])):
        return spec, None
    if loss is not None and "loss" not in parameters_of("task", spec):
        raise UserError(f"task.loss has no effect here: {spec['_target_']} has no argument `loss`.")
    return {key: value for key, value in spec.items() if key != "loss"}, loss


def _check_suits(config: Config, data: Images) -> None:
    kind: Any = task_class(config)
    if not isinstance(data, ForeignData):
        if config.augment.pixels not in kind.pixels:
            choices = ", ".join(each or "null" for each in kind.pixels)
            given = config.augment.pixels or "null"
            raise UserError(f"augment.pixels={given} does not suit this task. It takes {choices}.")
        if kind.steps_per_call and preprocesses_itself(data):
            raise UserError("This task needs plain pixels. Give Datasets that neither normalise nor augment.")
        if kind.steps_per_call and (config.augment.pad or config.augment.mirror or data.streams or data.transform):
            raise UserError("This task takes its images unaltered: without augment.pad, mirror, transform and crops.")
    if config.eval.crops not in (None, 1) and not kind.classifies:
        raise UserError("eval.crops is for a classifier.")
    if config.trains and kind.classifies and len(data.classes) < 2:
        advice = f"In {data.root}, give each a folder of its own" if isinstance(data, Folder) else "Label the images"
        raise UserError(f"A classifier needs two classes or more. {advice}.")


def _offered_to_foreign(config: Config) -> dict[str, object]:
    """Return what a foreign module gets if its constructor names it: factories of the optimiser and scheduler."""
    return {"optimizer": partial(optimizer, config), "scheduler": scheduler(config), "steps": config.steps}


def optimizer(config: Config, params: Iterable[Any], fused: bool = False) -> torch.optim.Optimizer:
    """Build the config's optimiser. With `fused`, use its fused kernel if it has one that computes the same."""
    spec: Spec = config.optimizer or {"_target_": "torch.optim.Adam"}
    params = list(params)
    tensors = (tensor for each in params for tensor in (each["params"] if isinstance(each, dict) else [each]))
    lacks_kernel = fused and not hardware.has_fused_kernel(spec["_target_"], next(tensors).device)
    is_other = spec.get("dampening") or spec.get("foreach")  # dampening spares the first step, which fusing cannot
    found = create("optimizer", spec, params, **({"fused": True} if fused and not (lacks_kernel or is_other) else {}))
    if not isinstance(found, torch.optim.Optimizer):
        raise UserError(
            f"optimizer._target_={spec['_target_']} should take the parameters and give a torch.optim.Optimizer, "
            f"and gave a {type(found).__name__}."
        )
    return found


def schedule(config: Config) -> Callable[[int], float] | None:
    """Return the factor on the learning rate by step, unless the schedule is a torch scheduler or there is none."""
    if not config.schedule or "optimizer" in parameters_of("schedule", config.schedule):
        return None
    spec = {**config.schedule, "_partial_": False}
    if "step" in parameters_of("schedule", spec):
        factor = deferred("schedule", spec, steps=config.steps)
    else:
        factor = create("schedule", spec, steps=config.steps)
    own_parts.check_schedule(factor, spec["_target_"])
    return factor


def scheduler(config: Config) -> schedules.MakeScheduler | None:
    if factor := schedule(config):
        return schedules.as_scheduler(factor)
    if not (spec := config.schedule):
        return None
    if is_subclass(target_of("schedule", spec), torch.optim.lr_scheduler.ReduceLROnPlateau):
        raise UserError("schedule._target_ is stepped after every update, so it cannot be ReduceLROnPlateau.")
    arguments_of("schedule", spec)
    return lambda optimizer: create("schedule", spec, optimizer, **_length(config))


def _length(config: Config) -> dict[str, int]:
    """Return the run's length under each name that schedulers have for it."""
    return dict.fromkeys(("steps", "T_max", "total_steps"), config.steps)
