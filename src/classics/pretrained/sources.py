"""Opens the SOURCE of `weights=SOURCE`."""

from pathlib import Path

from classics.pretrained import akamaster, run_weights
from classics.pretrained.trained import Trained


def open_source(source: str) -> Trained:
    if source.startswith("akamaster:"):
        return akamaster.load(Path(source.removeprefix("akamaster:")).expanduser())
    return run_weights.load(Path(source).expanduser())
