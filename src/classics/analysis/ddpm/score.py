"""A DDPM as denoising score matching, and its sampler as Langevin dynamics (section 3.2), where the truth is known.

The score is the gradient of the log-density. Noised to time t, a mixture of Gaussians is again one, so its score
has a closed form. A net that predicts the noise ε estimates that score as -ε / √(1 - ᾱ_t).
"""

from collections.abc import Iterable
from functools import partial

import torch
from torch import Tensor

from classics.analysis.ddpm.needs import needs_ddpm
from classics.analysis.measurement import Measurement
from classics.data import mixture
from classics.data.images import Images
from classics.errors import UserError
from classics.models.ddpm import DDPM

TIMES = (25, 50, 100, 200, 400, 700, 1000)  # in thousandths of T
DRAWN_TIME, ARROWS, DOTS = 25, 15, 500
SNAPSHOTS = (1000, 100, 40, 0)
LOW_NOISE = 25  # the last time of Langevin dynamics, in thousandths of T
LANGEVIN_STEP = 0.1  # as a share of the noise's variance
REACH = 4  # deviations from its centre, within which a point belongs to a cluster


def _check_data(data: Images) -> None:
    if not isinstance(data, mixture.Mixture):
        raise UserError("measure=[score] and measure=[langevin] need data=mixture, whose true score is known.")


needs_mixture = partial(needs_ddpm, images=2000, prepare=_check_data)


def _times(net: DDPM, x: Tensor, thousandths: int) -> Tensor:
    return torch.full((len(x),), max(1, round(thousandths * net.process.T / 1000)), device=x.device)


def learned_score(net: DDPM, x: Tensor, t: Tensor) -> Tensor:
    _, clean = net.reverse(x, t, t - 1, clip=False)  # whether the net predicts the noise or the mean
    return -net.process.noise(x, t, clean) / net.process.alpha_bar(t)[1].sqrt()


def true_score(net: DDPM, x: Tensor, t: Tensor) -> Tensor:
    """Return the score of the mixture at time t: each cluster pulls toward its centre, by its share of the density."""
    signal, rest = (each.view(-1, 1, 1) for each in net.process.alpha_bar(t))
    variance = signal * mixture.DEVIATION**2 + rest
    pulls = (signal.sqrt() * x.new_tensor(mixture.CENTRES) - x.view(-1, 1, 2)) / variance  # (N, clusters, 2)
    shares = (x.new_tensor(mixture.WEIGHTS).log() - (pulls.square() * variance).sum(2) / 2).softmax(1)
    return (shares[..., None] * pulls).sum(1).view(x.shape)


@needs_mixture(
    passes=len(TIMES),
    labels={
        "worst_error": "Largest relative error of the learned score (%)",
        "error_by_time": "Relative error of the learned score (%)",
        "learned": "Learned score",
        "true": "True score",
        "data": "Noised test points",
    },
)
@torch.no_grad()
def score(net: DDPM, images: Tensor) -> Measurement:
    """Compare the learned score with the true one, on test points that are noised to several times.

    The error at one time is the root mean square of their difference, over that of the true score.
    """
    errors = []
    for time in TIMES:
        t = _times(net, images, time)
        x = net.process.noised(images, t, torch.randn_like(images))
        truth = true_score(net, x, t)
        errors.append([int(t[0]), 100 * float((learned_score(net, x, t) - truth).norm() / truth.norm())])

    axis = torch.linspace(-1.2, 1.2, ARROWS, device=images.device)
    places = torch.cartesian_prod(axis, axis).view(-1, 1, 1, 2)
    series = {
        name: torch.cat([places, field(net, places, _times(net, places, DRAWN_TIME))], 3).flatten(1).tolist()
        for name, field in (("learned", learned_score), ("true", true_score))
    }
    noised = net.process.noised(images, _times(net, images, DRAWN_TIME), torch.randn_like(images))
    series |= {"data": _dots(noised), "error_by_time": errors}
    return Measurement({"worst_error": max(error for _, error in errors)}, series=series)


def langevin_dynamics(net: DDPM, x: Tensor, times: Iterable[int]) -> Tensor:
    """Take one step for each of `times`: a little up the learned score of that time, plus fresh noise."""
    for time in times:
        t = torch.full((len(x),), time, device=x.device)
        size = LANGEVIN_STEP * net.process.alpha_bar(t)[1]
        x = x + size * learned_score(net, x, t) + (2 * size).sqrt() * torch.randn_like(x)
    return x


def misplaced(x: Tensor) -> float:
    """Return the percentage of points that would have to move, for each cluster to hold its true share."""
    distance, nearest = torch.cdist(x.flatten(1), x.new_tensor(mixture.CENTRES)).min(1)
    shares = nearest[distance < REACH * mixture.DEVIATION].bincount(minlength=len(mixture.WEIGHTS)) / len(x)
    return 100 * float((x.new_tensor(mixture.WEIGHTS) - shares).clamp_min(0).sum())


@needs_mixture(
    passes=3,
    runs_sampler=True,
    labels={
        "ddpm": "Misplaced samples of Algorithm 2 (%)",
        "annealed": "Misplaced samples of Langevin dynamics as the noise falls (%)",
        "low_noise": "Misplaced samples of Langevin dynamics at low noise only (%)",
        "real": "Misplaced test points (%)",
    },
)
@torch.no_grad()
def langevin(net: DDPM, images: Tensor, steps: int | None) -> Measurement:
    """Sample in three ways from the same noise, with as many steps each, and count the points that are misplaced.

    `ddpm` is Algorithm 2. `annealed` is Langevin dynamics through the same times, down to a low noise, and
    `low_noise` is Langevin dynamics at that last time alone. Test points show what a perfect sampler would score.
    """
    start, stops = torch.randn_like(images), net.process.stops(steps)
    low = int(_times(net, start, LOW_NOISE)[0])
    shown = {min(stops, key=lambda stop: abs(1000 * stop / net.process.T - time)): time for time in SNAPSHOTS}
    series, x = {f"at_{SNAPSHOTS[0]}": _dots(start)}, start
    for stop, (x, _) in zip(stops[1:], net.denoise(start, stops, torch.randn_like), strict=True):
        if stop in shown:
            series[f"at_{shown[stop]}"] = _dots(x)
    ends = {"real": images, "ddpm": x}
    for name, times in (("annealed", [max(low, stop) for stop in stops[:-1]]), ("low_noise", [low] * len(stops[1:]))):
        x = langevin_dynamics(net, start, times)
        t = _times(net, x, LOW_NOISE)
        ends[name] = net.reverse(x, t, t - 1)[1]  # eq. 15 takes off the noise that is left
    series |= {f"{name}_points": _dots(points) for name, points in ends.items()}
    return Measurement({name: misplaced(points) for name, points in ends.items()}, series=series)


def _dots(x: Tensor) -> list[list[float]]:
    return x[:DOTS].flatten(1).tolist()
