"""Inspecting a ViT (section 4.5, Figs. 6 and 7): patch filters, positions, attention distance and rollout."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack

import matplotlib as mpl
import torch
import torch.nn.functional as F
from torch import Tensor

from classics.analysis.measurement import Measurement, Needs, grid, stretched
from classics.models.vit import Attention, ViT

COMPONENTS = 28


def _is_vit(net: object) -> bool:
    return isinstance(net, ViT)


@Needs("a ViT", _is_vit, images=0)
@torch.no_grad()
def patch_filters(net: ViT) -> Measurement:
    """Fig. 7, left: the first principal components of the patch embedding's filters. A hybrid has none on pixels."""
    filters = net.embed.weight
    if filters.shape[1] > 3:
        return Measurement()
    directions = torch.linalg.svd((filters - filters.mean(0)).flatten(1), full_matrices=False).Vh[:COMPONENTS]
    return Measurement(image=grid(stretched(directions.unflatten(1, filters.shape[1:])), 7))


@Needs(
    "a ViT",
    _is_vit,
    images=0,
    labels={
        "line_advantage": "Similarity gained by sharing a row or column",
        "near_advantage": "Similarity gained by being neighbours",
    },
)
@torch.no_grad()
def positions(net: ViT) -> Measurement:
    """Fig. 7, centre: each tile is one position's cosine similarity to all positions.

    By position: `line_advantage` is its similarity to its own row and column, less that to other patches which lie
    as far away, and `near_advantage` that to its neighbours, less that to all the rest.
    """
    table = F.normalize(net.position_table()[0, net.extra :], dim=1)
    similarity, places = table @ table.T, _places(net)
    distance, in_line = torch.cdist(places, places).round(), (places[:, None] == places).any(2)

    def mean(chosen: Tensor) -> Tensor:
        return (similarity * chosen).sum(1) / chosen.sum(1)

    rings = [
        mean((distance == ring) & in_line) - mean((distance == ring) & ~in_line) for ring in range(1, net.side + 1)
    ]
    samples = {
        "line_advantage": torch.stack(rings).nanmean(0),
        "near_advantage": mean(distance == 1) - mean(distance > 1),
    }
    colours = mpl.colormaps["viridis"]((similarity.cpu().numpy() + 1) / 2)[..., :3]
    tiles = torch.from_numpy(colours).mT.unflatten(2, (net.side, net.side))
    return Measurement(image=grid(tiles, net.side), samples={name: each.tolist() for name, each in samples.items()})


@Needs(
    "a ViT",
    _is_vit,
    images=128,
    labels={
        "nearest": "Nearest early head (image sides)",
        "farthest": "Farthest early head (image sides)",
        "growth": "Growth from early to late layers (image sides)",
        "heads": "Head",
        "mean": "Mean",
    },
)
@torch.no_grad()
def attention_distance(net: ViT, batches: Iterable[tuple[Tensor, Tensor]]) -> Measurement:
    """Fig. 7, right: how far each head looks, in pixels, weighted by its attention to the patches.

    By image, as shares of the image's side: the `nearest` and `farthest` head of the first quarter of the layers,
    and the `growth` of the mean from that quarter to the last.
    """
    pixels = net.patch * torch.cdist(_places(net), _places(net))

    def reach(weights: Tensor) -> Tensor:
        among_patches = weights[:, :, net.extra :, net.extra :]
        return ((among_patches * pixels).sum(3) / among_patches.sum(3).clamp_min(1e-30)).mean(2)

    distances = torch.cat([torch.stack(_watch(net, images, reach), 1) for images, _ in batches])  # (N, layers, heads)
    quarter, shares = max(1, net.depth // 4), distances / (net.side * net.patch)
    early, late = shares[:, :quarter].flatten(1), shares[:, -quarter:].flatten(1)
    samples = {"nearest": early.amin(1), "farthest": early.amax(1), "growth": late.mean(1) - early.mean(1)}
    heads = [[layer, value] for layer, values in enumerate(distances.mean(0).tolist(), 1) for value in values]
    means = [[layer, value] for layer, value in enumerate(distances.mean((0, 2)).tolist(), 1)]
    return Measurement(
        series={"heads": heads, "mean": means}, samples={name: each.tolist() for name, each in samples.items()}
    )


@Needs("a ViT", _is_vit, images=0)
@torch.no_grad()
def rollout(net: ViT, photos: tuple[Tensor, Tensor]) -> Measurement:
    """Fig. 6: each photo, and how much of it reaches the output (Abnar and Zuidema, with the heads averaged).

    `photos` come normalised, and again from 0 to 1.
    """
    images, shown = photos
    flow = torch.eye(net.extra + net.side**2, device=images.device)
    identity = flow
    for weights in _watch(net, images, lambda weights: weights.mean(1)):
        flow = (weights + identity) / 2 @ flow  # the residual connection carries the other half
    reached = flow[:, : net.extra or None].mean(1)[:, net.extra :]
    mask = (reached / reached.amax(1, keepdim=True)).view(-1, 1, net.side, net.side)
    lit = shown * F.interpolate(mask, shown.shape[2:], mode="bilinear")
    return Measurement(image=grid(torch.stack([shown, lit], 1).flatten(0, 1), 4))


def _places(net: ViT) -> Tensor:
    axis = torch.arange(net.side, device=net.fc.weight.device).float()
    return torch.cartesian_prod(axis, axis).view(-1, 2)


def _watch(net: ViT, images: Tensor, reduce: Callable[[Tensor], Tensor]) -> list[Tensor]:
    """Each layer's attention weights, reduced as they appear."""
    seen: list[Tensor] = []

    def look(attention: Attention, inputs: tuple[Tensor, ...]) -> None:
        seen.append(reduce(attention.weights(inputs[0]).float()))

    with ExitStack() as hooks:
        for module in net.modules():
            if isinstance(module, Attention):
                hooks.enter_context(module.register_forward_pre_hook(look))
        net(images)
    return seen
