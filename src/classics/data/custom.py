"""A user's torch Datasets that preprocess their own images. They get our splits and our order of batches."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import torch
from torch import Tensor

from classics.data.datasets import Datasets
from classics.data.io.threads import chunks
from classics.data.seeded import each_seeded, seeded
from classics.data.split import Examples
from classics.data.training_batches import CPU, Batch
from classics.data.transforms.augment import Normalisation


class PreprocessedDatasets(Datasets):
    """Their random transforms are seeded by the step in training, and by the image in validation and tests."""

    cuts_on_host = True

    def __init__(self, **settings: Any) -> None:
        super().__init__(**{key: value for key, value in settings.items() if key not in ("augment", "views")})
        self.normalisation = Normalisation(torch.zeros(()), torch.ones(()))
        self._follows_task = False

    @cached_property
    def image_shape(self) -> tuple[int, ...]:
        items: Any = self.whole.test
        with seeded(0):
            return items.array(0).shape

    def as_tested(self, examples: Examples) -> Examples:
        return examples

    def altered(self, indices: Sequence[int], seeds: Sequence[int], device: torch.device) -> Tensor:
        items: Any = self.train
        return each_seeded(items.tensor, indices, seeds).to(device)

    def unaltered_batches(self, split: Any, device: torch.device = CPU, size: int | None = None) -> Iterator[Batch]:
        for indices in chunks(len(split), size or self.micro_batch or self.batch_size):
            images = each_seeded(split.tensor, indices, split.which[indices].tolist())
            yield images.to(device), torch.from_numpy(split.labels[indices]).to(device)
