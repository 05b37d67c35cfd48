"""Image classification by cross-entropy."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.ensemble import over_views
from classics.models.heads import linear_layers
from classics.tasks import descriptions
from classics.tasks.descriptions import Description
from classics.tasks.task import Net, Optimizer, Scheduler, Task, images_of

Loss = Callable[[Tensor, Tensor], Tensor]  # from logits and labels to one number


class Classifier(Task):
    """Trains a net that maps images to logits, and scores its loss and its top-1 and top-5 errors.

    `smoothing` is label smoothing, and `mixup` the parameter of mixup's Beta distribution. `decay="kernels"` spares
    biases, norms and embeddings from weight decay. `head_rate` is a learning rate for the last linear layer alone.
    `loss` takes the place of cross-entropy in training. Validation and tests keep cross-entropy, so that they compare.

    If the net returns a tuple, its first item is the logits. The others are trained as auxiliary logits only if the
    net has an `auxiliary_weight`, as GoogLeNet does.
    """

    pixels = (None, "mean", "standard", "signed")
    classifies = True
    training_arguments = (*Task.training_arguments, "smoothing", "mixup", "decay", "head_rate", "loss")

    def __init__(
        self,
        net: Net,
        optimizer: Optimizer = None,
        smoothing: float | None = None,
        mixup: float | None = None,
        decay: Literal["all", "kernels"] | None = None,
        head_rate: float | None = None,
        clip: float | None = None,
        average: float | None = None,
        scheduler: Scheduler = None,
        loss: Loss | Description | None = None,
    ) -> None:
        super().__init__(net, optimizer, clip, average, scheduler)
        if not 0 <= (smoothing or 0) < 1 or (mixup or 0) < 0:
            raise UserError("task.smoothing must be from 0 to under 1, and task.mixup at least 0.")
        if head_rate is not None and (head_rate < 0 or not linear_layers(self.net)):
            raise UserError("task.head_rate must be at least 0, and needs a net with a linear layer.")
        if loss is not None and smoothing:
            raise UserError("task.smoothing is part of our cross-entropy. With task.loss, set task.smoothing=null.")
        if not isinstance(loss, Mapping):  # a checkpoint holds no code
            self.hparams.pop("loss", None)
        self.own_loss = descriptions.loss(loss) if isinstance(loss, Mapping) else loss
        self.smoothing, self.mixup, self.decay, self.head_rate = smoothing or 0.0, mixup, decay, head_rate
        self.fused_forward: Callable[[Tensor], Any] | None = None  # a faster training pass, if the runner has one

    @staticmethod
    def output_shape(image_shape: tuple[int, ...], classes: int) -> tuple[int, ...]:
        return (classes,)

    def forward(self, images: Tensor) -> Tensor:
        outputs = self.evaluation_net(images)
        return (outputs[0] if isinstance(outputs, tuple) else outputs).float()

    def objective(self, images: Tensor, labels: Tensor) -> dict[str, Tensor]:
        """Return the batch's mean loss in nats, and its top-1 error in percent."""
        if self.mixup:
            draws = torch._standard_gamma(images.new_full((2,), self.mixup))
            share = draws.max() / draws.sum()  # the larger share, so that `labels` stay the better answer
            images = images.roll(1, 0).lerp(images, share)

        def loss_of(logits: Tensor) -> Tensor:
            own = self._loss(logits, labels)
            return self._loss(logits, labels.roll(1)).lerp(own, share) if self.mixup else own

        outputs = (self.fused_forward or self.net)(images)
        logits, *others = outputs if isinstance(outputs, tuple) else (outputs,)
        loss = loss_of(logits)
        if weight := getattr(self.net, "auxiliary_weight", 0):
            loss = sum((weight * loss_of(each) for each in others), loss)
        return {"loss": loss, "error": 100 * (logits.argmax(1) != labels).float().mean()}

    def _loss(self, logits: Tensor, labels: Tensor) -> Tensor:
        """Compute the loss in fp32, also under mixed precision."""
        if self.own_loss is None:
            return F.cross_entropy(logits.float(), labels, label_smoothing=self.smoothing)
        with torch.autocast(logits.device.type, enabled=False):
            return self.own_loss(logits.float(), labels)

    def training_step(self, batch: tuple[Tensor, Tensor], batch_idx: int = 0) -> dict[str, Any]:
        means = self.objective(*batch)
        return self.report_step(means["loss"], means)

    def test_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> dict[str, Tensor]:
        images, labels = batch
        logits = self._logits(images)
        best = logits.topk(min(5, logits.shape[1])).indices
        return {
            "loss": F.cross_entropy(logits, labels, reduction="none"),
            "error": 100.0 * (logits.argmax(1) != labels),
            "top5_error": 100.0 * (best != labels[:, None]).all(1),
        }

    def predict_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> Tensor:
        """Return each image's class probabilities."""
        return self._logits(images_of(batch)).softmax(1)

    def _logits(self, images: Tensor | list[Tensor]) -> Tensor:
        """Return logits for images, or for a list of several views of each, whose predictions are averaged."""
        return self(images) if isinstance(images, Tensor) else over_views(self, images)

    def parameter_groups(self) -> list[dict[str, Any]]:
        remaining = dict(self.net.named_parameters())
        if isinstance(self.own_loss, nn.Module):
            remaining |= self.own_loss.named_parameters("task.loss")

        def take(names: list[str], **settings: float) -> dict[str, Any]:
            return {"params": [remaining.pop(name) for name in names]} | settings

        special = []
        if self.head_rate is not None:
            head, _ = linear_layers(self.net)[-1]
            special.append(take([name for name in remaining if name.rpartition(".")[0] == head], lr=self.head_rate))
        if self.decay == "kernels":
            spared = [name for name, each in remaining.items() if not name.endswith("weight") or each.ndim == 1]
            special.append(take(spared, weight_decay=0.0))
        return [take(list(remaining)), *special]
