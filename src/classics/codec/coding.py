"""Send and receive an image with a DDPM, by its paper's Algorithms 3 and 4.

The method is minimal random coding (Havasi, Peharz and Hernández-Lobato, arXiv 1810.00440).
Coding a whole x_t against the model's step would take 2^KL candidates. So the chain is cut into pieces of 16 bits:
at first one piece covers many steps, and later a step has several pieces, each over a group of the dimensions.
For each, the sender names the candidate noise that moves x closest to the image. The plan is the same for every
image, so any prefix of the indices decodes to an image. All of this is part of the bit file's format.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count

import numpy as np
import torch
from torch import Tensor

from classics.codec import candidates
from classics.models.ddpm import DDPM
from classics.models.diffusion import Diffusion

PIECES_PER_DIMENSION = 1 / 300  # spent by the time that the signal-to-noise ratio reaches 1
LATEST_END = 0.96  # a step from t ends at or below this share of t, which bounds the passes through the net

Choose = Callable[[int, Tensor, np.ndarray], int]  # a piece's number, the estimate of x0 and the piece's dimensions


def plan(process: Diffusion, dimensions: int) -> Iterator[tuple[int, int, int]]:
    """Yield the codec's reverse steps: the time t, the next time s, and the number of pieces sent for that step.

    In Table 4 the rate grows about as the signal-to-noise ratio to the power 5/8, so the pieces do too.
    """
    signal = process.log_alpha_bar[1:].exp().tolist()
    spent = [0, *(int(dimensions * PIECES_PER_DIMENSION * (each / (1 - each)) ** 0.625) for each in signal)]
    t = process.T
    for s in range(process.T - 1, 0, -1):
        if spent[s] > spent[t] and s <= t * LATEST_END:
            yield t, s, min(dimensions, spent[s] - spent[t])
            t = s


def most_pieces(net: DDPM) -> int:
    """Return the number of pieces in the longest file that this net can send."""
    return sum(pieces for _, _, pieces in plan(net.process, math.prod(net.image_shape)))


@torch.no_grad()
def _reverse_process(net: DDPM, total: int, choose: Choose) -> Iterator[tuple[int, Tensor]]:
    """Run the reverse process on `total` pieces. Yield the pieces used so far, with eq. 15's estimate of x0."""
    device, dimensions = net.process.table.device, math.prod(net.image_shape)

    def as_image(values: np.ndarray) -> Tensor:
        return torch.from_numpy(values).float().view(1, *net.image_shape).to(device)

    def step_from(x: Tensor, t: int, s: int) -> tuple[Tensor, Tensor, Tensor]:
        with torch.autocast(device.type, enabled=False), torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            # Format 1 clips the estimate of x0 for every net, even one that predicts the mean.
            p, x0 = net.reverse(x, torch.tensor([t], device=device), torch.tensor([s], device=device), clip=True)
        return p.mean, p.variance.sqrt(), x0

    x, used, now, numbers = as_image(candidates.normal("start", dimensions)), 0, net.process.T, count()
    for t, s, pieces in plan(net.process, dimensions):
        if used == total:
            break
        mean, deviation, x0 = step_from(x, t, s)
        yield used, x0[0]
        noise = np.empty(dimensions)
        for group, piece in zip(candidates.groups(t, dimensions, pieces), numbers, strict=False):
            index = choose(piece, x0, group) if piece < total else 0  # a file may end within a step
            noise[group] = candidates.candidate(piece, index, len(group))
        x, used, now = mean + deviation * as_image(noise), min(total, used + pieces), s
    yield used, step_from(x, now, now - 1)[2][0]


def send(net: DDPM, image: Tensor, pieces: int) -> tuple[list[int], dict[int, Tensor]]:
    """Algorithm 3: encode an image in [-1, 1]. Return the indices, and the receiver's image by indices received."""
    indices: list[int] = []

    def choose(piece: int, x0: Tensor, group: np.ndarray) -> int:
        indices.append(candidates.best(piece, (image - x0).flatten().cpu().double().numpy()[group]))
        return indices[-1]

    return indices, dict(_reverse_process(net, pieces, choose))


def receive(net: DDPM, indices: Sequence[int]) -> Tensor:
    """Algorithm 4: decode the indices, or any prefix of them, to an image in [-1, 1]."""
    *_, (_, image) = _reverse_process(net, len(indices), lambda piece, _x0, _group: indices[piece])
    return image
