"""Seeds the global generators for a user's Dataset or transform, which cannot be handed a generator of ours."""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch


def seed_all(value: int) -> None:
    random.seed(value)
    np.random.seed(value)
    torch.default_generator.manual_seed(value)


@contextmanager
def seeded(value: int) -> Iterator[None]:
    """Seed Python, NumPy and torch, and afterwards put their states back."""
    states = random.getstate(), np.random.get_state(), torch.get_rng_state()
    seed_all(value)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
        torch.set_rng_state(states[2])


def seeds_for(stream: Sequence[int], first: int, count: int) -> list[int]:
    """Return the seeds of `count` places in a batch, from `first` on. They do not depend on how the batch is shared."""
    return np.random.SeedSequence(stream).generate_state(first + count)[first:].tolist()


def each_seeded(function: Callable[[Any], torch.Tensor], items: Iterable[Any], seeds: Iterable[int]) -> torch.Tensor:
    """Stack the results of `function`, which is called for each item under a seed of its own."""
    results = []
    with seeded(0):
        for item, seed in zip(items, seeds, strict=True):
            seed_all(seed)
            results.append(function(item))
    return torch.stack(results)
