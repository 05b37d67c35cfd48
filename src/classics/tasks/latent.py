"""What the VAE paper's methods share: the prior on the weights, the scores, and a cheap optimiser step."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal

import torch
from torch import Tensor

from classics.analysis.vae import bounds, likelihood
from classics.data.loaders import Steps
from classics.errors import UserError
from classics.tasks.task import Net, Optimizer, Scheduler, Task, images_of

Score = Literal["bound", "reconstruction_error", "kl", "reconstruction", "likelihood", "importance", "prior_likelihood"]
OF_BOUND = {"bound", "reconstruction_error", "kl"}  # these share one draw of the codes, so that they add up
OTHER_SCORES = {
    "reconstruction": lambda net, x: net.decode(net.encode(x).mean).log_prob(x),
    "likelihood": likelihood.by_hmc,
    "importance": likelihood.by_importance,
    "prior_likelihood": likelihood.by_prior,
}


class LatentTask(Task):
    """Trains a net with an encoder and a decoder, on pixels from 0 to 1. `scores` are in nats per image.

    A step takes about a millisecond, so Lightning's loop would be much of it. Besides an ordinary batch,
    `training_step` therefore takes `Steps`, the batches of several steps at once.
    """

    steps_per_call: ClassVar[int] = 25
    steps_to_repay_compiling = 25_000  # compiling saves a few tenths of a millisecond of Python
    tests_in_fp32 = True  # whatever the precision, since a bound sums hundreds of terms
    pixels = ("grey", "binary")
    training_arguments = ("estimator", "samples", "leapfrogs", "updates")

    def __init__(
        self,
        net: Net,
        optimizer: Optimizer,
        train_examples: int,
        scores: Sequence[Score],
        scheduler: Scheduler = None,
    ) -> None:
        super().__init__(net, optimizer, scheduler=scheduler)
        if not all(hasattr(self.net, name) for name in ("encode", "decode", "latent")):
            raise UserError("This task needs a net with `encode`, `decode` and `latent`, as model=vae has.")
        if not scores:
            raise UserError("task.scores needs at least one score, such as [bound].")
        if "likelihood" in scores:
            likelihood.check_few_dimensions(self.net)
        self.automatic_optimization = False
        self.train_examples, self.scores = train_examples, scores

    def forward(self, images: Tensor) -> Tensor:
        """Return the images' reconstructions."""
        return self.net(images)

    def objective(self, x: Tensor) -> Tensor:
        """Return the loss on a batch of flat images, in nats per image."""
        raise NotImplementedError

    def training_step(self, batch: Any, batch_idx: int = 0) -> dict[str, Any]:
        steps = batch.images if isinstance(batch, Steps) else images_of(batch).flatten(1)[None, None]
        losses = []
        for number, parts in enumerate(steps, 1):
            losses.append(self.update(map(self.objective, parts), len(parts), is_last=number == len(steps)))
            self.advance_schedule()
        # Lightning has counted only the last update, which alone went through its optimiser.
        self.trainer.fit_loop.epoch_loop.manual_optimization.optim_step_progress.total.completed += len(steps) - 1
        return self.report_step(None, {"loss": torch.stack(losses)})

    def update(self, losses: Iterable[Tensor], count: int, is_last: bool) -> Tensor:
        """Take one optimiser step on the mean of `count` losses, and return that mean.

        Lightning's wrappers cost a tenth of such a step. So they serve only where DDP or loss scaling needs them,
        and for the last update of a call, so that its hooks run.
        """
        optimizer, scaler = self.trainer.optimizers[0], getattr(self.trainer.precision_plugin, "scaler", None)
        for parameter in optimizer.param_groups[0]["params"]:
            parameter.grad = None  # zero_grad(), without its profiler scope
        backward = self.manual_backward if is_last or scaler or self.trainer.world_size > 1 else Tensor.backward
        shares = []
        for loss in losses:
            share = loss / count if count > 1 else loss
            backward(share)
            shares.append(share.detach())
        if is_last:
            wrapped: Any = self.optimizers()
            wrapped.step()
        elif scaler:
            scaler.step(optimizer)
            scaler.update()
        else:
            optimizer.step()
        return sum(shares[1:], shares[0].clone())

    def advance_schedule(self) -> None:
        if self.make_scheduler:
            scheduler: Any = self.lr_schedulers()
            scheduler.step()

    def test_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> dict[str, Tensor]:
        # The likelihood's sampler needs gradients with respect to the codes, which inference mode forbids.
        with torch.inference_mode(False), torch.no_grad(), torch.autocast(self.device.type, enabled=False):
            x = images_of(batch).flatten(1).clone()
            found = {}
            if OF_BOUND.intersection(self.scores):
                reconstruction, kl = bounds.terms(self.net, x)
                found = {"bound": reconstruction - kl, "reconstruction_error": -reconstruction, "kl": kl}
            return {name: found[name] if name in found else OTHER_SCORES[name](self.net, x) for name in self.scores}

    def predict_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> Tensor:
        return self(images_of(batch))

    def parameter_groups(self) -> list[dict[str, Any]]:
        """Return the trained weights. Their prior N(0, I) (section 5) is a weight decay of 1 / N on the mean loss."""
        trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        return [{"params": trained, "weight_decay": 1 / self.train_examples}]
