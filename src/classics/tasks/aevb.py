"""Auto-Encoding VB: algorithm 1 of Kingma and Welling."""

from collections.abc import Sequence
from typing import Literal

from pydantic import PositiveInt
from torch import Tensor

from classics.analysis.vae.bounds import ESTIMATORS
from classics.tasks.latent import LatentTask, Score
from classics.tasks.task import Net, Optimizer, Scheduler


class AEVB(LatentTask):
    """Encoder and decoder together climb the lower bound, estimated from L `samples` per image."""

    def __init__(
        self,
        net: Net,
        optimizer: Optimizer,
        train_examples: int,
        estimator: Literal["A", "B", "score"] = "B",
        samples: PositiveInt = 1,
        scores: Sequence[Score] = ("bound",),
        scheduler: Scheduler = None,
    ) -> None:
        super().__init__(net, optimizer, train_examples, scores, scheduler)
        self.estimator, self.samples = ESTIMATORS[estimator], samples
        self.cost = (1 + samples) / 2

    def objective(self, x: Tensor) -> Tensor:
        return -self.estimator(self.net, x, self.samples).mean()
