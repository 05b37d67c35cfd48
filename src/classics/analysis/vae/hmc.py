"""Hybrid Monte Carlo, for a whole batch of independent chains at once."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

TARGET_ACCEPTANCE = 0.9  # the VAE paper, appendix E

LogDensity = Callable[[Tensor], Tensor]  # (N, dimensions) to (N,)
Gradient = Callable[[Tensor], Tensor]  # of a log-density: (N, dimensions) to the same


class Chains(NamedTuple):
    """Each chain's position, with the target's log-density and its gradient there."""

    z: Tensor
    log_density: Tensor
    gradient: Tensor

    @classmethod
    def at(cls, z: Tensor, target: LogDensity) -> "Chains":
        with torch.enable_grad():
            z = z.detach().requires_grad_()
            log_density = target(z)
            (gradient,) = torch.autograd.grad(log_density.sum(), z)
        return cls(z.detach(), log_density.detach(), gradient)


def move(
    chains: Chains, target: LogDensity, step_size: Tensor, leapfrogs: int, slope: Gradient | None = None
) -> tuple[Chains, Tensor]:
    """Make one HMC proposal for each chain. Return the chains after it, and each one's probability of accepting.

    Each chain's step is jittered, since a fixed path length can lead right back to its start.
    `slope` is a cheaper way to the target's gradient, for within the path, where the density itself is not needed.
    """
    momentum = torch.randn_like(chains.z)
    step = step_size * (0.5 + torch.rand_like(chains.z[:, :1]))
    start = chains.log_density - momentum.square().sum(1) / 2
    momentum = momentum + step / 2 * chains.gradient
    z = chains.z + step * momentum
    for _ in range(leapfrogs - 1):
        momentum = momentum + step * (slope(z) if slope else Chains.at(z, target).gradient)
        z = z + step * momentum
    proposal = Chains.at(z, target)
    momentum = momentum + step / 2 * proposal.gradient
    end = proposal.log_density - momentum.square().sum(1) / 2
    acceptance = (end - start).clamp_max(0).exp().nan_to_num(0)
    accepted = torch.rand_like(acceptance) < acceptance
    moved = Chains(
        torch.where(accepted[:, None], proposal.z, chains.z),
        torch.where(accepted, proposal.log_density, chains.log_density),
        torch.where(accepted[:, None], proposal.gradient, chains.gradient),
    )
    return moved, acceptance


def adapted(step_size: Tensor, acceptance: Tensor) -> Tensor:
    """Return a longer step size if more than the target share of proposals is accepted, and a shorter one if less."""
    return step_size * (acceptance - TARGET_ACCEPTANCE).exp()


def sample(
    z: Tensor, target: LogDensity, count: int, burn_in: int, leapfrogs: int, slope: Gradient | None = None
) -> Tensor:
    """Return draws of shape (count, N, dimensions). Each chain tunes its step size during burn-in, then keeps it."""
    chains, step_size, draws = Chains.at(z, target), torch.full_like(z[:, :1], 0.05), []
    for index in range(burn_in + count):
        chains, acceptance = move(chains, target, step_size, leapfrogs, slope)
        if index < burn_in:
            step_size = adapted(step_size, acceptance[:, None])
        else:
            draws.append(chains.z)
    return torch.stack(draws)
