"""Decoding in worker processes, for a GPU. A third of decoding holds the GIL, so threads cannot keep up with one.

The workers start afresh, which is safe beside CUDA, and answer through pipes: containers have little shared memory.
"""

import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any

import torch
from joblib.externals.loky import ProcessPoolExecutor

ITEMS_AT_ONCE = 8
IDLE_SECONDS = 30  # a worker then ends, so none outlives a run that was killed

_function: Any = None  # in a worker


def mapped(function: Callable[[Any], Any], groups: Iterable[Sequence[Any]], workers: int) -> Iterator[list[Any]]:
    """Yield the results of each group in turn, while the workers go on with the next. Each gets `function` once."""
    pool = ProcessPoolExecutor(workers, timeout=IDLE_SECONDS, initializer=_start, initargs=(function,))
    waiting: deque[list[Future[list[Any]]]] = deque()
    try:
        for group in groups:
            starts = range(0, len(group), ITEMS_AT_ONCE)
            waiting.append([pool.submit(_apply, group[start : start + ITEMS_AT_ONCE]) for start in starts])
            if len(waiting) > 2 and sum(map(len, waiting)) > 4 * workers:
                yield [result for future in waiting.popleft() for result in future.result()]
        while waiting:
            yield [result for future in waiting.popleft() for result in future.result()]
    finally:
        pool.shutdown(wait=False, kill_workers=True)


def _start(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    torch.set_num_threads(1)
    for number in (signal.SIGINT, signal.SIGTERM):  # the run still needs this step's batch before it saves
        signal.signal(number, signal.SIG_IGN)


def _apply(items: Sequence[Any]) -> list[Any]:
    return [_function(item) for item in items]
