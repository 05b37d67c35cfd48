"""Opens the SOURCE of `weights=SOURCE`."""

from pathlib import Path

from classics.errors import UserError
from classics.pretrained import akamaster, run_weights
from classics.pretrained.trained import Trained


def open_source(source: str | None) -> Trained:
    if not source:
        raise UserError("Say which weights to use: weights=RUN_FOLDER or weights=akamaster:FILE.")
    if source.startswith("akamaster:"):
        return akamaster.load(Path(source.removeprefix("akamaster:")).expanduser())
    return run_weights.load(Path(source).expanduser())
