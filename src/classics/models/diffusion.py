"""The diffusion process of Ho, Jain and Abbeel (arXiv 2006.11239), by equation number. It needs no network.

Images lie in [-1, 1]. Times t are integer tensors of shape (N,), from 0 for the clean image to T. A step may go
from t to any earlier s: the paper's is s = t - 1, and a longer one skips the times between.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

from classics.errors import UserError

PAPER_T, MAX_T = 1000, 10_000


class Gaussian(NamedTuple):
    """An independent normal distribution for each pixel."""

    mean: Tensor
    variance: Tensor

    def kl(self, other: "Gaussian") -> Tensor:
        """KL(self ‖ other) in nats, by pixel."""
        excess = (self.variance - other.variance) / other.variance
        return (excess - excess.log1p() + (self.mean - other.mean) ** 2 / other.variance) / 2

    def log_mass(self, x0: Tensor) -> Tensor:
        """Eq. 13: the log of the mass within 1/255 of each pixel, where the two end bins reach to infinity."""
        above = x0 > self.mean  # mirrored into the lower tail, where the CDF keeps its digits
        centre, half = -(x0 - self.mean).abs() * self.variance.rsqrt(), self.variance.rsqrt() / 255
        outward = torch.where(above, x0, -x0)  # near ±1 for an end bin: + if it opens away from the mean
        high = torch.where(outward < -0.999, 1.0, torch.special.ndtr(centre + half))
        low = torch.where(outward > 0.999, 0.0, torch.special.ndtr(centre - half))
        return (high - low).clamp_min(1e-12).log()  # the floor of the authors' code


class Diffusion(nn.Module):
    """The forward process q (eq. 2), whose β rises linearly from 1e-4 to 0.02 (section 4).

    With another T both ends scale, so that x_T is still noise.
    """

    table: Tensor

    def __init__(self, T: int = PAPER_T) -> None:
        super().__init__()
        if not 25 <= T <= MAX_T:
            raise UserError(f"model.timesteps={T} must be from 25 to {MAX_T:,}.")
        self.T = T
        beta = torch.linspace(1e-4, 0.02, T, dtype=torch.float64) * PAPER_T / T
        self.log_alpha_bar = exact = torch.cat([beta.new_zeros(1), (-beta).log1p().cumsum(0)])  # stays on the host
        # A difference of neighbours needs more digits than fp32 has, and not every GPU has float64.
        leading_digits_and_rest = torch.stack([exact.float(), (exact - exact.float()).float()], 1)
        self.register_buffer("table", leading_digits_and_rest, persistent=False)

    def _between(self, s: Tensor, t: Tensor) -> tuple[Tensor, Tensor]:
        """Return alpha and beta of one step from s to t: the signal's share of the variance, and the noise's."""
        log = (self.table[t] - self.table[s]).sum(1)[:, None, None, None]
        return log.exp().float(), -log.expm1().float()

    def alpha_bar(self, t: Tensor) -> tuple[Tensor, Tensor]:
        """Return eq. 4's alpha-bar at t, and 1 minus it, each (N, 1, 1, 1)."""
        return self._between(torch.zeros_like(t), t)

    def beta(self, t: Tensor, s: Tensor) -> Tensor:
        """Return the variance of the noise that is added between s and t. For s = t - 1 it is the paper's β_t."""
        return self._between(s, t)[1]

    def noised(self, x0: Tensor, t: Tensor, noise: Tensor) -> Tensor:
        """Eq. 4: x_t, from x0 and unit Gaussian noise."""
        signal, rest = self.alpha_bar(t)
        return signal.sqrt() * x0 + rest.sqrt() * noise

    def clean(self, xt: Tensor, t: Tensor, noise: Tensor) -> Tensor:
        """Eq. 15: eq. 4, solved for x0."""
        signal, rest = self.alpha_bar(t)
        return (xt - rest.sqrt() * noise) / signal.sqrt()

    def noise(self, xt: Tensor, t: Tensor, x0: Tensor) -> Tensor:
        """Eq. 4, solved for the noise."""
        signal, rest = self.alpha_bar(t)
        return (xt - signal.sqrt() * x0) / rest.sqrt()

    def posterior_terms(self, t: Tensor, s: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Eq. 7: the weights of x0 and of x_t in the mean, and the variance."""
        (alpha, beta), (signal_s, rest_s), (_, rest_t) = self._between(s, t), self.alpha_bar(s), self.alpha_bar(t)
        return signal_s.sqrt() * beta / rest_t, alpha.sqrt() * rest_s / rest_t, beta * rest_s / rest_t

    def posterior(self, x0: Tensor, xt: Tensor, t: Tensor, s: Tensor) -> Gaussian:
        """Eq. 6: q(x_s | x_t, x0)."""
        of_x0, of_xt, variance = self.posterior_terms(t, s)
        return Gaussian(of_x0 * x0 + of_xt * xt, variance)

    def prior_term(self, x0: Tensor) -> Tensor:
        """L_T of eq. 5, in nats by pixel."""
        signal = math.exp(self.log_alpha_bar[-1])
        return (signal * (x0**2 - 1) - math.log1p(-signal)).float() / 2

    def stops(self, steps: int | None = None, start: int | None = None) -> list[int]:
        """Return the times that a sampler visits, from `start` down to 0, spaced as if T took `steps` steps."""
        steps, start = steps or self.T, self.T if start is None else start
        if not 1 <= steps <= self.T:
            raise UserError(f"Sampling takes from 1 to {self.T:,} steps, not {steps:,}.")
        count = math.ceil(steps * start / self.T)
        return [round(start * index / max(1, count)) for index in range(count, -1, -1)]
