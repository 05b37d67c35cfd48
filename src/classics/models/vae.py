"""Auto-Encoding Variational Bayes (Kingma and Welling, arXiv 1312.6114).

The variational auto-encoder of section 3 and appendix C: a standard normal prior p(z), and an encoder
q(z|x) and a decoder p(x|z) with one tanh layer each. Every density is summed over its dimensions, in
nats and in fp32.

Where the paper is silent: its N(0, 0.01) initialisation is read as a standard deviation of 0.01.
"""

import math
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.errors import UserError

LOG_2PI = math.log(2 * math.pi)


class Gaussian(NamedTuple):
    """Eq. 9 and 12: a normal distribution with diagonal covariance."""

    mean: Tensor
    log_variance: Tensor

    def sample(self, *shape: int) -> Tensor:
        """Draw z = μ + σ ε, the reparameterisation of section 2.4: gradients reach μ and σ."""
        noise = torch.randn(*shape, *self.mean.shape, device=self.mean.device)
        return torch.addcmul(self.mean, (self.log_variance / 2).exp(), noise)

    def log_prob(self, x: Tensor) -> Tensor:
        return -0.5 * (LOG_2PI + self.log_variance + (x - self.mean).square() * (-self.log_variance).exp()).sum(-1)

    def log_prob_table(self, x: Tensor) -> Tensor:
        """Return the (N, M) log-densities of N points under M distributions, by expanding the square."""
        centre = self.mean.mean(0)  # smaller terms lose less to rounding when they cancel
        x, mean, precision = x - centre, self.mean - centre, (-self.log_variance).exp()
        constant = (LOG_2PI + self.log_variance + mean.square() * precision).sum(-1)
        return x @ (mean * precision).T - 0.5 * (x.square() @ precision.T + constant)

    def kl_by_dimension(self) -> Tensor:
        """Appendix B: each dimension's share of KL(q ‖ N(0, I))."""
        return -0.5 * (1 + self.log_variance - self.mean.square() - self.log_variance.exp())

    def kl_from_prior(self) -> Tensor:
        return self.kl_by_dimension().sum(-1)


class Bernoulli(NamedTuple):
    """Eq. 11: independent binary pixels."""

    logits: Tensor

    @property
    def mean(self) -> Tensor:
        return self.logits.sigmoid()

    def sample(self) -> Tensor:
        return torch.rand_like(self.logits).lt_(self.mean)

    def log_prob(self, x: Tensor) -> Tensor:
        return -F.binary_cross_entropy_with_logits(self.logits, x.expand_as(self.logits), reduction="none").sum(-1)

    def log_prob_table(self, x: Tensor) -> Tensor:
        """Return the (N, M) log-probabilities of N images under M distributions."""
        return x @ self.logits.T - F.softplus(self.logits).sum(-1)


def log_prior(z: Tensor) -> Tensor:
    """log p(z) under the prior N(0, I)."""
    return -0.5 * (LOG_2PI + z.square()).sum(-1)


class VAE(nn.Module):
    """Appendix C's encoder and decoder. `encode` and `decode` work on flat images with pixels from 0 to 1."""

    def __init__(
        self,
        latent: int = 20,
        hidden: int = 500,
        decoder: Literal["bernoulli", "gaussian"] = "bernoulli",
        image_shape: tuple[int, ...] = (1, 28, 28),
    ) -> None:
        super().__init__()
        if not (1 <= latent <= 10_000 and 1 <= hidden <= 10_000):
            raise UserError("model.latent and model.hidden must be between 1 and 10,000.")
        pixels = math.prod(image_shape)
        self.latent, self.gaussian = latent, decoder == "gaussian"
        self.encoder = nn.Sequential(nn.Linear(pixels, hidden), nn.Tanh(), nn.Linear(hidden, 2 * latent))
        outputs = 2 * pixels if self.gaussian else pixels
        self.decoder = nn.Sequential(nn.Linear(latent, hidden), nn.Tanh(), nn.Linear(hidden, outputs))
        for parameter in self.parameters():
            nn.init.normal_(parameter, std=0.01)

    def encode(self, x: Tensor) -> Gaussian:
        """q(z|x), appendix C.2."""
        return Gaussian(*self.encoder(x).float().chunk(2, -1))

    def decode(self, z: Tensor) -> Bernoulli | Gaussian:
        """p(x|z): appendix C.1, or C.2 with its means kept between 0 and 1 (section 5)."""
        output = self.decoder(z).float()
        if not self.gaussian:
            return Bernoulli(output)
        mean, log_variance = output.chunk(2, -1)
        return Gaussian(mean.sigmoid(), log_variance)

    def forward(self, images: Tensor) -> Tensor:
        """Reconstruct each image from the mean of its q(z|x)."""
        return self.decode(self.encode(images.flatten(1)).mean).mean.view(images.shape)
