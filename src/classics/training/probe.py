"""A run in miniature, which shows whether changed code still computes the same.

The probe builds a run's net from seed 0, trains it for two steps on a few images, in fp32 on the CPU, and tests it.
Each stage is reduced to a few random projections. A comment, a rename or an upgrade leaves those alone, and nearly any
edit that changes the net, the data, the loss, the optimiser or the schedule moves them.
"""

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
from torch import Tensor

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
    """Whether two probes are alike. Deep plain nets amplify rounding, and `rounded` shows by how much."""

    def is_close(stage: str) -> bool:
        before, after, blurred = (np.array(each.get(stage, now[stage])) for each in (stored, now, rounded or now))
        allowed = TOLERANCE * np.linalg.norm(after) + 5 * np.linalg.norm(blurred - after)
        return before.shape == after.shape and bool(np.linalg.norm(before - after) <= allowed)

    return bool(stored and now) and all(map(is_close, now))


def _stages(config: Config, data: Images, sources: Sequence[Trained], rounding: float) -> dict[str, list[Tensor]]:
    config, data = _miniature(config, data)
    build.adapt(data, config, sources)
    net = build.net(config, data, sources)
    watch = _Watch()
    watch.keep("initial weights", list(net.state_dict().values()))
    for parameter in net.parameters():
        noise, fan_in = torch.randn(parameter.shape), parameter.shape[1:].numel()
        parameter.data.add_(noise, alpha=SHAKE / fan_in**0.5).mul_(noise.sign_().mul_(rounding).add_(1))
    module = build.task(config, net, data)
    if isinstance(module, Task):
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
    if config.trains:
        before = [_sample(each) for each in module.state_dict().values()]
        trainer.fit(module, datamodule=data.for_trainer)
        after = map(_sample, module.state_dict().values())
        watch.keep("update", [new - old for new, old in zip(after, before, strict=True)])
        if factor := build.schedule(config):
            rates = torch.tensor([factor(int(step)) for step in np.geomspace(1, config.steps, 32) - 1])
            evenly = torch.tensor([factor(int(step)) for step in np.linspace(0, config.steps - 1, VALUES_PER_TENSOR)])
            watch.keep("schedule", [rates.clamp_min(1e-12).log(), evenly.clamp_min(1e-12).log()])
    if is_overridden("test_step", module):
        trainer.test(module, datamodule=data.for_trainer, verbose=False)
        watch.keep("test", dict(trainer.callback_metrics))
    return watch.stages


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

    def keep(self, stage: str, found: Any) -> None:
        """Keep a sample of each tensor in `found`. Each entry of a dict is a stage of its own."""
        if isinstance(found, Tensor):
            self.stages[stage].append(_sample(found))
        elif isinstance(found, dict):
            for name, each in found.items():
                self.keep(f"{stage}: {name}", each)
        elif isinstance(found, list | tuple):
            for each in found:
                self.keep(stage, each)

    def on_train_batch_end(
        self, trainer: Trainer, module: LightningModule, outputs: Any, batch: Any, index: int
    ) -> None:
        self.keep("batches", batch)
        self.keep(f"step {trainer.global_step}", outputs)
        self.keep(f"gradients {trainer.global_step}", [each.grad for each in module.parameters()])


def _sample(tensor: Tensor) -> Tensor:
    """Return some values from all over a tensor. The stride is odd, so that it does not follow a power of two."""
    values = tensor.detach().flatten()
    stride = 1 if len(values) <= 2 * VALUES_PER_TENSOR else len(values) // VALUES_PER_TENSOR | 1
    return values[::stride].to(torch.float64, copy=True)


def _project(samples: list[Tensor]) -> list[float]:
    values = torch.cat(samples).nan_to_num(0, 0, 0).numpy()
    directions = np.random.RandomState(0).standard_normal((PROJECTIONS, len(values)))  # NumPy never changes these
    return [float(f"{each:.7g}") for each in directions @ values]
