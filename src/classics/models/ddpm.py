"""The reverse process p(x_s | x_t) of Ho, Jain and Abbeel (arXiv 2006.11239, section 3.2), and Algorithm 2.

As in the authors' code, and unlike eq. 11, the estimate of x0 is clipped to [-1, 1] except in training, and the
last step's variance is that of the posterior at t = 2. Not in the paper: fewer steps, and DDIM (Song et al.).
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Literal

import torch
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.diffusion import PAPER_T, Diffusion, Gaussian
from classics.models.unet import UNet

Sampler = Literal["ddpm", "ddim"]


class DDPM(nn.Module):
    """`predicts` and `variance` span Table 2. A fixed variance is `beta` or the `posterior`'s."""

    def __init__(
        self,
        width: int = 128,
        multipliers: Sequence[int] = (1, 2, 2, 2),
        attention: Sequence[int] = (1,),
        blocks: int = 2,
        dropout: float = 0.1,
        predicts: Literal["noise", "mean"] = "noise",
        variance: Literal["beta", "posterior", "learned"] = "beta",
        timesteps: int = PAPER_T,
        image_shape: tuple[int, ...] = (3, 32, 32),
    ) -> None:
        super().__init__()
        self.predicts, self.variance, self.image_shape = predicts, variance, tuple(image_shape)
        outputs = image_shape[0] * (2 if variance == "learned" else 1)
        self.unet: nn.Module = UNet(width, multipliers, attention, blocks, dropout, image_shape[0], outputs)
        self.process = Diffusion(timesteps)
        if any(side % (factor := 2 ** (len(multipliers) - 1)) for side in image_shape[1:]):
            raise UserError(f"A U-Net of {len(multipliers)} levels needs sides that divide by {factor}: {image_shape}.")

    def forward(self, xt: Tensor, t: Tensor) -> Tensor:
        return self.unet(xt, t).float()

    def reverse(self, xt: Tensor, t: Tensor, s: Tensor, clip: bool = True) -> tuple[Gaussian, Tensor]:
        """Eq. 1's p(x_s | x_t), and the estimate of x0 behind it."""
        process, output = self.process, self(xt, t)
        predicted, log_variance = output[:, : xt.shape[1]], output[:, xt.shape[1] :]
        if self.predicts == "noise":
            x0 = process.clean(xt, t, predicted)
        else:
            of_x0, of_xt, _ = process.posterior_terms(t, t - 1)
            x0 = (predicted - of_xt * xt) / of_x0
        x0 = x0.clamp(-1, 1) if clip else x0
        mean, variance = process.posterior(x0, xt, t, s)
        if self.variance == "learned":  # of one step: a longer one adds up as many
            return Gaussian(mean, log_variance.exp() * process.beta(t, s) / process.beta(t, t - 1)), x0
        last = process.posterior_terms(torch.full_like(t, 2), torch.ones_like(t))[2]
        fixed = process.beta(t, s) if self.variance == "beta" else variance
        return Gaussian(mean, torch.where(variance > 0, fixed, last)), x0

    def bound_term(self, x0: Tensor, t: Tensor, noise: Tensor, clip: bool = True) -> tuple[Tensor, Tensor]:
        """L_t-1 of eq. 5 in nats per dimension, which at t = 1 is the decoder's L_0, and the estimate of x0."""
        xt = self.process.noised(x0, t, noise)
        p, estimate = self.reverse(xt, t, t - 1, clip)
        q = self.process.posterior(x0, xt, t, t - 1)
        is_last = q.variance == 0
        kl = Gaussian(q.mean, torch.where(is_last, p.variance, q.variance)).kl(p)
        return torch.where(is_last, -p.log_mass(x0), kl).mean((1, 2, 3)), estimate

    def denoise(
        self, x: Tensor, stops: Sequence[int], noise: Callable[[Tensor], Tensor], sampler: Sampler = "ddpm"
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Algorithm 2, from x at the first of `stops`. Each step gives the new x and the estimate of x0."""
        for now, then in pairwise(stops):
            t, s = (torch.full((len(x),), time, device=x.device) for time in (now, then))
            p, x0 = self.reverse(x, t, s)
            if sampler == "ddim":
                x = self.process.noised(x0, s, self.process.noise(x, t, x0))
            else:
                x = p.mean + p.variance.sqrt() * noise(x) if then else p.mean
            yield x, x0
