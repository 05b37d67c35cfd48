"""Means of per-example scores over a data set, in which every example counts once on any number of devices."""

from collections import defaultdict
from collections.abc import Mapping

import torch
import torch.distributed as dist
from lightning.pytorch.strategies import Strategy
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from torchmetrics import MeanMetric


class Scores:
    """Scores stay on the device until the end, and are then summed on the host, since not every GPU has float64."""

    def __init__(self) -> None:
        self.batches: defaultdict[str, list[Tensor]] = defaultdict(list)

    def add(self, by_example: Mapping[str, Tensor]) -> None:
        for name, values in by_example.items():
            self.batches[name].append(values.detach().flatten())

    def by_example(self, strategy: Strategy) -> dict[str, Tensor]:
        """Return the scores of all ranks, which take the examples in turn. Every rank must call this."""
        own = {name: torch.cat(batches).cpu() for name, batches in self.batches.items()}
        shares = [own] * getattr(strategy, "world_size", 1)
        if len(shares) > 1:
            dist.all_gather_object(shares, own)
        return {name: _interleaved([each[name] for each in shares if name in each]) for name in shares[0]}

    def means(self, strategy: Strategy) -> tuple[dict[str, float], int]:
        """Return the means over all ranks, and the number of examples. Every rank must call this."""
        means, count = {}, 0
        for name, values in self.by_example(strategy).items():
            metric = MeanMetric(nan_strategy="disable", sync_on_compute=False)  # a NaN must show, not be skipped
            metric.set_dtype(torch.float64).update(values)
            means[name], count = metric.compute().item(), len(values)
        return means, count


def _interleaved(shares: list[Tensor]) -> Tensor:
    is_real = pad_sequence([torch.ones_like(share, dtype=torch.bool) for share in shares])
    return pad_sequence(shares)[is_real]
