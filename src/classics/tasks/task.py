"""The base of our LightningModules: optimiser, schedule, gradient clipping, moving average and metrics."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any, ClassVar

import torch
from lightning import LightningModule
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.workarounds import guard_convolutions
from classics.tasks import descriptions
from classics.tasks.descriptions import Description
from classics.tasks.schedules import MakeScheduler
from classics.tasks.scores import Scores

MakeOptimizer = Callable[[Iterable[Any]], torch.optim.Optimizer]
Net = nn.Module | Description
Optimizer = MakeOptimizer | Description | None
Scheduler = MakeScheduler | Description | None


class Task(LightningModule):
    """A net and its training objective. It works in any Lightning Trainer.

    `optimizer` makes one from parameters (Adam by default), and `scheduler` makes one from an optimiser, to be
    stepped after every update. `clip` limits the gradient's norm. `average` is the decay of an exponential moving
    average (EMA) of the weights, which is then what is validated, tested and saved.

    A subclass gives `objective`, the training loss, and `test_step`, which returns scores with one value for each
    example. Their means are logged as `test/NAME` and `val/NAME`.
    """

    pixels: ClassVar[tuple[str | None, ...]] = (None,)  # the values of augment.pixels that it can work on
    classifies: ClassVar[bool] = False
    training_arguments: ClassVar[tuple[str, ...]] = ("clip", "average")  # those that a test does not use
    steps_per_call: ClassVar[int | None] = None  # how many steps `training_step` should be given at once, if several
    steps_to_repay_compiling: ClassVar[int | None] = None  # on a CPU; None is never
    cost: float = 1.0  # of a step, in forward and backward passes of the net
    test_cost: float = 1.0  # of one view of a test image, in forward passes

    def __init__(
        self,
        net: Net,
        optimizer: Optimizer = None,
        clip: float | None = None,
        average: float | None = None,
        scheduler: Scheduler = None,
    ) -> None:
        super().__init__()
        if (clip is not None and clip <= 0) or not 0 <= (average or 0) < 1:
            raise UserError("task.clip must be above 0, and task.average from 0 to under 1.")
        parts = {"net": net, "optimizer": optimizer, "scheduler": scheduler}
        self.save_hyperparameters(ignore=list(parts), logger=False)
        self.hparams.update({name: part for name, part in parts.items() if isinstance(part, Mapping)})

        self.net: Any = descriptions.net(net) if isinstance(net, Mapping) else net
        guard_convolutions(self.net)
        self.make_optimizer = _maker(descriptions.optimizer, optimizer) or torch.optim.Adam
        self.make_scheduler = _maker(descriptions.scheduler, scheduler)
        self.clip, self.average = clip, average
        self.averaged: nn.Module | None = copy.deepcopy(self.net).requires_grad_(False) if average else None
        self.logs_to_loggers = True  # our runner sends its loggers smoothed curves instead
        self.logs_steps = True  # `self.log` takes half a millisecond, which our runner saves if no callback could look
        self.recorded_average_weight: Tensor | None = None  # set while a CUDA graph is recorded, which fixes numbers
        self._scores: defaultdict[int, Scores] = defaultdict(Scores)  # by data loader

    # Training

    def objective(self, *batch: Any) -> Any:
        raise NotImplementedError

    def report_step(self, loss: Tensor | None, means: dict[str, Tensor]) -> dict[str, Any]:
        """Log `means` as `train/NAME`, and return what `training_step` should. Nothing here waits for the device."""
        means = {name: mean.detach() for name, mean in means.items()}
        if self.logs_steps:
            self._log({f"train/{name}": mean.mean() if mean.ndim else mean for name, mean in means.items()})
        return {"means": means} if loss is None else {"loss": loss, "means": means}

    def parameter_groups(self) -> list[dict[str, Any]]:
        return [{"params": list(self.net.parameters())}]

    def configure_optimizers(self) -> Any:
        optimizer = self.make_optimizer(self.parameter_groups())
        _zero_momentum(optimizer)
        if self.make_scheduler is None:
            return optimizer
        return {
            "optimizer": optimizer,
            "lr_scheduler": {"scheduler": self.make_scheduler(optimizer), "interval": "step"},
        }

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        """Clip the gradient. Lightning's own clipping refuses fused optimisers, whose gradients it leaves scaled."""
        if self.clip:
            scaler = getattr(self.trainer.precision_plugin, "scaler", None)
            if scaler and getattr(optimizer, "_step_supports_amp_scaling", False):
                scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(self.net.parameters(), self.clip, foreach=True)

    def optimizer_step(self, *arguments: Any, **keywords: Any) -> None:
        step = self.global_step + 1
        super().optimizer_step(*arguments, **keywords)
        self.update_average(step)

    def update_average(self, step: int) -> None:
        """Move the EMA toward the weights."""
        if self.averaged is not None and self.average:
            pairs = zip(self.averaged.state_dict().values(), self.net.state_dict().values(), strict=True)
            old, new = zip(*(pair for pair in pairs if pair[0].is_floating_point()), strict=True)
            if self.recorded_average_weight is None:
                torch._foreach_lerp_(old, new, self.average_weight(step))
            else:
                torch._foreach_lerp_(old, new, [self.recorded_average_weight] * len(old))

    def average_weight(self, step: int) -> float:
        """Return 1 minus the EMA's decay. The decay starts low, or a short run would keep its initial weights."""
        return 1 - min(self.average or 0, step / (step + 9))

    # Validation and testing

    @property
    def evaluation_net(self) -> Any:
        return self.net if self.averaged is None else self.averaged

    @contextmanager
    def evaluating(self, net: nn.Module) -> Iterator[None]:
        """Let `net`, such as a faster copy, stand in for the evaluation net."""
        averaged, self.averaged = self.averaged, net
        try:
            yield
        finally:
            self.averaged = averaged

    def validation_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> Any:
        return self.test_step(batch)

    def summarise(self, means: dict[str, float], count: int) -> dict[str, float]:
        """Return the metrics that follow from the means of the scores over `count` examples."""
        return means

    def on_validation_batch_end(self, outputs: Any, batch: Any, batch_idx: int, dataloader_idx: int = 0) -> None:
        self._scores[dataloader_idx].add(outputs or {})

    def on_test_batch_end(self, outputs: Any, batch: Any, batch_idx: int, dataloader_idx: int = 0) -> None:
        self._scores[dataloader_idx].add(outputs or {})

    def on_validation_epoch_end(self) -> None:
        self._log_scores(self.trainer.val_dataloaders, "val")

    def on_test_epoch_end(self) -> None:
        self._log_scores(self.trainer.test_dataloaders, "test")

    def _log_scores(self, loaders: Any, usual_split: str) -> None:
        """Log each loader's means. Ours name the split that they hold, and a second foreign one gets a number."""
        loaders = loaders.values() if isinstance(loaders, dict) else loaders if isinstance(loaders, list) else [loaders]
        for index, loader in enumerate(loaders):
            split = getattr(loader, "split", f"{usual_split}{index or ''}")
            metrics = self.summarise(*self._scores[index].means(self.trainer.strategy))
            self._log({f"{split}/{name}": torch.tensor(each, dtype=torch.float64) for name, each in metrics.items()})
        self._scores.clear()

    def _log(self, values: dict[str, Tensor]) -> None:
        for name, value in values.items():
            shown = self.logs_to_loggers and name.endswith(("/loss", "/error"))
            self.log(name, value, prog_bar=shown, logger=None if self.logs_to_loggers else False)

    # Checking a net before training

    @staticmethod
    def forward_pass(net: nn.Module, images: Tensor) -> Any:
        """Send images through a net once, to check it and to count its work."""
        return net(images)

    @staticmethod
    def output_shape(image_shape: tuple[int, ...], classes: int) -> tuple[int, ...]:
        """Return the shape that `forward_pass` must give for one image."""
        return image_shape


def images_of(batch: Any) -> Any:
    """Return the images of a batch, which may come with labels or without."""
    return batch if isinstance(batch, Tensor) else batch[0]


def _maker(rebuild: Callable[..., Any], given: Any) -> Any:
    return partial(rebuild, given) if isinstance(given, Mapping) else given


def _zero_momentum(optimizer: torch.optim.Optimizer) -> None:
    """Start fused SGD's momentum at zero.

    torch allocates those buffers unfilled and fills them in the first step. If fp16's loss scaler skips that step,
    they keep whatever the memory held.
    """
    for group in optimizer.param_groups:
        if isinstance(optimizer, torch.optim.SGD) and group["fused"] and group["momentum"]:
            for parameter in group["params"]:
                optimizer.state[parameter]["momentum_buffer"] = torch.zeros_like(parameter)
