"""Decoding on all cores. Pillow and torch release the GIL, so threads do, and nothing is forked or copied."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")

MAX_THREADS = 16


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    """Return a thread pool. torch is single-threaded in each, or every thread would start a team of its own."""
    return ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,))


def mapped(
    function: Callable[[Item], Result], groups: Iterable[Iterable[Item]], ahead: int = 0
) -> Iterator[list[Result]]:
    """Yield the results of each group in turn, while work on up to `ahead` further groups goes on."""
    pool = _pool(min(MAX_THREADS, torch.get_num_threads()))
    waiting: deque[list[Future[Result]]] = deque()
    try:
        for group in groups:
            waiting.append([pool.submit(function, item) for item in group])
            if len(waiting) > ahead:
                yield [future.result() for future in waiting[0]]
                waiting.popleft()
        while waiting:
            yield [future.result() for future in waiting[0]]
            waiting.popleft()
    finally:
        for futures in waiting:
            for future in futures:
                future.cancel()


def chunks(count: int, size: int) -> Iterator[range]:
    return (range(start, min(count, start + size)) for start in range(0, count, size))


def ahead_of(device: torch.device) -> int:
    """Return how many batches to decode in advance: none on a CPU, where the net needs every core."""
    return 0 if device.type == "cpu" else 3
