"""Means of per-example scores over a data set, in which every example counts once on any number of devices."""

from collections.abc import Mapping

import torch
from lightning.pytorch.strategies import Strategy
from torch import Tensor
from torchmetrics import MeanMetric


class Scores:
    """One torchmetrics mean for each score that is added."""

    def __init__(self) -> None:
        self.metrics: dict[str, MeanMetric] = {}

    def add(self, by_example: Mapping[str, Tensor]) -> None:
        for name, values in by_example.items():
            self._metric(name, values.device).update(values)

    def means(self, strategy: Strategy) -> tuple[dict[str, float], int]:
        """Return the means over all ranks, and the number of examples. Every rank must call this."""
        names = strategy.broadcast(list(self.metrics))  # a rank that got no example has seen no names
        means, count = {}, 0
        for name in names:
            metric = self._metric(name, strategy.root_device)
            means[name] = metric.compute().item()
            with metric.sync_context():
                count = int(metric.weight)
        return means, count

    def _metric(self, name: str, device: torch.device) -> MeanMetric:
        if name not in self.metrics:
            self.metrics[name] = MeanMetric(nan_strategy="disable").to(device)  # a NaN must show, not be skipped
            self.metrics[name].set_dtype(torch.float64)
        return self.metrics[name]
