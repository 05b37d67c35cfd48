"""The VAE paper's estimators of the variational lower bound. Each gives nats per example."""

from collections.abc import Callable
from typing import Any, cast

import torch
from torch import Tensor

from classics.fastpath.onednn import fixed_linear
from classics.models.vae import VAE, log_prior


def log_joint(net: VAE, x: Tensor, z: Tensor) -> Tensor:
    """log p(x, z) = log p(z) + log p(x|z)."""
    return log_prior(z) + net.decode(z).log_prob(x)


def slope_of_log_joint(net: VAE, x: Tensor) -> Callable[[Tensor], Tensor] | None:
    """Return a function for the gradient of log p(x, z) in z, in closed form. It holds until the weights change.

    For any decoder but that of appendix C.1, return None.
    """
    if type(net) is not VAE or net.gaussian:
        return None
    first, _, last = cast(Any, net.decoder)
    forth, back = fixed_linear(last.weight, last.bias), fixed_linear(last.weight.T)

    @torch.no_grad()
    def gradient(z: Tensor) -> Tensor:
        h = first(z).tanh_()
        residual = forth(h).sigmoid_().sub_(x)
        return back(residual).mul_(h.square_().sub_(1)) @ first.weight - z

    return gradient


def estimator_a(net: VAE, x: Tensor, samples: int = 1) -> Tensor:
    """Eq. 6: the mean of log p(x, z) - log q(z|x)."""
    q = net.encode(x)
    z = q.sample(samples)  # (L, N, latent)
    return (log_joint(net, x, z) - q.log_prob(z)).mean(0)


def terms(net: VAE, x: Tensor, samples: int = 1) -> tuple[Tensor, Tensor]:
    """Return the two terms of eq. 7: the mean of log p(x|z) over sampled codes, and the exact KL from the prior."""
    q = net.encode(x)
    return net.decode(q.sample(samples)).log_prob(x).mean(0), q.kl_from_prior()


def estimator_b(net: VAE, x: Tensor, samples: int = 1) -> Tensor:
    """Eq. 7 and 10: the KL term is exact, and only the reconstruction is sampled."""
    reconstruction, kl = terms(net, x, samples)
    return reconstruction - kl


def score_function(net: VAE, x: Tensor, samples: int = 1, baseline: Tensor | float = 0.0) -> Tensor:
    """Estimator A's value with the naive gradient of section 2.2: f(z) ∇ log q(z|x), and no path through z."""
    q = net.encode(x)
    z = q.sample(samples).detach()
    log_q = q.log_prob(z)
    f = log_joint(net, x, z) - log_q.detach()
    return (f + (f.detach() - baseline) * (log_q - log_q.detach())).mean(0)


ESTIMATORS = {"A": estimator_a, "B": estimator_b, "score": score_function}
