"""Monte Carlo EM, and drawing from a VAE."""

import time

import torch
from safetensors.torch import load_file
from script import DATA, DEVICE, TUNED, autocast, report, run
from torchvision import datasets
from torchvision.utils import save_image

from classics.analysis.vae.bounds import log_joint
from classics.models.vae import VAE


def mcem(steps: int, count: int) -> None:
    """Each step is 10 leapfrogs by autograd, in fp32, then five updates of the decoder."""
    x = (datasets.MNIST(DATA).data[:count].flatten(1) / 255).bernoulli().to(DEVICE)
    net = VAE(3, 100).to(DEVICE)
    optimizer = torch.optim.Adagrad(net.decoder.parameters(), 0.1, weight_decay=1 / count, fused=TUNED or None)
    z, step_size = torch.randn(count, 3, device=DEVICE), 0.01

    def at(z: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        density = log_joint(net, x, z := z.detach().requires_grad_())
        return density.detach(), torch.autograd.grad(density.sum(), z)[0]

    for step in range(steps):
        (density, gradient), momentum, moved = at(z), torch.randn_like(z), z
        before = density - momentum.square().sum(1) / 2
        for _ in range(10):
            momentum = momentum + step_size / 2 * gradient
            density, gradient = at(moved := moved + step_size * momentum)
            momentum = momentum + step_size / 2 * gradient
        accepted = torch.rand_like(density).log() < density - momentum.square().sum(1) / 2 - before
        z, step_size = torch.where(accepted[:, None], moved, z), step_size * (accepted.float().mean() - 0.9).exp()
        for _ in range(5):
            with autocast():
                loss = -log_joint(net, x, z).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        if step == 0:
            start = time.perf_counter()
    report((steps - 1) * count, start, loss=loss.item())


@torch.inference_mode()
def sample(weights: str, count: int, out: str) -> None:
    (net := VAE()).load_state_dict(load_file(f"{weights}/weights.safetensors"))
    with autocast():
        images = net.to(DEVICE).decode(torch.randn(count, net.latent, device=DEVICE)).mean.view(-1, 1, 28, 28)
    for number, image in enumerate(images):
        save_image(image, f"{out}/{number}.png")
    save_image(images[:400], f"{out}/grid.png", nrow=20)


if __name__ == "__main__":
    run(mcem, sample)
