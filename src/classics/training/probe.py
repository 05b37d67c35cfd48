"""A run in miniature, which shows whether changed code still computes the same.

The probe builds a run's net from seed 0, tests it, and trains it for two steps on a few images, in fp32 on the CPU.
Each stage is reduced to a few random projections. A comment, a rename or an upgrade leaves those alone, and nearly any
edit that changes the net, the data, the loss, the optimiser or the schedule moves them.
"""

import math
import traceback
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch.plugins.environments import LightningEnvironment
from lightning.pytorch.utilities.model_helpers import is_overridden
from torch import Tensor, nn

from classics.config.schema import Config
from classics.data.foreign import ForeignData
from classics.data.images import Images
from classics.tasks.task import Task
from classics.training import build
from classics.training.callbacks.seeding import SeedByStep, seed_noise
from classics.training.trainer import QUIET
from classics.weights.trained import Trained

Probe = dict[str, list[float]]  # by stage

STEPS, IMAGES = 2, 8
SHAKE = 0.2  # noise on the weights. Without it, a layer that starts at zero would hide all before it
ROUNDING = 1e-5  # a relative error, some ten times that between two machines
TOLERANCE = 1e-4
PROJECTIONS, VALUES_PER_TENSOR = 6, 128


def take(config: Config, data: Images, sources: Sequence[Trained], rounding: float = 0.0) -> Probe:
    """Return the probe, or an empty one if the code cannot run it. `rounding` is a relative error in the weights."""
    try:
        with torch.random.fork_rng(devices=()):
            return {stage: _project(tensors) for stage, tensors in _stages(config, data, sources, rounding).items()}
    except Exception:
        traceback.print_exc()
        return {}


def agree(stored: Probe, now: Probe, rounded: Probe | None = None) -> bool:
    """Whether two probes are alike. Deep nets amplify rounding, and a `rounded` probe shows by how much."""

    def distance(other: Probe, stage: str) -> float:
        ours, theirs = np.array(now[stage]), np.array(other.get(stage, now[stage]))
        if ours.shape != theirs.shape:
            return math.inf
        return math.hypot(*ours - theirs) / max(math.hypot(*ours), math.hypot(*theirs), 1e-300)

    noise = {stage: distance(rounded or now, stage) for stage in now}
    if {"loss", "gradients"} <= noise.keys():  # one number may hardly move by chance, where many show the truth
        noise["loss"] = max(noise["loss"], noise["gradients"] / 10)
    return bool(stored and now) and all(distance(stored, stage) <= TOLERANCE + 5 * noise[stage] for stage in now)


def _stages(config: Config, data: Images, sources: Sequence[Trained], rounding: float) -> dict[str, list[Tensor]]:
    config, data = _miniature(config, data)
    build.adapt(data, config, sources)
    net = build.net(config, data, sources)
    watch = _Watch()
    watch.keep("initial weights", list(net.state_dict().values()))
    _shake(net, rounding)
    module = build.task(config, net, data)
    if isinstance(module, Task):
        module.make_scheduler = None  # a warm-up would shrink the update to the size of rounding
        if module.averaged is not None:
            _shake(module.averaged, rounding)
        with torch.no_grad():
            watch.keep("outputs", module.forward_pass(net.eval(), next(data.unaltered_batches(data.test))[0][:2]))
        net.train()

    trainer = Trainer(
        accelerator="cpu",
        plugins=[LightningEnvironment()],
        callbacks=[SeedByStep(0, STEPS), watch],
        max_steps=STEPS,
        limit_val_batches=0,
        limit_test_batches=1,
        logger=False,
        enable_checkpointing=False,
        **QUIET,
    )
    if is_overridden("test_step", module):
        trainer.test(module, datamodule=data.for_trainer, verbose=False)
        for name, value in trainer.callback_metrics.items():
            watch.keep(f"logged {name}", value)
    if config.trains:
        before = {name: _sample(each) for name, each in module.state_dict().items()}
        trainer.fit(module, datamodule=data.for_trainer)
        kinds = {name: "trained" if each.requires_grad else "other" for name, each in module.named_parameters()}
        for name, tensor in module.state_dict().items():
            if tensor.is_floating_point():
                watch.keep(f"update of {kinds.get(name, 'buffered')} weights", _sample(tensor) - before[name])
        if factor := build.schedule(config):
            steps = [*np.geomspace(1, config.steps, 32) - 1, *np.linspace(0, config.steps - 1, 200)]
            watch.keep("schedule", torch.tensor([factor(int(step)) for step in steps]).clamp_min(1e-12).log())
    return watch.stages


def _shake(net: nn.Module, rounding: float) -> None:
    for parameter in net.parameters():
        noise, fan_in = torch.randn(parameter.shape), parameter.shape[1:].numel()
        parameter.data.add_(noise, alpha=SHAKE / fan_in**0.5)
        if rounding:
            parameter.data.mul_(noise.sign_().mul_(rounding).add_(1))


def _miniature(config: Config, data: Images) -> tuple[Config, Images]:
    """Return the config and the data for a few images, on one CPU. The schedule keeps its length."""
    config = config.model_copy(deep=True, update={"seed": 0})
    config.machine.devices = config.machine.nodes = 1
    config.machine.micro_batch = None
    config.eval.timesteps = min(2, 2 if config.eval.timesteps is None else config.eval.timesteps)
    seed_noise(0, 0, 0, torch.device("cpu"))
    if isinstance(data, ForeignData):
        return config, build.data(config)
    config.batch_size, tests = (2, 1) if data.image_shape[1] > 64 else (4, 2)
    small, whole = build.data(config), data.whole
    train = whole.train[:: max(1, len(whole.train) // (2 * IMAGES))][: 2 * IMAGES]
    small.whole = replace(whole, train=train, test=whole.test[:tests])
    small.train_size = IMAGES if len(train) > IMAGES else None
    small.val_size = small.test_size = small.prepared = None
    small.tests_on_train = False
    return config, small


class _Watch(Callback):
    def __init__(self) -> None:
        self.stages: defaultdict[str, list[Tensor]] = defaultdict(list)
        self.mode = ""

    def keep(self, stage: str, found: Any) -> None:
        """Keep a sample of each tensor in `found`."""
        if isinstance(found, Tensor):
            self.stages[stage].append(_sample(found))
        elif isinstance(found, dict | list | tuple):
            for each in found.values() if isinstance(found, dict) else found:
                self.keep(stage, each)

    def on_train_batch_start(self, trainer: Trainer, module: LightningModule, batch: Any, index: int) -> None:
        """Take the first step in eval mode. With batch statistics, a deep plain net's gradients are mostly rounding."""
        module.train(index > 0)
        self.mode = "" if index else " in eval mode"

    def on_before_optimizer_step(self, trainer: Trainer, module: LightningModule, optimizer: Any) -> None:
        """Keep the gradients, then replace them by tame ones, so that the update shows the optimiser alone."""
        trained = [each for each in module.parameters() if each.grad is not None]
        self.keep(f"gradients{self.mode}", [each.grad for each in trained])
        for parameter in trained:
            parameter.grad = parameter.detach().sin().add_(2).mul_(1e-3)

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        self.keep("batches", batch)
        if isinstance(outputs, dict):
            self.keep(f"loss{self.mode}", outputs.get("means", outputs).get("loss"))


def _sample(tensor: Tensor) -> Tensor:
    """Return some values from all over a tensor. The stride is odd, so that it does not follow a power of two."""
    values = tensor.detach().flatten()
    stride = 1 if len(values) <= 2 * VALUES_PER_TENSOR else len(values) // VALUES_PER_TENSOR | 1
    return values[::stride].to(torch.float64, copy=True)


def _project(samples: list[Tensor]) -> list[float]:
    values = torch.cat(samples).nan_to_num(0, 0, 0).numpy()
    directions = np.random.RandomState(0).standard_normal((PROJECTIONS, len(values)))  # NumPy never changes these
    return [float(f"{each:.7g}") for each in directions @ values]
