"""The reverse process p(x_s | x_t) of Ho, Jain and Abbeel (arXiv 2006.11239, section 3.2), and Algorithm 2.

As in the authors' code, and unlike eq. 11, a net that predicts the noise has its estimate of x0 clipped to [-1, 1]
except in training, and the last step's variance is that of the posterior at t = 2.
Not in the paper: sampling in fewer steps, and DDIM (Song et al.).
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
    """A U-Net with its diffusion process. `predicts` and `variance` choose a row of Table 2.

    The variance of a reverse step is fixed at `beta` or at the `posterior`'s (section 3.2), or is `learned`.
    """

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
        factor = 2 ** (len(multipliers) - 1)
        if any(side % factor for side in image_shape[1:]):
            raise UserError(f"A U-Net of {len(multipliers)} levels needs sides that divide by {factor}: {image_shape}.")

    def forward(self, xt: Tensor, t: Tensor) -> Tensor:
        """Return the predicted noise or mean. A learned log-variance follows in further channels."""
        return self.unet(xt, t).float()

    def reverse(self, xt: Tensor, t: Tensor, s: Tensor, clip: bool = True) -> tuple[Gaussian, Tensor]:
        """Return eq. 1's p(x_s | x_t), and the estimate of x0 that its mean follows from.

        `clip` limits that estimate to [-1, 1]. Stored bit files depend on this arithmetic.
        """
        process, output = self.process, self(xt, t)
        predicted, log_variance = output[:, : xt.shape[1]], output[:, xt.shape[1] :]
        if self.predicts == "noise":
            x0 = process.clean(xt, t, predicted)
        else:
            of_x0, of_xt, _ = process.posterior_terms(t, t - 1)
            x0 = (predicted - of_xt * xt) / of_x0
        x0 = x0.clamp(-1, 1) if clip else x0
        mean, variance = process.posterior(x0, xt, t, s)
        if self.variance == "learned":  # it is learned for one step, and grows with beta for a longer one
            return Gaussian(mean, log_variance.exp() * process.beta(t, s) / process.beta(t, t - 1)), x0
        last = process.posterior_terms(torch.full_like(t, 2), torch.ones_like(t))[2]
        fixed = process.beta(t, s) if self.variance == "beta" else variance
        return Gaussian(mean, torch.where(variance > 0, fixed, last)), x0

    def bound_term(self, x0: Tensor, t: Tensor, noise: Tensor, clip: bool = True) -> tuple[Tensor, Tensor]:
        """Return eq. 5's L_t-1 in nats per dimension, which at t = 1 is the decoder's L_0, and the estimate of x0.

        `clip` applies only to a net that predicts the noise.
        """
        xt = self.process.noised(x0, t, noise)
        p, estimate = self.reverse(xt, t, t - 1, clip=clip and self.predicts == "noise")
        q = self.process.posterior(x0, xt, t, t - 1)
        is_last = q.variance == 0
        kl = Gaussian(q.mean, torch.where(is_last, p.variance, q.variance)).kl(p)
        return torch.where(is_last, -p.log_mass(x0), kl).mean((1, 2, 3)), estimate

    def denoise(
        self, x: Tensor, stops: Sequence[int], noise: Callable[[Tensor], Tensor], sampler: Sampler = "ddpm"
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """Run Algorithm 2 through the times in `stops`. Each step yields the new x and the estimate of x0.

        A chain that skips times uses the posterior's variance. Over a long step the net's own is far larger, and
        leaves noise in the image. Such a chain also clips a predicted mean, whose errors a long step multiplies.
        """
        skips = any(now - then > 1 for now, then in pairwise(stops))
        for now, then in pairwise(stops):
            t, s = (torch.full((len(x),), time, device=x.device) for time in (now, then))
            p, x0 = self.reverse(x, t, s, clip=skips or self.predicts == "noise")
            if sampler == "ddim":
                x = self.process.noised(x0, s, self.process.noise(x, t, x0))
            elif then == 0:
                x = p.mean
            else:
                variance = self.process.posterior(x0, x, t, s).variance if skips else p.variance
                x = p.mean + variance.sqrt() * noise(x)
            yield x, x0
