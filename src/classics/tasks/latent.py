"""What the VAE paper's methods share: the weight prior, the scores, and many steps per Lightning step."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal

import torch
from torch import Tensor, nn

from classics.analysis.vae import bounds, likelihood
from classics.errors import UserError
from classics.tasks.task import MakeOptimizer, Task

Score = Literal["bound", "reconstruction", "likelihood", "importance", "prior_likelihood"]
SCORES = {
    "bound": bounds.estimator_b,
    "reconstruction": lambda net, x: net.decode(net.encode(x).mean).log_prob(x),
    "likelihood": likelihood.by_hmc,
    "importance": likelihood.by_importance,
    "prior_likelihood": likelihood.by_prior,
}


class LatentTask(Task):
    """A step of these nets takes a millisecond or two, so Lightning is entered once for a `stride` of them."""

    stride: ClassVar[int] = 25
    pixels = ("grey", "binary")

    def __init__(self, net: nn.Module, optimizer: MakeOptimizer, train_examples: int, scores: Sequence[Score]) -> None:
        super().__init__(net, optimizer)
        if not all(hasattr(net, name) for name in ("encode", "decode", "latent")):
            raise UserError("This task needs a net with `encode`, `decode` and `latent`, as model=vae has.")
        if not scores:
            raise UserError("task.scores needs at least one score, such as [bound].")
        if "likelihood" in scores:
            likelihood.check_few_dimensions(self.net)
        self.automatic_optimization = False
        self.train_examples, self.scores = train_examples, scores

    @staticmethod
    def output_shape(image_shape: tuple[int, ...], classes: int) -> tuple[int, ...]:
        return image_shape

    def objective(self, x: Tensor) -> Tensor:
        """The loss to lower, in nats per example."""
        raise NotImplementedError

    def training_step(self, batch: tuple[Tensor, Tensor]) -> dict[str, Any]:
        images, _ = batch  # (steps, micro-batches, N, pixels)
        losses = [self.update(map(self.objective, parts), len(parts)) for parts in images]
        return {"means": {"loss": torch.stack(losses)}}

    def update(self, losses: Iterable[Tensor], count: int) -> Tensor:
        """One optimiser step on the mean of `count` losses, which it returns."""
        # Lightning's wrappers cost a tenth of such a step, and only DDP and loss scaling need them.
        wrapped = self.trainer.world_size > 1 or getattr(self.trainer.precision_plugin, "scaler", None) is not None
        optimizer: Any = self.optimizers(use_pl_optimizer=wrapped)
        for parameter in optimizer.param_groups[0]["params"]:
            parameter.grad = None  # zero_grad(), without its profiler scope
        shares = []
        for loss in losses:
            share = loss / count if count > 1 else loss
            self.manual_backward(share) if wrapped else share.backward()
            shares.append(share.detach())
        optimizer.step()
        return sum(shares[1:], shares[0].clone())

    def test_step(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        x = batch[0].flatten(1)
        with torch.autocast(x.device.type, enabled=False):
            return {name: SCORES[name](self.net, x) for name in self.scores}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        """Section 5: the prior N(0, I) on the parameters is a weight decay of 1 / N on the mean loss."""
        trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        return self.make_optimizer([{"params": trained, "weight_decay": 1 / self.train_examples}])
