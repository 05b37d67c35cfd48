"""Image classification by cross-entropy."""

from collections.abc import Callable
from typing import Any, Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.ensemble import over_views
from classics.models.heads import linear_layers
from classics.tasks.task import MakeOptimizer, Task

AUXILIARY_WEIGHT = 0.3  # GoogLeNet, section 5


class Classifier(Task):
    """`mixup` is the parameter of its Beta distribution. `decay="kernels"` spares biases, norms and embeddings.

    `head_rate` is a learning rate of its own for the last linear layer.
    """

    pixels = (None, "mean", "standard", "signed")

    def __init__(
        self,
        net: nn.Module,
        optimizer: MakeOptimizer,
        smoothing: float | None = None,
        mixup: float | None = None,
        decay: Literal["all", "kernels"] | None = None,
        head_rate: float | None = None,
        clip: float | None = None,
        average: float | None = None,
    ) -> None:
        super().__init__(net, optimizer, clip, average)
        if not 0 <= (smoothing or 0) < 1 or (mixup or 0) < 0:
            raise UserError("task.smoothing must be from 0 to under 1, and task.mixup at least 0.")
        self.smoothing, self.mixup, self.decay, self.head_rate = smoothing or 0.0, mixup, decay, head_rate
        self.training_forward: Callable[[Tensor], Any] = net.__call__  # the engine may fuse this one

    @staticmethod
    def output_shape(image_shape: tuple[int, ...], classes: int) -> tuple[int, ...]:
        return (classes,)

    def forward(self, images: Tensor) -> Tensor:
        return self.tested(images).float()

    def objective(self, images: Tensor, labels: Tensor) -> dict[str, Tensor]:
        """Means over the batch: the loss in nats and the top-1 error in percent."""
        if self.mixup:
            draws = torch._standard_gamma(images.new_full((2,), self.mixup))
            share = draws.max() / draws.sum()  # the larger share, so that `labels` stay the better answer
            images = images.roll(1, 0).lerp(images, share)

        def loss(logits: Tensor) -> Tensor:
            """It stays in fp32 under mixed precision."""
            own = F.cross_entropy(logits.float(), labels, label_smoothing=self.smoothing)
            if not self.mixup:
                return own
            return F.cross_entropy(logits.float(), labels.roll(1), label_smoothing=self.smoothing).lerp(own, share)

        outputs = self.training_forward(images)
        logits, *auxiliary = outputs if isinstance(outputs, tuple) else (outputs,)
        return {
            "loss": sum((AUXILIARY_WEIGHT * loss(each) for each in auxiliary), loss(logits)),
            "error": 100 * (logits.argmax(1) != labels).float().mean(),
        }

    def training_step(self, batch: tuple[Tensor, Tensor]) -> dict[str, Any]:
        means = self.objective(*batch)
        return {"loss": means["loss"], "means": {name: mean.detach() for name, mean in means.items()}}

    def test_step(self, batch: tuple[Tensor | list[Tensor], Tensor]) -> dict[str, Tensor]:
        """One value per example, so that batches and ranks of any size add up exactly."""
        images, labels = batch
        logits = self(images) if isinstance(images, Tensor) else over_views(self, images)
        best = logits.topk(min(5, logits.shape[1])).indices
        return {
            "loss": F.cross_entropy(logits, labels, reduction="none"),
            "error": 100.0 * (logits.argmax(1) != labels),
            "top5_error": 100.0 * (best != labels[:, None]).all(1),
        }

    def configure_optimizers(self) -> torch.optim.Optimizer:
        named = dict(self.net.named_parameters())

        def take(names: list[str], **settings: float) -> dict[str, Any]:
            return {"params": [named.pop(name) for name in names]} | settings

        apart = []
        if self.head_rate:
            head = [name for name, _ in linear_layers(self.net)[-1:]]
            apart.append(take([name for name in named if name.rpartition(".")[0] in head], lr=self.head_rate))
        if self.decay == "kernels":
            spared = [name for name in named if not name.endswith("weight") or named[name].ndim == 1]
            apart.append(take(spared, weight_decay=0.0))
        return self.make_optimizer([take(list(named)), *apart])
