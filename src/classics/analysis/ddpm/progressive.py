"""How a DDPM builds an image (sections 4.3 and 4.4): coarse to fine, from shared latents, and between two images.

`steps` is the length of a whole chain: all T, or fewer and longer steps. Distances are RMSE on the 0 to 255 scale.
"""

from collections import deque
from collections.abc import Callable, Iterable

import torch
import torch.nn.functional as F
from torch import Tensor

from classics.analysis.ddpm.codelength import squared_error
from classics.analysis.ddpm.needs import needs_ddpm
from classics.analysis.measurement import Measurement, grid
from classics.models.ddpm import DDPM

SNAPSHOTS = 10
SHARED = (1000, 750, 500, 250)  # thousandths of T
MIXED = (1000, 750, 500, 250, 125)
COMPLETIONS = 3
LAMBDAS = 5
NEIGHBOURS = 5


def _walked(net: DDPM, x: Tensor, stops: list[int], noise: Callable[[Tensor], Tensor] = torch.randn_like) -> Tensor:
    return deque(net.denoise(x, stops, noise), 1)[0][0]


def _prior(net: DDPM, count: int) -> Tensor:
    return torch.randn(count, *net.image_shape, device=net.process.log_alpha_bar.device)


def _distance(a: Tensor, b: Tensor) -> Tensor:
    return squared_error(a, b).sqrt()


@needs_ddpm(
    images=6, runs_sampler=True, labels={"coarse_lead": "Halfway: correlation in coarse structure, less that in detail"}
)
@torch.no_grad()
def coarse_to_fine(net: DDPM, steps: int | None, count: int) -> Measurement:
    """Fig. 6: the estimate of x0 along sampling runs.

    By run: `coarse_lead` is how much better the halfway estimate correlates with the sample in its 4×4 averages
    than in the detail that those leave.
    """
    stops = net.process.stops(steps)
    marks = [round(index * (len(stops) - 2) / SNAPSHOTS) for index in range(SNAPSHOTS + 1)]
    run = net.denoise(_prior(net, count), stops, torch.randn_like)
    kept = {index: x0 for index, (_, x0) in enumerate(run) if index in marks}
    estimates = torch.stack([kept[mark] for mark in marks], 1)

    def bands(x: Tensor) -> tuple[Tensor, Tensor]:
        coarse = F.interpolate(F.adaptive_avg_pool2d(x, (x.shape[2] // 4, x.shape[3] // 4)), x.shape[2:])
        return (coarse - coarse.mean((1, 2, 3), keepdim=True)).flatten(1), (x - coarse).flatten(1)

    coarse, fine = map(F.cosine_similarity, bands(estimates[:, SNAPSHOTS // 2]), bands(estimates[:, -1]))
    image = grid((estimates.flatten(0, 1) + 1) / 2, len(marks))
    return Measurement(image=image, samples={"coarse_lead": (coarse - fine).tolist()})


@needs_ddpm(
    images=6,
    passes=8.3,
    runs_sampler=True,
    labels={
        "spread_1000": "RMSE between completions from t = 1000",
        "spread_750": "RMSE between completions from t = 750",
        "spread_500": "RMSE between completions from t = 500",
        "spread_250": "RMSE between completions from t = 250",
        "narrowing": "Smaller of the two falls in that RMSE, from t = 750 to 500 to 250",
    },
)
@torch.no_grad()
def shared_latents(net: DDPM, steps: int | None, count: int) -> Measurement:
    """Fig. 7: each x_t of one run, then several completions of it. By run: how far those lie apart, at each t."""
    times = [round(share * net.process.T / 1000) for share in SHARED]
    x, columns, spread = _prior(net, count), [], []
    for t, following in zip(times, [*times[1:], 0], strict=True):
        ends = _walked(net, x.repeat(COMPLETIONS, 1, 1, 1), net.process.stops(steps, t))
        columns += [x / 2, *ends.split(count)]
        spread.append(_distance(ends, ends.roll(count, 0)).view(COMPLETIONS, count).mean(0))
        onward = [t, *(stop for stop in net.process.stops(steps, t)[1:] if stop > following), following]
        x = _walked(net, x, onward) if following else x
    samples = {f"spread_{share}": each.tolist() for share, each in zip(SHARED, spread, strict=True)}
    samples["narrowing"] = (spread[1] - spread[2]).minimum(spread[2] - spread[3]).tolist()
    return Measurement(image=grid((torch.stack(columns, 1).flatten(0, 1) + 1) / 2, len(columns)), samples=samples)


@needs_ddpm(
    images=6,
    passes=6.6,
    runs_sampler=True,
    labels={
        "stray_1000": "RMSE from the source at t = 1000",
        "stray_750": "RMSE from the source at t = 750",
        "stray_500": "RMSE from the source at t = 500",
        "stray_250": "RMSE from the source at t = 250",
        "stray_125": "RMSE from the source at t = 125",
        "coarsening": "Smaller of the two rises in that RMSE, from t = 125 to 500 to 1000",
    },
)
@torch.no_grad()
def interpolation(net: DDPM, images: Tensor, steps: int | None) -> Measurement:
    """Figs. 8 and 9: two images are noised to t, mixed, and denoised with the same noise for every mixture.

    A row is one t, with the sources at its ends. By source: how far its own reconstruction strays, at each t.
    """
    sources = torch.stack([images[: len(images) // 2 * 2 : 2], images[1::2]])  # (2, pairs, C, H, W)
    weights = torch.linspace(0, 1, LAMBDAS, device=images.device).view(-1, 1, 1, 1, 1)
    rows, strays = [], {}
    for share in MIXED:
        t = round(share * net.process.T / 1000)
        flat = sources.flatten(0, 1)
        a, b = net.process.noised(flat, flat.new_full((len(flat),), t).long(), torch.randn_like(flat)).chunk(2)
        mixed = a.lerp(b, weights).flatten(0, 1)
        stops = net.process.stops(steps, t)
        ends = _walked(net, mixed, stops, lambda _: torch.randn_like(sources[0]).repeat(LAMBDAS, 1, 1, 1))
        ends = ends.unflatten(0, (LAMBDAS, -1))
        rows.append(torch.cat([sources[:1], ends, sources[1:]]).transpose(0, 1))  # (pairs, columns, C, H, W)
        strays[share] = _distance(flat, ends[[0, -1]].flatten(0, 1))
    samples = {f"stray_{share}": each.tolist() for share, each in strays.items()}
    samples["coarsening"] = (strays[1000] - strays[500]).minimum(strays[500] - strays[125]).tolist()
    shown = torch.stack(rows)[:, :2]
    return Measurement(image=grid((shown.flatten(0, 2) + 1) / 2, shown.shape[1] * shown.shape[2]), samples=samples)


@needs_ddpm(
    images=100,
    runs_sampler=True,
    labels={
        "agreement": "Neighbours' agreement on a class (real images: 1)",
        "distance": "Distance to the nearest training image (real images: 1)",
        "classes": "Classes drawn",
    },
)
@torch.no_grad()
def generated(
    net: DDPM, images: Tensor, train_batches: Iterable[tuple[Tensor, Tensor]], steps: int | None
) -> Measurement:
    """As many samples as there are real test `images`, judged by their five nearest training images.

    By sample: the `agreement` of those five on a class, and the `distance` to the nearest, each over its mean for
    the real images. A distance near 0 would be a copy. `classes` counts the classes that turn up.
    """
    drawn = _walked(net, _prior(net, len(images)), net.process.stops(steps))
    both = torch.cat([drawn, images]).flatten(1)
    with torch.autocast(images.device.type, enabled=False):
        parts = [(torch.cdist(both, x.flatten(1)).T, labels) for x, labels in train_batches]
    distances, labels = map(torch.cat, zip(*parts, strict=True))
    nearest = distances.T.topk(min(NEIGHBOURS, len(labels)), largest=False)
    votes = labels[nearest.indices]
    winners = votes.mode(1).values
    scores = {"agreement": (votes == winners[:, None]).float().mean(1), "distance": nearest.values[:, 0]}
    samples = {name: (each[: len(drawn)] / each[len(drawn) :].mean()).tolist() for name, each in scores.items()}
    image = grid((drawn[:100] + 1) / 2, round(min(100, len(drawn)) ** 0.5))
    return Measurement({"classes": len(winners[: len(drawn)].unique())}, image=image, samples=samples)
