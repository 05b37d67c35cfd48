"""The callbacks around testing: the papers' test curves, a faster net, and the same statistics on every rank."""

from contextlib import ExitStack
from typing import Any

import torch.distributed as dist
from lightning import Callback, LightningModule, Trainer

from classics.config.schema import Precision, Spec
from classics.data.images import Images
from classics.machine import hardware
from classics.tasks.scores import Scores
from classics.tasks.task import Task
from classics.training.callbacks.curves import Curves
from classics.training.callbacks.step_end import AfterStep
from classics.training.callbacks.throughput import Throughput
from classics.training.evaluate import testing
from classics.training.logging_steps import passed
from classics.weights import nets


def share_statistics(trainer: Trainer, module: LightningModule) -> None:
    """Give all ranks the leader's buffers, which are the ones that are saved."""
    if trainer.world_size > 1:
        for buffer in module.buffers():
            dist.broadcast(buffer, 0)


class SharedStatistics(Callback):
    def on_validation_start(self, trainer: Trainer, module: LightningModule) -> None:
        share_statistics(trainer, module)

    def on_test_start(self, trainer: Trainer, module: LightningModule) -> None:
        share_statistics(trainer, module)


class FasterNetForTest(Callback):
    """Lets one of our tasks be tested on a copy of its net with batch norm folded in."""

    def __init__(self, model: Spec) -> None:
        self.model, self._swap = model, ExitStack()

    def on_test_start(self, trainer: Trainer, module: LightningModule) -> None:
        if isinstance(module, Task):
            self._swap.enter_context(module.evaluating(nets.for_inference(module.evaluation_net, self.model)))

    def on_test_epoch_end(self, trainer: Trainer, module: LightningModule) -> None:
        self._swap.close()


class CurveOnTestImages(AfterStep):
    """Scores one view of the first test images now and then, for the curves that the papers draw.

    This bypasses Lightning's validation loop and `self.log`, so that no callback can select on test data.
    """

    def __init__(self, data: Images, precision: Precision, curves: Curves, throughput: Throughput) -> None:
        self.data, self.precision, self.curves, self.throughput = data, precision, curves, throughput

    def after_step(self, trainer: Trainer, module: Any, before: int, step: int) -> None:
        if step >= self.curves.steps or not passed(self.curves.marks.tests, before, step):
            return
        self.curves.collect(trainer)
        share_statistics(trainer, module)
        splits = {"test": self.data.test[: self.curves.marks.curve_size]}
        if self.data.tests_on_train:
            splits["train"] = self.data.train_sample(len(splits["test"]))
        with testing(module, module.device, hardware.precision(self.precision, module.device.type)):
            for name, split in splits.items():
                scores = Scores()
                for batch in self.data.evaluation_loader(name, split):
                    scores.add(module.validation_step(batch))
                means = module.summarise(*scores.means(trainer.strategy))
                self.curves.add(trainer, {f"{name}/{key}": value for key, value in means.items()})
        self.throughput.skip_pause()
