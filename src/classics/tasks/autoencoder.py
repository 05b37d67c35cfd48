"""A plain autoencoder on the VAE's nets. It is not in the paper, and shows what the KL term is for."""

from torch import Tensor

from classics.tasks.latent import LatentTask


class Autoencoder(LatentTask):
    """No noise and no KL term: nothing ties its codes to the prior, so nothing says where to sample."""

    def objective(self, x: Tensor) -> Tensor:
        return -self.net.decode(self.net.encode(x).mean).log_prob(x).mean()
