"""Algorithm 1 of Ho, Jain and Abbeel (arXiv 2006.11239), with either loss of Table 2."""

import math
from typing import Any, Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.analysis.ddpm import codelength
from classics.errors import UserError
from classics.models.ddpm import DDPM
from classics.tasks.task import MakeOptimizer, Task


class Denoising(Task):
    """The test gives the bound in bits per dimension: exact, or estimated from `timesteps` of its terms."""

    pixels = ("signed",)

    def __init__(
        self,
        net: nn.Module,
        optimizer: MakeOptimizer,
        loss: Literal["simple", "bound"] = "simple",
        clip: float | None = None,
        average: float | None = None,
        timesteps: int | None = None,
    ) -> None:
        super().__init__(net, optimizer, clip, average)
        if not isinstance(net, DDPM):
            raise UserError("This task needs a classics.models.ddpm.DDPM, as model=unet is.")
        self.loss, self.timesteps = loss, timesteps
        self.test_cost = 2 + min(net.process.T, net.process.T if timesteps is None else timesteps)

    @staticmethod
    def probe(net: nn.Module, images: Tensor) -> Tensor:
        if not isinstance(net, DDPM):
            return net(images)
        return net(images, images.new_ones(len(images), dtype=torch.int64))[:, : images.shape[1]]

    @staticmethod
    def output_shape(image_shape: tuple[int, ...], classes: int) -> tuple[int, ...]:
        return image_shape

    def losses(self, net: DDPM, x0: Tensor) -> Tensor:
        """By image: eq. 14, or one term of eq. 5 in bits per dimension."""
        t = torch.randint(1, net.process.T + 1, (len(x0),), device=x0.device)
        noise = torch.randn_like(x0)
        if self.loss == "bound":
            return net.bound_term(x0, t, noise, clip=False)[0] / math.log(2)
        xt = net.process.noised(x0, t, noise)
        target = noise if net.predicts == "noise" else net.process.posterior(x0, xt, t, t - 1).mean
        return F.mse_loss(net(xt, t)[:, : x0.shape[1]], target, reduction="none").mean((1, 2, 3))

    def objective(self, x0: Tensor) -> Tensor:
        return self.losses(self.net, x0).mean()

    def training_step(self, batch: tuple[Tensor, Tensor]) -> dict[str, Any]:
        loss = self.objective(batch[0])
        return {"loss": loss, "means": {"loss": loss.detach()}}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        optimizer = super().configure_optimizers()
        if optimizer and self.net.variance == "learned" and self.loss == "simple":
            raise UserError("The simple loss trains no variance. With model.variance=learned, use task.loss=bound.")
        return optimizer

    def curve_step(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        return {"loss": self.losses(self.tested, batch[0])}

    def test_step(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        x0 = batch[0]
        if self.timesteps == 0:
            return self.curve_step(batch)
        with torch.autocast(x0.device.type, enabled=False):  # the noise at t = 1 is near bf16's rounding
            rate, decoder = codelength.bits_per_dim(self.tested, x0, self.timesteps)
        total = (rate + decoder).double()
        return self.curve_step(batch) | {"bits_per_dim": total, "rate": rate, "decoder": decoder, "square": total**2}

    def summarise(self, means: dict[str, float], count: int) -> dict[str, float]:
        """The standard error covers the choice of images as well as that of time steps and noise."""
        if (square := means.pop("square", None)) is not None and count > 1:
            means["bits_per_dim_se"] = math.sqrt(max(0, square - means["bits_per_dim"] ** 2) / (count - 1))
        return means
