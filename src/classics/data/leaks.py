"""Keeps the photos that a net was trained on out of its test, by their content and whatever their names."""

from dataclasses import dataclass, field

import numpy as np

from classics.data.io.photos import Photos
from classics.data.split import Examples


@dataclass(frozen=True, eq=False)
class Seen:
    """What trained weights say of the photos that they were trained on."""

    marks: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))  # as `Photos.marks`
    unknown: str = ""  # the name of weights that were trained on photos and cannot say which
    only_tested: bool = False  # no training follows, so all other photos can be tested

    def among(self, examples: Examples) -> np.ndarray:
        """Return, for each example, whether it was trained on."""
        if len(self.marks) and isinstance(examples, Photos):
            return np.isin(examples.marks, self.marks)
        return np.zeros(len(examples), bool)

    def count(self, examples: Examples) -> int:
        return int(self.among(examples).sum())

    def without(self, test: Examples, keep: bool) -> tuple[Examples, list[str]]:
        """Return the test images that were not trained on, or with `keep` all of them, and a note on that."""
        if self.unknown and isinstance(test, Photos):
            return test, [f"{self.unknown} does not list its training photos, so some may be among those tested."]
        if not (seen := self.among(test)).any():
            return test, []
        found = f"The weights were trained on {seen.sum():,} of the {len(test):,} test images"
        if keep:
            return test, [f"{found}. data.holdout=1 tests those too, so the result is no test error."]
        return test[~seen], [f"{found}, which are left out."]

    def and_also(self, train: Examples) -> np.ndarray:
        """Return the marks for weights that go on to train on `train`. ImageNet's split is fixed, and needs none."""
        if isinstance(train, Photos) and train.hashes is not None:
            return np.union1d(self.marks, train.marks)
        return self.marks
