"""Estimators of the marginal likelihood log p(x), in nats per example."""

import math
from functools import partial

import torch
from torch import Tensor
from torch.distributions import MultivariateNormal

from classics.analysis.vae import hmc
from classics.analysis.vae.bounds import log_joint, slope_of_log_joint
from classics.errors import UserError
from classics.models.vae import VAE

MAX_HMC_LATENT = 5
ROWS_AT_ONCE = 1000


def by_hmc(net: VAE, x: Tensor, samples: int = 50, burn_in: int = 50, leapfrogs: int = 4) -> Tensor:
    """Estimate log p(x) by appendix D's method, which needs no encoder and is reliable only in few dimensions.

    Fit a density q to posterior samples; then over fresh ones, 1 / p(x) = E[q(z) / p(x, z)].
    """
    check_few_dimensions(net)
    target = partial(log_joint, net, x)
    candidates = torch.randn(ROWS_AT_ONCE, net.latent, device=x.device)
    start = candidates[net.decode(candidates).log_prob_table(x).argmax(1)]  # near the posterior's main mode
    draws = hmc.sample(start, target, 2 * samples, burn_in, leapfrogs, slope_of_log_joint(net, x))
    log_joints = torch.stack([target(z) for z in draws[samples:]]).cpu()
    fitted, fresh = draws.cpu().double().chunk(2)  # a stuck chain's covariance needs float64, which some GPUs lack
    centred = fitted - fitted.mean(0)
    covariance = torch.einsum("sni,snj->nij", centred, centred) / (samples - 1)
    q = MultivariateNormal(fitted.mean(0), covariance + 1e-9 * torch.eye(net.latent))
    log_ratios = q.log_prob(fresh) - log_joints
    return (math.log(samples) - log_ratios.logsumexp(0)).float().to(x.device)


def check_few_dimensions(net: VAE) -> None:
    """Refuse a net with too many latents for `by_hmc`."""
    if net.latent > MAX_HMC_LATENT:
        raise UserError(
            f"The paper's likelihood estimator is not reliable with {net.latent} latents. "
            f"Use at most {MAX_HMC_LATENT}, or change task.scores."
        )


def by_importance(net: VAE, x: Tensor, samples: int = 200) -> Tensor:
    """Estimate log p(x) from p(x) = E[p(x, z) / q(z|x)] over the encoder's samples. It errs low. Not in the paper."""
    q = net.encode(x)
    draws = q.sample(samples).split(max(1, ROWS_AT_ONCE // len(x)))
    log_weights = torch.cat([log_joint(net, x, z) - q.log_prob(z) for z in draws])
    return log_weights.logsumexp(0) - math.log(samples)


def by_prior(net: VAE, x: Tensor, samples: int = 5000) -> Tensor:
    """Estimate log p(x) from p(x) = E[p(x|z)] over the prior's samples. It is accurate only with few latents."""
    z = torch.randn(samples, net.latent, device=x.device)
    return net.decode(z).log_prob_table(x).logsumexp(1) - math.log(samples)
