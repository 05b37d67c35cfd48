"""The loaders that our data modules give to Lightning. Each has a length, and can be iterated again and again."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from torch import Tensor


class Steps(NamedTuple):
    """The batches of several optimiser steps, for a task that takes them all in one `training_step`."""

    images: Tensor  # (steps, micro-batches, N, pixels)
    indices: Tensor  # (steps, micro-batches, N): which training images those are


class Drawn:
    """A batch as its random draws, from which `cut` makes the images and labels when they are first asked for.

    It can be indexed and unpacked like that pair. So a CUDA graph of the step that uses it holds the cutting too.
    """

    def __init__(self, draws: Tensor, cut: Callable[[Tensor], tuple[Tensor, Tensor]]) -> None:
        self.draws, self.cut = draws, cut

    @cached_property
    def _pair(self) -> tuple[Tensor, Tensor]:
        return self.cut(self.draws)

    def __getitem__(self, index: int) -> Tensor:
        return self._pair[index]


class TrainingLoader:
    """Cuts an endless stream of batches into epochs of `length` batches. Each iteration goes on where the last ended.

    The stream is opened when its first batch is wanted. By then a resumed Trainer knows its step.
    """

    def __init__(self, open_stream: Callable[[], Iterator[Any]], length: int) -> None:
        self.open_stream, self.length = open_stream, length
        self._stream: Iterator[Any] | None = None

    def __len__(self) -> int:
        return self.length

    def __iter__(self) -> Iterator[Any]:
        self._stream = self._stream or self.open_stream()
        for _, batch in zip(range(self.length), self._stream, strict=False):
            yield batch


@dataclass
class EvaluationLoader:
    """One rank's share of a split, with no example repeated to even out the ranks."""

    split: str  # a task logs its scores under this name
    batches: Callable[[], Iterator[Any]]
    length: int

    def __len__(self) -> int:
        return max(1, self.length)  # Lightning would skip a rank with none, and the others would wait for it

    def __iter__(self) -> Iterator[Any]:
        return self.batches()
