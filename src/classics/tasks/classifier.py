"""Image classification by cross-entropy."""

from collections.abc import Callable
from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from classics.tasks.task import MakeOptimizer, Task


class Classifier(Task):
    def __init__(self, net: nn.Module, optimizer: MakeOptimizer) -> None:
        super().__init__(net, optimizer)
        self.training_forward: Callable[[Tensor], Tensor] = net.__call__  # the engine may fuse this one

    @staticmethod
    def output_shape(image_shape: tuple[int, ...], classes: int) -> tuple[int, ...]:
        return (classes,)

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
