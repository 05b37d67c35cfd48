"""Monte Carlo EM, the VAE paper's second baseline (appendix E). It has no use for the encoder."""

from collections.abc import Sequence
from functools import partial
from typing import Any, ClassVar, Literal

import torch
from pydantic import PositiveInt
from torch import Tensor

from classics.analysis.vae import hmc
from classics.analysis.vae.bounds import log_joint, slope_of_log_joint
from classics.analysis.vae.likelihood import ROWS_AT_ONCE
from classics.data.loaders import Steps
from classics.tasks.latent import LatentTask
from classics.tasks.task import Net, Optimizer, Scheduler, images_of

BURN_IN = 10


class MonteCarloEM(LatentTask):
    """One step moves each image's code by HMC, then updates the decoder several times with those codes.

    Every training image keeps a chain of its own. The chains and their step size are buffers, and so in the checkpoint.
    An ordinary batch does not say which images it holds, so its chains start from the prior and first burn in.
    """

    steps_per_call: ClassVar[int] = 1
    needs_indices = True  # our data modules then give `Steps` in any Trainer
    chains: Tensor
    step_size: Tensor

    def __init__(
        self,
        net: Net,
        optimizer: Optimizer,
        train_examples: int,
        leapfrogs: PositiveInt = 10,
        updates: PositiveInt = 5,
        scores: Sequence[Literal["likelihood", "prior_likelihood"]] = ("likelihood",),
        scheduler: Scheduler = None,
    ) -> None:
        super().__init__(net, optimizer, train_examples, scores, scheduler)
        self.leapfrogs, self.updates = leapfrogs, updates
        self.cost = leapfrogs + updates
        self.net.requires_grad_(False).decoder.requires_grad_(True)
        self.register_buffer("chains", torch.randn(train_examples, self.net.latent))
        self.register_buffer("step_size", torch.tensor(0.01))

    def training_step(self, batch: Any, batch_idx: int = 0) -> dict[str, Any]:
        if isinstance(batch, Steps):
            x, size = batch.images.flatten(0, 2), min(ROWS_AT_ONCE, batch.images.shape[2])
            indices = batch.indices.flatten()
            z, acceptance = self.expectation(x, self.chains[indices], size)
            everywhere: Any = self.all_gather((indices, z))
            self.chains[everywhere[0].flatten()] = everywhere[1].view(-1, z.shape[1])
        else:
            x, size = images_of(batch).flatten(1), ROWS_AT_ONCE
            z = torch.randn(len(x), self.net.latent, device=x.device)
            for _ in range(BURN_IN):
                z, acceptance = self.expectation(x, z, size)
        parts = list(zip(x.split(size), z.split(size), strict=True))
        for number in range(1, self.updates + 1):  # the M step
            losses = (-log_joint(self.net, *part).sum() * len(parts) / len(x) for part in parts)
            loss = self.update(losses, len(parts), is_last=number == self.updates)
        self.advance_schedule()
        return self.report_step(None, {"loss": loss, "acceptance": acceptance})

    def expectation(self, images: Tensor, codes: Tensor, size: int) -> tuple[Tensor, Tensor]:
        """The E step: move the codes, `size` at a time. Return them, and the share of moves accepted on all ranks."""
        moved, accepted = [], []
        with torch.autocast(self.device.type, enabled=False):  # rounding would make the energy too rough to follow
            for x, z in zip(images.split(size), codes.split(size), strict=True):
                target, slope = partial(log_joint, self.net, x), slope_of_log_joint(self.net, x)
                chains, acceptance = hmc.move(hmc.Chains.at(z, target), target, self.step_size, self.leapfrogs, slope)
                moved.append(chains.z)
                accepted.append(acceptance)
        everywhere: Any = self.all_gather(torch.cat(accepted))
        self.step_size.copy_(hmc.adapted(self.step_size, everywhere.mean()))
        return torch.cat(moved), everywhere.mean()
