"""Sampling and bits per dimension, with diffusers."""

import math
import time

import photos
import torch
from diffusers import DDPMPipeline
from script import DATA, DEVICE, LAYOUT, autocast, report, run
from torch.distributions import Normal, kl_divergence
from torch.utils.data import DataLoader, Subset
from torchvision import transforms as T

PIPELINE = DDPMPipeline.from_pretrained("google/ddpm-cifar10-32").to(DEVICE)
PIPELINE.unet.to(memory_format=LAYOUT)
PIPELINE.set_progress_bar_config(disable=True)


def sample(count: int, steps: int, out: str) -> None:
    with autocast():
        images = PIPELINE(batch_size=count, num_inference_steps=steps).images
    for number, image in enumerate(images):
        image.save(f"{out}/{number}.png")


@torch.inference_mode()
def bound(count: int, timesteps: int) -> None:
    """From the decoder's term and `timesteps` others. Always in fp32: at small t, bf16 would round the noise."""
    beta, signal = PIPELINE.scheduler.betas.to(DEVICE), PIPELINE.scheduler.alphas_cumprod.to(DEVICE)
    posterior = beta[1:] * (1 - signal[:-1]) / (1 - signal[1:])
    edges = [index + round((1000 - timesteps) ** (index / timesteps)) for index in range(timesteps + 1)]
    images, nats, start = photos.CIFAR10(DATA, False, T.ToTensor()), 0.0, time.perf_counter()
    for batch, _ in DataLoader(Subset(images, range(count)), 128):
        x0 = (2 * batch - 1).to(DEVICE, memory_format=LAYOUT)
        for low, high in zip([0, *edges], edges, strict=False):
            t = int(torch.randint(low, high, ()))
            xt = signal[t].sqrt() * x0 + (1 - signal[t]).sqrt() * torch.randn_like(x0)
            guess = ((xt - (1 - signal[t]).sqrt() * PIPELINE.unet(xt, t).sample) / signal[t].sqrt()).clamp(-1, 1)
            if t:
                weight = signal[t - 1].sqrt() * beta[t] / (1 - signal[t])
                term = kl_divergence(
                    Normal(weight * x0, posterior[t - 1].sqrt()), Normal(weight * guess, beta[t].sqrt())
                )
            else:
                cdf = Normal(guess, posterior[0].sqrt()).cdf
                mass = cdf(x0 + 1 / 255).masked_fill(x0 > 0.999, 1) - cdf(x0 - 1 / 255).masked_fill(x0 < -0.999, 0)
                term = -mass.clamp_min(1e-12).log()
            nats += (high - low) * term.mean((1, 2, 3)).sum().item()
    report(count, start, bits_per_dim=nats / count / math.log(2))


if __name__ == "__main__":
    run(sample, bound)
