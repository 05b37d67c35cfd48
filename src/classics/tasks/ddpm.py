"""Algorithm 1 of Ho, Jain and Abbeel (arXiv 2006.11239), with either loss of Table 2."""

import math
from typing import Any, Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.analysis.ddpm import codelength
from classics.errors import UserError
from classics.models.ddpm import DDPM
from classics.tasks.task import Net, Optimizer, Scheduler, Task, images_of


class Denoising(Task):
    """Trains a DDPM on pixels from -1 to 1.

    Validation gives the training loss. The test adds the bound in bits per dimension: exact, or estimated from
    `timesteps` of its terms. Prediction samples new images, in all T steps or in `sampler_steps`.
    """

    pixels = ("signed",)

    def __init__(
        self,
        net: Net,
        optimizer: Optimizer = None,
        loss: Literal["simple", "bound"] = "simple",
        clip: float | None = None,
        average: float | None = None,
        timesteps: int | None = None,
        sampler_steps: int | None = None,
        scheduler: Scheduler = None,
    ) -> None:
        super().__init__(net, optimizer, clip, average, scheduler)
        if not isinstance(self.net, DDPM):
            raise UserError("This task needs a classics.models.ddpm.DDPM, as model=unet is.")
        self.loss, self.timesteps, self.sampler_steps = loss, timesteps, sampler_steps
        self.test_cost = 2 + min(self.net.process.T, math.inf if timesteps is None else timesteps)

    @staticmethod
    def forward_pass(net: nn.Module, images: Tensor) -> Tensor:
        if not isinstance(net, DDPM):
            return net(images)
        return net(images, images.new_ones(len(images), dtype=torch.int64))[:, : images.shape[1]]

    def forward(self, xt: Tensor, t: Tensor) -> Tensor:
        return self.evaluation_net(xt, t)

    def losses(self, net: DDPM, x0: Tensor) -> Tensor:
        """Return each image's loss: eq. 14, or one term of eq. 5 in bits per dimension."""
        t = torch.randint(1, net.process.T + 1, (len(x0),), device=x0.device)
        noise = torch.randn_like(x0)
        if self.loss == "bound":
            return net.bound_term(x0, t, noise, clip=False)[0] / math.log(2)
        xt = net.process.noised(x0, t, noise)
        target = noise if net.predicts == "noise" else net.process.posterior(x0, xt, t, t - 1).mean
        return F.mse_loss(net(xt, t)[:, : x0.shape[1]], target, reduction="none").mean((1, 2, 3))

    def objective(self, x0: Tensor) -> Tensor:
        return self.losses(self.net, x0).mean()

    def training_step(self, batch: Any, batch_idx: int = 0) -> dict[str, Any]:
        loss = self.objective(images_of(batch))
        return self.report_step(loss, {"loss": loss})

    def configure_optimizers(self) -> Any:
        if self.net.variance == "learned" and self.loss == "simple":
            raise UserError("The simple loss trains no variance. With model.variance=learned, use task.loss=bound.")
        return super().configure_optimizers()

    def predict_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> Tensor:
        """Sample as many images as the batch holds, by Algorithm 2."""
        net, x = self.evaluation_net, torch.randn_like(images_of(batch))
        for denoised, _ in net.denoise(x, net.process.stops(self.sampler_steps), torch.randn_like):
            x = denoised
        return x

    def validation_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> dict[str, Tensor]:
        return {"loss": self.losses(self.evaluation_net, images_of(batch))}

    def test_step(self, batch: Any, batch_idx: int = 0, dataloader_idx: int = 0) -> dict[str, Tensor]:
        x0 = images_of(batch)
        if self.timesteps == 0:
            return self.validation_step(batch)
        with torch.autocast(x0.device.type, enabled=False):  # the noise at t = 1 is near bf16's rounding
            rate, decoder = codelength.bits_per_dim(self.evaluation_net, x0, self.timesteps)
        total = rate + decoder
        bound = {"bits_per_dim": total, "rate": rate, "decoder": decoder, "square": total**2}
        return self.validation_step(batch) | bound

    def summarise(self, means: dict[str, float], count: int) -> dict[str, float]:
        """Add the standard error of the bound. It covers the choice of images, time steps and noise."""
        if (square := means.pop("square", None)) is not None and count > 1:
            means["bits_per_dim_se"] = math.sqrt(max(0, square - means["bits_per_dim"] ** 2) / (count - 1))
        return means
