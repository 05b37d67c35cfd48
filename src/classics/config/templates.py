"""Spares a sweep over numbers most of its compositions, of which Hydra takes some 50 ms for each.

Runs whose overrides differ only in plain numbers, to which no interpolation refers, share one composition.
"""

import re
from collections.abc import Callable, Container
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self, cast

from omegaconf import DictConfig, OmegaConf

from classics.config.overrides import Overrides, value_of
from classics.run_identity import flatten

# The forms that Hydra and Python read alike.
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,17})(?P<fraction>(\.[0-9]+)?(e-?[0-9]{1,2})?)")


@dataclass(frozen=True)
class Template:
    content: dict[str, Any]  # resolved
    free: frozenset[str]  # the keys that hold a number from which nothing is derived

    @classmethod
    def of(cls, raw: DictConfig, content: dict[str, Any]) -> Self:
        written = flatten(cast(dict[str, Any], OmegaConf.to_container(raw)))
        formulas = (str(value) for key, value in written.items() if not key.startswith("hydra.") and "${" in str(value))
        names = {f".{name.strip('.')}." for formula in formulas for name in re.findall(r"[\w.]+", formula)}
        numbers = (key for key in flatten(content) if type(written.get(key)) in (int, float))
        return cls(content, frozenset(key for key in numbers if not any(name in f".{key}." for name in names)))


class Templates:
    def __init__(self, compose: Callable[[Overrides], Template]) -> None:
        self._compose = compose
        self._free: dict[tuple[str, ...], frozenset[str]] = {}
        self._known: dict[tuple[str, ...], Template] = {}

    def content(self, overrides: Overrides) -> dict[str, Any]:
        """Return the resolved config for `overrides`, which the caller may change."""
        matches = {key: _NUMBER.fullmatch(value_of(word)) for key, word in overrides.items() if word[0] != "~"}
        numbers = {key: (float if found["fraction"] else int)(found[0]) for key, found in matches.items() if found}

        def without(keys: Container[str]) -> tuple[str, ...]:
            return tuple(word.partition("=")[0] if key in keys else word for key, word in overrides.items())

        if (shape := without(numbers)) not in self._free:
            template = self._compose(overrides)
            self._free[shape] = template.free.intersection(numbers)
            self._known[without(self._free[shape])] = template
        if (fixed := without(free := self._free[shape])) not in self._known:
            self._known[fixed] = self._compose(overrides)
        content = _copy(self._known[fixed].content)
        for key in free:
            *groups, name = key.split(".")
            reduce(dict.__getitem__, groups, content)[name] = numbers[key]
        return content


def _copy(value: Any) -> Any:
    """Copy nested dicts and lists. deepcopy would be much of the time that a large sweep takes to plan."""
    if type(value) is dict:
        return {key: _copy(each) for key, each in value.items()}
    return [_copy(each) for each in value] if type(value) is list else value
