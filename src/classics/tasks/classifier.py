"""Image classification by cross-entropy."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
import torch.nn.functional as F
from lightning import LightningModule
from torch import Tensor, nn


class Classifier(LightningModule):
    def __init__(self, net: nn.Module, optimizer: Callable[[Iterable[nn.Parameter]], torch.optim.Optimizer]) -> None:
        super().__init__()
        self.net = net
        self.training_forward: Callable[[Tensor], Tensor] = net.__call__  # the engine may fuse this one
        self.make_optimizer = optimizer

    def forward(self, images: Tensor) -> Tensor:
        return self.net(images).float()

    def objective(self, images: Tensor, labels: Tensor) -> dict[str, Tensor]:
        """Means over the batch: the loss in nats and the top-1 error in percent."""
        logits = self.training_forward(images).float()  # the loss stays in fp32 under mixed precision
        return {"loss": F.cross_entropy(logits, labels), "error": 100 * (logits.argmax(1) != labels).float().mean()}

    def training_step(self, batch: tuple[Tensor, Tensor]) -> dict[str, Any]:
        means = self.objective(*batch)
        return {"loss": means["loss"], "means": {name: mean.detach() for name, mean in means.items()}}

    def test_step(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        """One value per example, so that batches and ranks of any size add up exactly."""
        images, labels = batch
        logits = self(images)
        return {
            "loss": F.cross_entropy(logits, labels, reduction="none"),
            "error": 100.0 * (logits.argmax(1) != labels),
        }

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self.make_optimizer(self.parameters())
