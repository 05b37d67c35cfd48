"""Testing a net: every example counts exactly once, however many ranks share the work."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import torch
import torch.distributed as dist
from torch import Tensor, nn

from classics.config.schema import Evaluation, Spec
from classics.data.images import Images
from classics.data.split import Examples
from classics.machine import hardware
from classics.tasks.task import Task
from classics.weights import nets


@contextmanager
def testing(module: nn.Module, device: torch.device, precision: str) -> Iterator[None]:
    """No dropout and no gradients, and fp32 means all of its bits."""
    full_fp32 = torch.backends.cudnn.flags(enabled=True, benchmark=False, allow_tf32=False)
    module.eval()
    with torch.no_grad(), hardware.autocast(device.type, precision), full_fp32:
        yield
    module.train()


def ranks() -> tuple[int, int]:
    return (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)


@dataclass
class Scorer:
    """With `settings.on_train`, the same means are also taken over as many training examples."""

    task: Task
    data: Images
    settings: Evaluation
    precision: str
    show: Callable[[int, int], None] = lambda _done, _total: None

    def for_curve(self, size: int | None) -> dict[str, float]:
        """On one view of the first `size` test images."""
        self._share_statistics()
        return self._metrics(self.data.test[:size], self.task.curve_step, self.data.unaltered_batches)

    def final(self, model: Spec) -> dict[str, float]:
        """On the whole test set, by the recipe's protocol."""
        views = self.data.views
        several = views.crops not in (None, 1, "whole") or (self.data.streams and len(views.scales or ()) > 1)
        batches = self.data.view_batches if several else self.data.unaltered_batches
        self._share_statistics()
        with self.task.testing_instead(nets.for_inference(self.task.tested, model)):
            return self._metrics(self.data.test, self.task.test_step, batches)

    def _share_statistics(self) -> None:
        """All ranks test the batch-norm statistics that will be saved."""
        if ranks()[1] > 1:
            for buffer in self.task.buffers():
                dist.broadcast(buffer, 0)

    def _metrics(self, test: Examples, step: Callable[[Any], Any], batches: Callable[..., Any]) -> dict[str, float]:
        splits = {"test": test}
        if self.settings.on_train:
            splits["train"] = self.data.as_tested(self.data.train[: len(test)])
        means = {
            name: self.task.summarise(self._means(each, step, batches), len(each)) for name, each in splits.items()
        }
        return {f"{name}/{key}": value for name, values in means.items() for key, value in values.items()}

    def _means(self, split: Examples, step: Callable[[Any], Any], batches: Callable[..., Any]) -> dict[str, float]:
        rank, world = ranks()
        sums: dict[str, Tensor] = {}
        done = 0
        with testing(self.task, self.task.device, self.precision):
            for batch in batches(split[rank::world], self.task.device, self.settings.batch_size):
                for name, values in step(batch).items():
                    sums[name] = values.double().sum() + sums.get(name, 0)
                done += len(batch[1])
                self.show(min(len(split), done * world), len(split))

        shares = [{"examples": done} | {name: total.item() for name, total in sums.items()}] * world
        if world > 1:
            dist.all_gather_object(shares, shares[0])
        totals: Counter[str] = Counter()
        for part in shares:
            totals.update(part)
        assert totals.pop("examples") == len(split)
        return {name: total / len(split) for name, total in totals.items()}
