"""Opens the data and the weights that a sweep's runs take, each of them once."""

from functools import cache

import numpy as np
import torch

from classics import run_identity
from classics.config import user_code
from classics.config.instantiate import create
from classics.config.schema import Config
from classics.data.foreign import ForeignData
from classics.data.images import Contents, Images
from classics.data.leaks import Seen
from classics.models.registry import is_ours
from classics.training import build
from classics.weights.sources import open_source
from classics.weights.trained import Trained
from classics.weights.training_photos import seen_by

SUBSETS = ("train_size", "val_size", "test_size", "prepared", "mirrors")  # keys of data that leave its contents alone


class Inputs:
    def __init__(self) -> None:
        self.open = cache(open_source)
        self._data: dict[str, Images] = {}
        self._contents: dict[str, Contents] = {}
        self._seen: dict[tuple[str, ...], Seen] = {}

    def sources(self, config: Config) -> list[Trained]:
        return [self.open(source) for source in config.sources]

    def data(self, config: Config) -> Images:
        """Return a run's data, for planning. Runs of one `kind` share it, unless a class of the user's makes it."""
        if user_code.is_foreign(config.data["_target_"]):
            return self._read(config)
        if (key := kind(config)) not in self._data:
            self._data[key] = self._read(config)
        return self._data[key]

    def _read(self, config: Config) -> Images:
        """Return a run's data. Each set is read once, however many subsets of it the sweep takes."""
        seen = self._seen_by(config)
        data = build.data(config, seen)
        arguments = {key: value for key, value in config.data.items() if key not in SUBSETS}
        if user_code.is_foreign(config.data["_target_"]):  # it may use any of its arguments to choose its contents
            arguments = config.model_dump(include={"data", "seed", "batch_size", "image_size", "augment"})
        key = run_identity.digest(
            [arguments, run_identity.digest(seen.marks.tolist()), seen.unknown, seen.only_tested and len(seen.marks)]
        )
        if key not in self._contents:
            _check_names(config)
            self._contents[key] = data.whole
        if not isinstance(data, ForeignData):
            data.whole = self._contents[key]
        build.adapt(data, config, self.sources(config))
        return data

    def _seen_by(self, config: Config) -> Seen:
        """Return the photos that the run's weights were trained on, or will have been once earlier rows have run."""
        if config.earlier:
            earlier = [self.data(each) for each in config.earlier]
            return Seen(np.unique(np.concatenate([data.seen.and_also(data.whole.train) for data in earlier])))
        if (key := (*config.sources, str(config.trains))) not in self._seen:
            self._seen[key] = seen_by(self.sources(config), only_tested=not config.trains)
        return self._seen[key]


def has_plain_optimizer(config: Config) -> bool:
    """Whether neither the optimiser nor the task that it is given to is the user's own."""
    return not any(user_code.is_foreign((spec or {}).get("_target_")) for spec in (config.optimizer, config.task))


def kind(config: Config) -> str:
    """Return a key for the runs that differ only in their seed and in the numbers of a plain optimiser.

    They have the same data, net and cost, so planning builds those once.
    """
    optimizer = config.optimizer or {}
    if has_plain_optimizer(config):
        optimizer = {name: value for name, value in optimizer.items() if type(value) not in (int, float)}
    others = config.model_dump(exclude={"seed", "optimizer", "origin", "departures", "fingerprint"})
    return repr([others, optimizer, config.fingerprint.get("rows")])


def _check_names(config: Config) -> None:
    """Check what needs no data, so that a typo does not wait for a download."""
    if is_ours(config.model):
        with torch.device("meta"):
            create("model", config.model, **({"image_size": config.image_size} if config.image_size else {}))
