"""Looking into a VAE: its manifold (Fig. 4), samples (Fig. 5), codes, and the noise in its gradients."""

import math
from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor

from classics.analysis.measurement import Measurement, Needs, grid
from classics.analysis.vae import bounds
from classics.models.vae import VAE

GRADIENT_BATCH = 100
GRADIENT_DRAWS = 50


def _is_vae(net: object) -> bool:
    return all(hasattr(net, name) for name in ("encode", "decode", "latent"))


@Needs("a VAE", _is_vae)
@torch.no_grad()
def manifold(net: VAE, images: Tensor, labels: Tensor, side: int = 20) -> Measurement:
    """Decode a grid of codes, evenly spaced in the prior's CDF (Fig. 4). Only a net with 2 latents gives a picture."""
    if net.latent != 2:
        return Measurement()
    axis = torch.special.ndtri((torch.arange(side, device=images.device) + 0.5) / side)
    z = torch.cartesian_prod(axis.flip(0), axis).flip(1)  # the second latent points up
    return Measurement(image=grid(net.decode(z).mean.view(-1, *images.shape[1:]), side))


@Needs("a VAE", _is_vae)
@torch.no_grad()
def samples(net: VAE, images: Tensor, labels: Tensor) -> Measurement:
    """Draw the decoder's means for 100 codes sampled from the prior (Fig. 5)."""
    z = torch.randn(100, net.latent, device=images.device)
    return Measurement(image=grid(net.decode(z).mean.view(-1, *images.shape[1:]), 10))


@Needs("a VAE", _is_vae)
@torch.no_grad()
def reconstructions(net: VAE, images: Tensor, labels: Tensor) -> Measurement:
    """Draw rows of images, each above a row of their reconstructions."""
    columns = min(10, len(images))
    rows = [row for row in images[: 5 * columns].split(columns) if len(row) == columns]
    return Measurement(image=grid(torch.cat([part for row in rows for part in (row, net(row))]), columns))


@Needs("a VAE", _is_vae, labels={"rms": "Size of the codes (RMS)"})
@torch.no_grad()
def codes(net: VAE, images: Tensor, labels: Tensor) -> Measurement:
    """Encode the images, and measure the codes' root mean square, which under the prior would be 1."""
    z = net.encode(images.flatten(1)).mean
    points = torch.column_stack([z, labels]).tolist() if net.latent == 2 else []
    return Measurement({"rms": z.square().mean().sqrt().item()}, points=points)


@Needs(
    "a VAE with an `encoder` module",
    lambda net: _is_vae(net) and hasattr(net, "encoder"),
    gradients=True,
    labels={
        "B": "Gradient variance of estimator B",
        "A": "Gradient variance of estimator A",
        "score": "Gradient variance of the score function",
        "score_baseline": "Gradient variance of the score function with a baseline",
        "log10_A_over_B": "Gradient variance, log10 of A / B",
        "log10_score_over_B": "Gradient variance, log10 of the score function / B",
        "log10_score_baseline_over_B": "Gradient variance, log10 of the score function with a baseline / B",
        "": "Variance of the encoder's gradient",
    },
)
def gradient_variance(net: VAE, images: Tensor, labels: Tensor) -> Measurement:
    """Measure each estimator's variance in the encoder's gradient, on one fixed batch, summed over the weights.

    `score_baseline` gives the score function a fairer chance than section 2.2 does: each example's own
    bound is subtracted first. Ratios are given as powers of ten.
    """
    x = images[:GRADIENT_BATCH].flatten(1)
    with torch.no_grad():
        baseline = bounds.estimator_b(net, x, GRADIENT_DRAWS)
    estimators = bounds.ESTIMATORS | {"score_baseline": partial(bounds.score_function, baseline=baseline)}
    variances = {name: _variance(net, partial(estimator, net, x)) for name, estimator in estimators.items()}
    pairs = [("A", "B"), ("score", "B"), ("score_baseline", "B")]
    ratios = {f"log10_{a}_over_{b}": math.log10(variances[a] / variances[b]) for a, b in pairs}
    return Measurement(variances | ratios)


def _variance(net: VAE, bound: Callable[[], Tensor]) -> float:
    """Return the variance of `bound`'s gradient over repeated draws, summed over the encoder's weights."""
    weights = list(net.encoder.parameters())
    draws = [
        torch.cat([part.flatten() for part in torch.autograd.grad(bound().mean(), weights)])
        for _ in range(GRADIENT_DRAWS)
    ]
    return torch.stack(draws).var(0).double().sum().item()
