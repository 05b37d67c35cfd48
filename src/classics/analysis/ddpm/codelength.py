"""DDPM's variational bound (eq. 5) in bits per dimension, and its rate against distortion (section 4.3)."""

import math
from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from classics.analysis.ddpm.needs import needs_ddpm
from classics.analysis.measurement import Measurement
from classics.models.ddpm import DDPM

BITS = 1 / math.log(2)
TABLE_4_STEPS = range(100, 1001, 100)  # reverse steps taken
EXTRA_KNOTS = (0.002, 0.004, 0.008, 0.016, 0.032, 0.06, 0.14, 1)  # as shares of T, between Table 4's times


def strata(T: int, count: int | None) -> list[range]:
    """Split the times 2 to T into `count` ranges. They lengthen geometrically, as the terms are largest at small t."""
    count = min(count or T, T - 1)
    edges = [2]
    for left in range(count, 0, -1):
        geometric = round(edges[-1] * ((T + 1) / edges[-1]) ** (1 / left))
        latest = T + 2 - left  # every later range needs a time too
        edges.append(min(latest, max(edges[-1] + 1, geometric)))
    return [range(start, stop) for start, stop in pairwise(edges)]


def bits_per_dim(net: DDPM, x0: Tensor, timesteps: int | None = None) -> tuple[Tensor, Tensor]:
    """Return each image's bound in bits per dimension, as the rate L_1 + ... + L_T, and the decoder's L_0.

    With `timesteps`, each image draws one time from each of that many strata, so the sum stays unbiased.
    """
    rate = net.process.prior_term(x0).mean((1, 2, 3))
    for times in strata(net.process.T, timesteps):
        t = torch.randint(times.start, times.stop, (len(x0),), device=x0.device)
        rate += len(times) * net.bound_term(x0, t, torch.randn_like(x0))[0]
    return BITS * rate, BITS * net.bound_term(x0, torch.ones_like(t), torch.randn_like(x0))[0]


def squared_error(x0: Tensor, estimate: Tensor) -> Tensor:
    """Return each image's mean squared error, on the 0 to 255 scale."""
    return (127.5 * (estimate - x0)).square().mean((1, 2, 3))


@needs_ddpm(
    images=1_000_000,
    passes=18,
    labels={
        **{f"rate_{steps}": f"Bit rate after {steps} steps (bits/dim)" for steps in TABLE_4_STEPS},
        **{f"rmse_{steps}": f"RMSE after {steps} steps" for steps in TABLE_4_STEPS},
        "cheap_gain": "Share of the fall in RMSE that the first hundredth of the bits buys",
        "early_bits": "Share of the bits that the first 900 steps take",
        "ideal": "Ideal coder",
        "rmse_by_step": "Ours",
        "rate_by_step": "Ours",
        "rmse_by_rate": "Ours",
    },
)
@torch.no_grad()
def rate_distortion(net: DDPM, batches: Iterable[tuple[Tensor, Tensor]]) -> Measurement:
    """Measure the bits per dimension that transmit x_t, and the RMSE of eq. 15's estimate from it (Table 4).

    The table's 900 steps lead to t = 101. The terms are measured at 18 times, and interpolated between those on
    log-log axes. For each image, `cheap_gain` is the share of the whole fall in RMSE, from a blank grey
    image's, that the first hundredth of its rate buys. `early_bits` is the share of the rate of the first 900 steps.
    """
    from scipy.interpolate import PchipInterpolator

    T = net.process.T
    table = {column: T + 1 - round(column * T / 1000) for column in TABLE_4_STEPS}
    knots = sorted({2, *table.values(), *(max(2, round(share * T)) for share in EXTRA_KNOTS)})
    found = []
    for x0, _ in batches:
        with torch.autocast(x0.device.type, enabled=False):
            passes = (net.bound_term(x0, x0.new_full((len(x0),), t).long(), torch.randn_like(x0)) for t in knots)
            by_knot = torch.stack([torch.stack([term, squared_error(x0, estimate)]) for term, estimate in passes], 2)
        found.append((*by_knot, net.process.prior_term(x0).mean((1, 2, 3)), squared_error(x0, torch.zeros_like(x0))))
    terms, errors, prior, grey = (torch.cat(each).double().cpu().numpy() for each in zip(*found, strict=True))

    curve = PchipInterpolator(np.log(knots[1:]), np.log(terms[:, 1:].clip(1e-30)), axis=1)
    from_the_top = np.column_stack([prior, np.exp(curve(np.log(np.arange(T, 1, -1))))]).cumsum(1)
    rates = BITS * from_the_top[:, [T - t for t in knots]]  # (N, knots)
    rate, rmse = rates.mean(0), np.sqrt(errors.mean(0))
    summary = {f"rate_{column}": rate[knots.index(t)] for column, t in table.items()}
    summary |= {f"rmse_{column}": rmse[knots.index(t)] for column, t in table.items()}
    for column in (100, 900):  # the standard error of a root of a mean, by the delta method
        knot = knots.index(table[column])
        summary[f"rmse_{column}_se"] = errors[:, knot].std() / math.sqrt(len(errors)) / (2 * rmse[knot])
    early, own = knots.index(table[900]), np.sqrt(errors)
    cheap = [np.interp(bits[0] / 100, bits[::-1], error[::-1]) for bits, error in zip(rates, own, strict=True)]
    samples = {
        "cheap_gain": (np.sqrt(grey) - cheap) / (np.sqrt(grey) - own[:, 0]),
        "early_bits": rates[:, early] / rates[:, 0],
        "rate_900": rates[:, early],
    }
    series = {
        "rmse_by_step": np.column_stack([T + 1 - np.array(knots), rmse]),
        "rate_by_step": np.column_stack([T + 1 - np.array(knots), rate]),
        "rmse_by_rate": np.column_stack([rate, rmse]),
        "ideal": np.column_stack([rate * math.prod(net.image_shape) / 8, rmse])[rmse < 60],
    }
    return Measurement(
        summary,
        series={name: each.tolist() for name, each in series.items()},
        samples={name: each.tolist() for name, each in samples.items()},
    )
