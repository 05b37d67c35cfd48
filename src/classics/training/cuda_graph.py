"""Records a run's whole training step as one CUDA graph, and replays it in place of each later step.

A small net's step is hundreds of short kernels, and launching them takes longer than running them. What is recorded
is Lightning's own step, from cutting the batch to the moving average, so no part of it is written again here.
"""

import gc
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from lightning import Callback, LightningModule, Trainer
from lightning.pytorch import callbacks as stock
from torch import Tensor
from torch.utils._pytree import tree_map_only

from classics.config.schema import Config
from classics.config.user_code import is_foreign, targets
from classics.data.images import Images
from classics.data.loaders import Drawn, Steps
from classics.data.training_batches import TrainingBatches
from classics.errors import one_line
from classics.models.registry import is_ours
from classics.tasks.aevb import AEVB
from classics.tasks.autoencoder import Autoencoder
from classics.tasks.classifier import Classifier
from classics.tasks.ddpm import Denoising
from classics.tasks.wake_sleep import WakeSleep
from classics.training.build import Parts

TASKS = (Classifier, Denoising, AEVB, WakeSleep, Autoencoder)
# Lightning's callbacks that only look on. Any other might change the step in a way that a replay would not see.
ONLOOKERS = (stock.Checkpoint, stock.EarlyStopping, stock.LearningRateMonitor, stock.ProgressBar, stock.Timer)
DATA_HOOKS = ("train_dataloader", "on_before_batch_transfer", "transfer_batch_to_device", "on_after_batch_transfer")
TOLERANCE = 0.05  # of a step's own change. cuDNN's sums have no fixed order, so two eager steps differ too

Outputs = dict[str, Any]
State = dict[str, list[Tensor]]


def obstacle(config: Config, parts: Parts, callbacks: list[Callback]) -> str | None:
    """Return why this run's step cannot be a CUDA graph, if it cannot. `callbacks` are the user's."""
    data, module = parts.data, parts.module
    strange = [type(each).__name__ for each in callbacks if not _only_looks_on(each)]
    has_own_batches = any(getattr(type(data), name) is not getattr(Images, name) for name in DATA_HOOKS)
    reasons = {
        "the run has several devices": config.machine.world > 1,
        f"the task {type(module).__name__} is not one that can be recorded": type(module) not in TASKS,
        "the model is not one of this package's": not is_ours(config.model),
        "the loss is not one of this package's": isinstance(config.task.get("loss"), dict),
        "the optimiser is not one of torch's": any(map(is_foreign, targets(config.optimizer))),
        "the data module makes its own batches": has_own_batches or data.for_trainer is not data,
        "its batches are made on the host": data.cuts_on_host,
        "gradients accumulate, by machine.micro_batch": module.automatic_optimization and config.accumulate > 1,
        "the rate changes within a call of several steps": not module.automatic_optimization and bool(config.schedule),
        f"the callback {', '.join(strange)} might change the step": bool(strange),
    }
    return next((reason for reason, applies in reasons.items() if applies), None)


def _only_looks_on(callback: Callback) -> bool:
    return isinstance(callback, ONLOOKERS) and type(callback).__module__.startswith("lightning.")


def say_eager(reason: str) -> None:
    print(f"Training goes on without a CUDA graph: {reason.rstrip('.')}.", file=sys.stderr, flush=True)


class GraphedSteps(Callback):
    """Takes the place of Lightning's optimisation loop, and leaves its other loops, counters and hooks as they are.

    A process's first step is eager, and makes the optimiser's and the loss scaler's state. The graph is made after it.
    """

    def __init__(self, data: Images) -> None:
        self.data = data
        self.has_replayed = False
        self._graph: StepGraph | None = None
        self._has_tried = False

    def on_train_start(self, trainer: Trainer, module: LightningModule) -> None:
        epoch_loop, loader = trainer.fit_loop.epoch_loop, trainer.train_dataloader
        loop: Any = epoch_loop.manual_optimization
        if module.automatic_optimization:
            loop = epoch_loop.automatic_optimization
            batches = TrainingBatches(self.data, range(trainer.global_step, sys.maxsize), device=module.device)
            loader.open_stream = batches.drawn  # type: ignore[union-attr]
        run_eagerly = loop.run

        def run(*arguments: Any) -> Outputs:
            *others, keywords = arguments
            batch = keywords["batch"]
            return self._step(trainer, batch, lambda batch: run_eagerly(*others, keywords | {"batch": batch}))

        loop.run = run

    def _step(self, trainer: Trainer, batch: Any, eager: Callable[[Any], Outputs]) -> Outputs:
        if self._graph and self._graph.settings != _settings(trainer):
            say_eager("a setting of the optimiser other than its rate has changed")
            self._graph = None
        if self._graph and self._graph.fits(batch):
            self.has_replayed = True
            return self._graph.step(batch)
        outputs = eager(batch)
        if not self._has_tried:
            self._has_tried = True
            try:
                self._graph = StepGraph(trainer, batch, eager)
            except Exception as error:
                say_eager(str(error) if isinstance(error, UnfitStep) else one_line(error))
        return outputs

    def on_train_end(self, trainer: Trainer, module: LightningModule) -> None:
        self._graph = None  # the test may need its memory

    def state_dict(self) -> dict[str, Any]:
        return {"has_replayed": self.has_replayed}

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        self.has_replayed = state_dict["has_replayed"]


class StepGraph:
    """One recorded step. Making it leaves the run as it was, and raises unless a replay does what `eager` does.

    A graph repeats its kernels on the same memory and with the same Python numbers. So whatever changes from step to
    step is a tensor that is filled before each replay: the batch's draws, the rates and the moving average's weight.
    """

    def __init__(self, trainer: Trainer, batch: Drawn | Steps, eager: Callable[[Any], Outputs]) -> None:
        self.trainer, self.optimizer, self.settings = trainer, trainer.optimizers[0], _settings(trainer)
        self.task: Any = trainer.lightning_module
        self.scaler = getattr(trainer.precision_plugin, "scaler", None)
        if not all(group.get("fused") for group in self.optimizer.param_groups):
            raise UnfitStep(f"{type(self.optimizer).__name__} has no fused kernel with these settings")
        loop, device = trainer.fit_loop.epoch_loop, self.task.device
        if self.task.automatic_optimization:
            self.progress = loop.automatic_optimization.optim_progress.optimizer.step
            self.scheduled = self.optimizer.param_groups
        else:
            self.progress, self.scheduled = loop.manual_optimization.optim_step_progress, []
        self.steps = len(batch.images) if isinstance(batch, Steps) else 1
        self.input = torch.zeros_like(_input_of(batch))
        self.rates = [torch.zeros((), device=device) for _ in self.scheduled]
        self.average_weight = torch.zeros((), device=device)
        self.batch = Steps(self.input, batch.indices) if isinstance(batch, Steps) else Drawn(self.input, batch.cut)
        self.graph = torch.cuda.CUDAGraph()

        # An eager step is also the warm-up that CUDA asks for, on the stream that will be recorded.
        stream, usual = torch.cuda.Stream(device), torch.cuda.current_stream(device)
        stream.wait_stream(usual)
        gc.collect()  # autograd nodes that outlived the last step would tie the recording to the usual stream
        try:
            with torch.cuda.stream(stream):
                with self._trial():
                    before = _copy(self._state())
                    with _refusing_waits():  # a wait while recording would leave CUDA in a broken state
                        outputs = eager(batch if isinstance(batch, Steps) else Drawn(batch.draws, batch.cut))
                    expected = _copy(self._state(outputs))
                with self._undone(), self._reading_tensors(), torch.cuda.graph(self.graph, stream=stream):
                    self.outputs = eager(self.batch)
                with self._trial():
                    _compare(before, expected, self._state(self._replay(batch)))
        finally:
            usual.wait_stream(stream)

    def fits(self, batch: Any) -> bool:
        """Whether `batch` has the recorded shape. A run's last call may hold fewer steps."""
        return type(batch) is type(self.batch) and _input_of(batch).shape == self.input.shape

    def step(self, batch: Drawn | Steps) -> Outputs:
        """Replay the step on `batch`, then count it and log it as Lightning would have."""
        outputs = tree_map_only(Tensor, Tensor.clone, self._replay(batch))  # the next replay overwrites them
        self.progress.increment_by(self.steps)
        if self.task.logs_steps:
            self.task._current_fx_name = "training_step"
            self.task.report_step(None, outputs["means"])
            self.task._current_fx_name = None
        return outputs

    def _replay(self, batch: Drawn | Steps) -> Outputs:
        self.input.copy_(_input_of(batch))
        for rate, group in zip(self.rates, self.scheduled, strict=True):
            rate.fill_(group["lr"])
        if self.task.average:
            self.average_weight.fill_(self.task.average_weight(self.trainer.global_step + 1))
        self.graph.replay()
        return self.outputs

    @contextmanager
    def _reading_tensors(self) -> Iterator[None]:
        """Let the step read its rates and its average's weight from our tensors. Use it inside `_undone`."""
        for rate, group in zip(self.rates, self.scheduled, strict=True):
            group["lr"] = rate
        for group in self.optimizer.param_groups:
            if "capturable" in group:
                group["capturable"] = True
        self.task.recorded_average_weight = self.average_weight
        try:
            yield
        finally:
            self.task.recorded_average_weight = None

    @contextmanager
    def _trial(self) -> Iterator[None]:
        """Set up a step that is then undone. Its noise, rates and number differ from the recording's."""
        with self._undone():
            torch.manual_seed(0)
            self.progress.increment_by(10)
            for group in self.scheduled:
                group["lr"] = 0.7 * group.get("initial_lr", group["lr"])  # a warm-up's rate would vanish in rounding
            if self.scaler:
                self.scaler._scale.fill_(1)  # an overflow would skip the update that is to be compared
            yield

    @contextmanager
    def _undone(self) -> Iterator[None]:
        """Put back all that a step changes, even one that raises halfway. Nothing is logged meanwhile."""
        state, groups = self._state(), self.optimizer.param_groups
        kept, kept_groups, counts = _copy(state), [dict(group) for group in groups], self.progress.state_dict()
        logs_steps, self.task.logs_steps = self.task.logs_steps, False
        try:
            with torch.random.fork_rng([self.task.device]):
                yield
        finally:
            self.task.logs_steps = logs_steps
            self.progress.load_state_dict(counts)
            for group, kept_group in zip(groups, kept_groups, strict=True):
                group.update(kept_group)
            for name, tensors in state.items():
                for tensor, value in zip(tensors, kept[name], strict=True):
                    tensor.copy_(value)
            if self.scaler:
                self.scaler._per_optimizer_states.clear()
                for name in ("grad_scale", "found_inf"):
                    vars(self.optimizer).pop(name, None)

    def _state(self, outputs: Outputs | None = None) -> State:
        """Return every tensor that a step changes, by kind."""
        state: State = defaultdict(list)
        for name, net in (("net", self.task.net), ("average", self.task.averaged)):
            if net is not None:
                state[f"{name}'s weights"] += [each.detach() for each in net.parameters()]
                for buffer_name, buffer in net.named_buffers():
                    state[f"{name}'s {buffer_name.rpartition('.')[2]}"].append(buffer)
        for values in self.optimizer.state.values():
            for name, value in values.items():
                if isinstance(value, Tensor):
                    state[f"optimiser's {name}"].append(value)
        if self.scaler:
            state["loss scaler"] = [self.scaler._scale, self.scaler._growth_tracker]
        if outputs:
            state["loss"] = [outputs["means"]["loss"]]
        return state


class UnfitStep(Exception):
    """The step cannot be replayed, for the reason in the message."""


def _compare(before: State, expected: State, found: State) -> None:
    """Raise if a replay has `found` another state than the eager step, by more than a share of that step's change."""

    def distance(these: list[Tensor], those: list[Tensor]) -> float:
        return sum(float((a.double() - b.double()).square().sum()) for a, b in zip(these, those, strict=True)) ** 0.5

    for name, tensors in expected.items():
        change = distance(tensors, before.get(name) or [torch.zeros_like(each) for each in tensors])
        if not distance(tensors, found[name]) <= TOLERANCE * change:
            raise UnfitStep(f"a replay and an eager step differ in the {name}")


def _copy(state: State) -> State:
    return {name: [tensor.clone() for tensor in tensors] for name, tensors in state.items()}


def _input_of(batch: Drawn | Steps) -> Tensor:
    return batch.images if isinstance(batch, Steps) else batch.draws


def _settings(trainer: Trainer) -> list[dict[str, Any]]:
    """Return the optimiser's settings that a graph holds as constants. Some schedulers change the momentum."""
    free = ("params", "lr") if trainer.lightning_module.automatic_optimization else ("params",)
    return [{name: group[name] for name in group if name not in free} for group in trainer.optimizers[0].param_groups]


@contextmanager
def _refusing_waits() -> Iterator[None]:
    mode = torch.cuda.get_sync_debug_mode()
    torch.cuda.set_sync_debug_mode("error")
    try:
        yield
    finally:
        torch.cuda.set_sync_debug_mode(mode)
