"""How a DDPM builds an image (sections 4.3 and 4.4): coarse to fine, from shared latents, and between two images.

`steps` is the length of a whole chain: all T, or fewer and longer steps. Distances are RMSE on the 0 to 255 scale.
"""

from collections.abc import Callable, Iterable

import torch
import torch.nn.functional as F
from torch import Tensor

from classics.analysis.ddpm.codelength import squared_error
from classics.analysis.ddpm.needs import needs_ddpm
from classics.analysis.measurement import Measurement, grid
from classics.models.ddpm import DDPM

SNAPSHOTS = 10
SHARED_TIMES = (1000, 750, 500, 250)  # in thousandths of T
MIXING_TIMES = (1000, 750, 500, 250, 125)
COMPLETIONS = 3
LAMBDAS = 5  # the mixtures from one source to the other
NEIGHBOURS = 5


def _denoised(net: DDPM, x: Tensor, stops: list[int], noise: Callable[[Tensor], Tensor] = torch.randn_like) -> Tensor:
    """Run the sampler through `stops`, and return the last x."""
    for step in net.denoise(x, stops, noise):
        x, _ = step
    return x


def _pure_noise(net: DDPM, count: int) -> Tensor:
    return torch.randn(count, *net.image_shape, device=net.process.table.device)


def _rmse(a: Tensor, b: Tensor) -> Tensor:
    return squared_error(a, b).sqrt()


@needs_ddpm(
    images=6,
    runs_sampler=True,
    labels={"coarse_lead": "Halfway estimate's correlation with the sample: coarse structure minus detail"},
)
@torch.no_grad()
def coarse_to_fine(net: DDPM, steps: int | None, count: int) -> Measurement:
    """Draw the estimate of x0 at intervals while sampling (Fig. 6).

    For each sample, `coarse_lead` is how much better the halfway estimate correlates with the final image in its
    averages over 4×4 pixels than in the remaining detail.
    """
    stops = net.process.stops(steps)
    shown_steps = [round(index * (len(stops) - 2) / SNAPSHOTS) for index in range(SNAPSHOTS + 1)]
    run = net.denoise(_pure_noise(net, count), stops, torch.randn_like)
    kept = {index: x0 for index, (_, x0) in enumerate(run) if index in shown_steps}
    estimates = torch.stack([kept[index] for index in shown_steps], 1)

    def bands(x: Tensor) -> tuple[Tensor, Tensor]:
        cells = max(1, x.shape[2] // 4), max(1, x.shape[3] // 4)
        coarse = F.interpolate(F.adaptive_avg_pool2d(x, cells), x.shape[2:])
        return (coarse - coarse.mean((1, 2, 3), keepdim=True)).flatten(1), (x - coarse).flatten(1)

    coarse, fine = map(F.cosine_similarity, bands(estimates[:, SNAPSHOTS // 2]), bands(estimates[:, -1]))
    image = grid((estimates.flatten(0, 1) + 1) / 2, len(shown_steps))
    return Measurement(image=image, samples={"coarse_lead": (coarse - fine).tolist()})


@needs_ddpm(
    images=6,
    passes=8.3,
    runs_sampler=True,
    labels={
        "spread_1000": "RMSE between samples that share x_t at t = 1000",
        "spread_750": "RMSE between samples that share x_t at t = 750",
        "spread_500": "RMSE between samples that share x_t at t = 500",
        "spread_250": "RMSE between samples that share x_t at t = 250",
        "narrowing": "Least fall in RMSE between samples, from t = 750 to 500 to 250",
    },
)
@torch.no_grad()
def shared_latents(net: DDPM, steps: int | None, count: int) -> Measurement:
    """Stop sampling at several times t, and draw x_t beside several images that are sampled on from it (Fig. 7).

    For each chain, `spread_500` is the RMSE between the images that share x_500. `narrowing` is positive if
    that falls both from t = 750 to 500 and from 500 to 250.
    """
    times = [round(share * net.process.T / 1000) for share in SHARED_TIMES]
    x, columns, spread = _pure_noise(net, count), [], []
    for t, following in zip(times, [*times[1:], 0], strict=True):
        ends = _denoised(net, x.repeat(COMPLETIONS, 1, 1, 1), net.process.stops(steps, t))
        columns += [x / 2, *ends.split(count)]
        spread.append(_rmse(ends, ends.roll(count, 0)).view(COMPLETIONS, count).mean(0))
        onward = [t, *(stop for stop in net.process.stops(steps, t)[1:] if stop > following), following]
        if following > 0:
            x = _denoised(net, x, onward)
    samples = {f"spread_{share}": each.tolist() for share, each in zip(SHARED_TIMES, spread, strict=True)}
    samples["narrowing"] = (spread[1] - spread[2]).minimum(spread[2] - spread[3]).tolist()
    return Measurement(image=grid((torch.stack(columns, 1).flatten(0, 1) + 1) / 2, len(columns)), samples=samples)


@needs_ddpm(
    images=6,
    passes=6.6,
    runs_sampler=True,
    labels={
        "stray_1000": "RMSE of a reconstruction from t = 1000",
        "stray_750": "RMSE of a reconstruction from t = 750",
        "stray_500": "RMSE of a reconstruction from t = 500",
        "stray_250": "RMSE of a reconstruction from t = 250",
        "stray_125": "RMSE of a reconstruction from t = 125",
        "coarsening": "Least rise in reconstruction RMSE, from t = 125 to 500 to 1000",
    },
)
@torch.no_grad()
def interpolation(net: DDPM, images: Tensor, steps: int | None) -> Measurement:
    """Noise two images to time t, mix them, and denoise every mixture with the same noise (Figs. 8 and 9).

    A row is one t, with the sources at its ends. For each source, `stray_500` is the RMSE of its own reconstruction
    from t = 500. `coarsening` is positive if that rises both from t = 125 to 500 and from 500 to 1000.
    """
    if len(images) == 1:
        images = images.repeat(2, 1, 1, 1)
    pairs = len(images) // 2
    sources = torch.stack([images[0::2][:pairs], images[1::2]])  # (2, pairs, C, H, W)
    weights = torch.linspace(0, 1, LAMBDAS, device=images.device).view(-1, 1, 1, 1, 1)
    rows, strays = [], {}
    for share in MIXING_TIMES:
        t = round(share * net.process.T / 1000)
        flat = sources.flatten(0, 1)
        a, b = net.process.noised(flat, flat.new_full((len(flat),), t).long(), torch.randn_like(flat)).chunk(2)
        mixed = a.lerp(b, weights).flatten(0, 1)
        stops = net.process.stops(steps, t)
        ends = _denoised(net, mixed, stops, lambda _: torch.randn_like(sources[0]).repeat(LAMBDAS, 1, 1, 1))
        ends = ends.unflatten(0, (LAMBDAS, -1))
        rows.append(torch.cat([sources[:1], ends, sources[1:]]).transpose(0, 1))  # (pairs, columns, C, H, W)
        strays[share] = _rmse(flat, ends[[0, -1]].flatten(0, 1))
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
        "classes": "Classes among the samples",
    },
)
@torch.no_grad()
def generated(
    net: DDPM, images: Tensor, train_batches: Iterable[tuple[Tensor, Tensor]], steps: int | None
) -> Measurement:
    """Sample as many images as there are real test `images`, and judge each by its five nearest training images.

    For each sample, `agreement` is the share of those five in their commonest class, and `distance` is that to the
    nearest. Each is divided by its mean for the real images. A distance near 0 would be a copy. `classes` counts the
    classes among the samples.
    """
    sampled = _denoised(net, _pure_noise(net, len(images)), net.process.stops(steps))
    both = torch.cat([sampled, images]).flatten(1)
    with torch.autocast(images.device.type, enabled=False):
        parts = [(torch.cdist(both, x.flatten(1)).T, labels) for x, labels in train_batches]
    distances, labels = map(torch.cat, zip(*parts, strict=True))
    nearest = distances.T.topk(min(NEIGHBOURS, len(labels)), largest=False)
    votes = labels[nearest.indices]
    winners = votes.mode(1).values
    scores = {"agreement": (votes == winners[:, None]).float().mean(1), "distance": nearest.values[:, 0]}
    samples = {name: (each[: len(sampled)] / each[len(sampled) :].mean()).tolist() for name, each in scores.items()}
    image = grid((sampled[:100] + 1) / 2, round(min(100, len(sampled)) ** 0.5))
    return Measurement({"classes": len(winners[: len(sampled)].unique())}, image=image, samples=samples)
