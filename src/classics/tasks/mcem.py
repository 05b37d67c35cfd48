"""Monte Carlo EM, the VAE paper's second baseline (appendix E). It has no use for the encoder."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from classics.analysis.vae import hmc
from classics.analysis.vae.bounds import log_joint, slope_of_log_joint
from classics.analysis.vae.likelihood import ROWS_AT_ONCE
from classics.tasks.latent import LatentTask
from classics.tasks.task import MakeOptimizer


class MonteCarloEM(LatentTask):
    """One step moves each image's code by HMC, then updates the decoder several times with those codes.

    Every training image keeps a chain of its own. The chains and their step size are buffers, and so in the checkpoint.
    """

    stride: ClassVar[int] = 1
    chains: Tensor
    step_size: Tensor

    def __init__(
        self,
        net: nn.Module,
        optimizer: MakeOptimizer,
        train_examples: int,
        leapfrogs: PositiveInt = 10,
        updates: PositiveInt = 5,
        scores: Sequence[Literal["likelihood", "prior_likelihood"]] = ("likelihood",),
    ) -> None:
        super().__init__(net, optimizer, train_examples, scores)
        self.leapfrogs, self.updates = leapfrogs, updates
        self.cost = leapfrogs + updates
        self.net.requires_grad_(False).decoder.requires_grad_(True)
        self.register_buffer("chains", torch.randn(train_examples, self.net.latent))
        self.register_buffer("step_size", torch.tensor(0.01))

    def training_step(self, batch: tuple[Tensor, Tensor]) -> dict[str, Any]:
        (images,), (indices,) = batch
        size = min(ROWS_AT_ONCE, images.shape[1])
        x, indices = images.flatten(0, 1), indices.flatten()
        z, acceptance = self.expectation(x.split(size), indices)
        parts = list(zip(x.split(size), z.split(size), strict=True))
        for _ in range(self.updates):
            losses = (-log_joint(self.net, *part).sum() * len(parts) / len(x) for part in parts)
            loss = self.update(losses, len(parts))
        return {"means": {"loss": loss, "acceptance": acceptance}}

    def expectation(self, parts: Sequence[Tensor], indices: Tensor) -> tuple[Tensor, Tensor]:
        """The E step: this batch's new codes, and the share of proposals accepted on all ranks."""
        moved, accepted = [], []
        with torch.autocast(self.device.type, enabled=False):  # rounding would make the energy too rough to follow
            for x, z in zip(parts, self.chains[indices].split(len(parts[0])), strict=True):
                target, slope = partial(log_joint, self.net, x), slope_of_log_joint(self.net, x)
                chains, acceptance = hmc.move(hmc.Chains.at(z, target), target, self.step_size, self.leapfrogs, slope)
                moved.append(chains.z)
                accepted.append(acceptance)
        z = torch.cat(moved)
        everywhere: Any = self.all_gather((indices, z, torch.cat(accepted)))
        all_indices, all_z, all_acceptance = everywhere
        self.chains[all_indices.flatten()] = all_z.view(-1, z.shape[1])
        self.step_size.copy_(hmc.adapted(self.step_size, all_acceptance.mean()))
        return z, all_acceptance.mean()
