"""Looking into a VAE: its manifold (Fig. 4), samples (Fig. 5), codes, and the noise in its gradients."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor
from torch.nn.utils import parameters_to_vector

from classics.analysis.measurement import Measurement, Needs, grid
from classics.analysis.vae import bounds
from classics.models.vae import VAE

GRADIENT_BATCH = 100
GRADIENT_DRAWS = 200
BASELINE_DRAWS = 50
LEAST_KL = 0.1  # nats, for a latent dimension to count as used
LEAST_SHARE = 0.01  # of a manifold's cells, for a class to count as shown


def _is_vae(net: object) -> bool:
    return all(hasattr(net, name) for name in ("encode", "decode", "latent"))


@Needs("a VAE", _is_vae, labels={"classes": "Classes on the manifold"})
@torch.no_grad()
def manifold(net: VAE, images: Tensor, labels: Tensor, side: int = 20) -> Measurement:
    """Decode a grid of codes, evenly spaced in the prior's CDF (Fig. 4). Only a net with 2 latents gives a picture.

    To count the classes that it shows, each cell takes the class of the nearest of `images`.
    """
    if net.latent != 2:
        return Measurement()
    axis = torch.special.ndtri((torch.arange(side, device=images.device) + 0.5) / side)
    z = torch.cartesian_prod(axis.flip(0), axis).flip(1)  # the second latent points up
    cells = net.decode(z).mean
    _, counts = labels[torch.cdist(cells, images.flatten(1)).argmin(1)].unique(return_counts=True)
    shown = int((counts >= LEAST_SHARE * len(cells)).sum())
    return Measurement({"classes": shown}, image=grid(cells.view(-1, *images.shape[1:]), side))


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


@Needs("a VAE", _is_vae, labels={"used": "Latent dimensions in use", "sorted": "KL term (nats)"})
@torch.no_grad()
def kl_by_dimension(net: VAE, images: Tensor, labels: Tensor) -> Measurement:
    """Split the KL term by latent dimension. One that copies the prior says nothing of the image, and costs nothing."""
    kl = net.encode(images.flatten(1)).kl_by_dimension().mean(0).sort(descending=True).values
    series = [[rank, nats] for rank, nats in enumerate(kl.tolist(), 1)]
    return Measurement({"used": int((kl > LEAST_KL).sum())}, series={"sorted": series})


@Needs(
    "a VAE with an `encoder` module",
    lambda net: _is_vae(net) and hasattr(net, "encoder"),
    gradients=True,
    labels={
        "B": "Gradient variance of estimator B",
        "A": "Gradient variance of estimator A",
        "score": "Gradient variance of the score function",
        "score_baseline": "Gradient variance of the score function with a baseline",
        "A_over_B": "Gradient variance of estimator A over B's (times)",
        "score_over_B": "Gradient variance of the score function over estimator B's (times)",
        "score_baseline_over_B": "Gradient variance of the score function with a baseline over estimator B's (times)",
        "": "Variance of the encoder's gradient",
    },
)
def gradient_variance(net: VAE, images: Tensor, labels: Tensor) -> Measurement:
    """Measure each estimator's variance in the encoder's gradient, on one fixed batch, summed over the weights.

    `score_baseline` gives the score function a fairer chance than section 2.2 does: each example's own
    bound is subtracted first. All estimators see the same noise, which makes their ratios more exact.
    """
    x = images[:GRADIENT_BATCH].flatten(1)
    with torch.no_grad():
        baseline = bounds.estimator_b(net, x, BASELINE_DRAWS)
    estimators = bounds.ESTIMATORS | {"score_baseline": partial(bounds.score_function, baseline=baseline)}
    variances = {}
    for name, estimator in estimators.items():
        with torch.random.fork_rng([x.device] if x.is_cuda else []):
            variances[name] = _variance(net, partial(estimator, net, x))
    ratios = {f"{name}_over_B": variance / variances["B"] for name, variance in variances.items() if name != "B"}
    return Measurement(variances | ratios)


def _variance(net: VAE, bound: Callable[[], Tensor]) -> float:
    """Return the variance of `bound`'s gradient over repeated draws, summed over the encoder's weights."""
    weights = list(net.encoder.parameters())
    mean, squares = torch.zeros_like(parameters_to_vector(weights)), 0.0
    for count in range(1, GRADIENT_DRAWS + 1):  # Welford's method, which keeps no draw
        surprise = parameters_to_vector(torch.autograd.grad(bound().mean(), weights)) - mean
        mean += surprise / count
        squares += surprise.norm().item() ** 2 * (count - 1) / count
    return squares / (GRADIENT_DRAWS - 1)
