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
    """Draw the principal components of the patch embedding's filters (Fig. 7, left). A hybrid gives no picture."""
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
        "line_advantage": "Extra similarity of positions in the same row or column",
        "near_advantage": "Extra similarity of neighbouring positions",
    },
)
@torch.no_grad()
def positions(net: ViT) -> Measurement:
    """Draw the cosine similarity of each position embedding to all the others, one tile each (Fig. 7, centre).

    For each position, `line_advantage` is its similarity to its own row and column, minus that to other patches
    equally far away. `near_advantage` is its similarity to its neighbours, minus that to all the rest. Both are 0
    for a net without position embeddings.
    """
    table = F.normalize(net.position_table()[0, net.class_tokens :], dim=1)
    with torch.autocast(table.device.type, enabled=False):
        similarity = table @ table.T
    places = _coordinates(net)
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
        "nearest": "Shortest attention distance in the early layers (image sides)",
        "farthest": "Longest attention distance in the early layers (image sides)",
        "growth": "Growth of attention distance from early to late layers (image sides)",
        "heads": "Head",
        "mean": "Mean",
    },
)
@torch.no_grad()
def attention_distance(net: ViT, batches: Iterable[tuple[Tensor, Tensor]]) -> Measurement:
    """Measure each head's mean distance between patches, in pixels, weighted by its attention (Fig. 7, right).

    For each image, as shares of its side: the `nearest` and `farthest` head in the first quarter of the layers,
    and the `growth` of the mean from that quarter to the last.
    """
    pixels = net.patch * torch.cdist(_coordinates(net), _coordinates(net))

    def mean_distance(weights: Tensor) -> Tensor:
        among_patches = weights[:, :, net.class_tokens :, net.class_tokens :]
        return ((among_patches * pixels).sum(3) / among_patches.sum(3).clamp_min(1e-30)).mean(2)

    by_batch = [torch.stack(_attention_by_layer(net, images, mean_distance), 1) for images, _ in batches]
    distances = torch.cat(by_batch)  # (N, layers, heads)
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
    """Draw each photo beside a copy that is lit where the net attends (Fig. 6).

    `photos` holds the images twice: normalised for the net, and from 0 to 1.
    """
    images, shown = photos
    reached = attention_flow(net, images)
    mask = (reached / reached.amax(1, keepdim=True)).view(-1, 1, net.side, net.side)
    lit = shown * F.interpolate(mask, shown.shape[2:], mode="bilinear")
    return Measurement(image=grid(torch.stack([shown, lit], 1).flatten(0, 1), 4))


def attention_flow(net: ViT, images: Tensor) -> Tensor:
    """Return each patch's share in what the head reads, of shape (N, patches).

    This is Abnar and Zuidema's attention rollout: the product of the layers' attention, with the heads averaged.
    """
    identity = torch.eye(net.class_tokens + net.side**2, device=images.device)
    flow = identity
    for weights in _attention_by_layer(net, images, lambda weights: weights.mean(1)):
        flow = (weights + identity) / 2 @ flow  # the residual connection carries the other half
    read = flow[:, 0] if net.class_tokens else flow.mean(1)
    return read[:, net.class_tokens :]


def _coordinates(net: ViT) -> Tensor:
    """Return each patch's row and column."""
    axis = torch.arange(net.side, device=net.fc.weight.device).float()
    return torch.cartesian_prod(axis, axis).view(-1, 2)


def _attention_by_layer(net: ViT, images: Tensor, reduce: Callable[[Tensor], Tensor]) -> list[Tensor]:
    """Run the net, and return `reduce` of each layer's attention weights, which are too large to keep whole."""
    seen: list[Tensor] = []

    def record(attention: Attention, inputs: tuple[Tensor, ...]) -> None:
        seen.append(reduce(attention.weights(inputs[0]).float()))

    with ExitStack() as hooks:
        for module in net.modules():
            if isinstance(module, Attention):
                hooks.enter_context(module.register_forward_pre_hook(record))
        net(images)
    return seen
