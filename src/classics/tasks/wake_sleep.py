"""The wake-sleep algorithm (Hinton, Dayan, Frey and Neal, 1995), the VAE paper's first baseline."""

import torch
from torch import Tensor

from classics.analysis.vae.bounds import log_joint
from classics.tasks.latent import LatentTask


class WakeSleep(LatentTask):
    """Each phase reaches one net only, so one optimiser step on their sum makes both updates."""

    cost = 1.4

    def wake(self, x: Tensor) -> Tensor:
        """Teach the decoder real images, from the codes that the encoder gives them."""
        with torch.no_grad():
            z = self.net.encode(x).sample()
        return -log_joint(self.net, x, z).mean()

    def sleep(self, count: int) -> Tensor:
        """Teach the encoder the codes behind images that the decoder has dreamt."""
        with torch.no_grad():
            z = torch.randn(count, self.net.latent, device=self.device)
            dreams = self.net.decode(z).sample()
        return -self.net.encode(dreams).log_prob(z).mean()

    def objective(self, x: Tensor) -> Tensor:
        return self.wake(x) + self.sleep(len(x))
