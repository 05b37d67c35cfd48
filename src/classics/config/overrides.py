"""Hydra's override grammar: from the words on a command line to the combinations that they sweep."""

import math
import os
from collections.abc import Iterable, Sequence
from itertools import accumulate, islice

from hydra._internal.core_plugins.basic_sweeper import BasicSweeper
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, Quote, QuotedString
from hydra.errors import HydraException

from classics.errors import UserError
from classics.experiment import MAX_RUNS

MAX_NESTING = 20
OPEN_KEYS = ("trainer.", "callbacks.", "logger._target_", "augment.transform.", "task.loss.")
QUOTES = "'\""
PATH_KEYS = ("out", "weights", "data.root", "images", "image", "bits", "eval.photo")
LENGTHS = {"steps", "epochs"}
_PARSER = OverridesParser.create()

Overrides = dict[str, str]  # by key, so that a later source replaces an earlier one


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def value_of(override: str) -> str:
    return override.partition("=")[2]


def keyed(overrides: Iterable[str]) -> Overrides:
    return {key_of(override): override for override in overrides}


def layered(*layers: Overrides) -> Overrides:
    """Merge overrides so that later ones win. `steps` and `epochs` both give the length, so each replaces the other."""
    merged: Overrides = {}
    for layer in layers:
        replaced = LENGTHS if any(value_of(layer[key]) != "null" for key in LENGTHS & layer.keys()) else set()
        merged = {key: word for key, word in merged.items() if key not in replaced} | layer
    return merged


def taken(key: str, words: Sequence[str]) -> tuple[str | None, list[str]]:
    """Return the last value that `words` give a key of the command itself, which no config has, and the other words."""
    values = [value_of(word) for word in words if key_of(word) == key]
    return values[-1] if values else None, [word for word in words if key_of(word) != key]


def quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def expand(words: Sequence[str]) -> list[Overrides]:
    """Return every combination, in the order of Hydra's basic sweeper."""
    if keyed(word for word in words if value_of(word) != "null").keys() >= LENGTHS:
        raise UserError("steps= and epochs= both give the length of the run. Give one of them.")
    overrides = parsed(words)
    sweeps = [override for override in overrides if override.is_sweep_override()]
    if not all(override.is_discrete_sweep() and not isinstance(override.value(), Glob) for override in sweeps):
        raise UserError(
            "A sweep must list its values, as in seed=0,1,2 or seed=range(3). "
            "An interval is for `train -m hydra/sweeper=optuna`."
        )
    sizes = (sum(1 for _ in islice(override.sweep_iterator(), MAX_RUNS + 1)) for override in sweeps)
    if not 0 < math.prod(sizes) <= MAX_RUNS:
        raise UserError(f"A sweep must have between 1 and {MAX_RUNS:,} runs.")
    return [keyed(combination) for combination in BasicSweeper.split_arguments(overrides, None)[0]]


def parsed(words: Sequence[str]) -> list[Override]:
    return [_parsed(word) for word in words]


def _parsed(word: str) -> Override:
    if _nesting(word) > MAX_NESTING:
        raise UserError(f"The override of {key_of(word)[:80]} is nested deeper than the limit of {MAX_NESTING}.")
    try:
        return _PARSER.parse_override(_with_quoted_path(_adding_if_open(word)))
    except HydraException as error:
        reason = str(error).splitlines()[0]
        raise UserError(f"'{word}' is not an override of the form key=value ({reason}).") from error


def _nesting(word: str) -> int:
    depths = accumulate((letter in "[{(") - (letter in "]})") for letter in word)
    return key_of(word).count(".") + max(depths, default=0)


def _adding_if_open(word: str) -> str:
    """Add Hydra's ++ to a key under which anything may be set, so that the user need not."""
    return f"++{word.lstrip('+')}" if word.lstrip("+").startswith(OPEN_KEYS) else word


def _with_quoted_path(word: str) -> str:
    """Quote a path, which may hold characters that the grammar reserves. Only a list of existing paths is a sweep."""
    key, _, value = word.partition("=")
    if key not in PATH_KEYS or value in ("", "null") or value[0] in QUOTES:
        return word
    is_list = key in ("weights", "images") and value[0] + value[-1] == "[]" and not os.path.lexists(value)
    parts = (value[1:-1] if is_list else value).split(",")
    if is_list:
        return f"{key}=[{','.join(quoted(part.strip().strip(QUOTES)) for part in parts)}]"
    exist = (part.startswith("hf:") or os.path.lexists(part.removeprefix("akamaster:")) for part in parts)
    return f"{key}=" + ",".join(map(quoted, parts if key != "out" and all(exist) else [value]))
