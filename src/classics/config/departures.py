"""A recipe's departures from its paper, less those that overrides have made untrue."""

from functools import cache
from typing import Any

import yaml

from classics.config.overrides import Overrides, key_of, value_of
from classics.experiment import Scale
from classics.run_identity import flatten
from classics.schema import Schema, checked


class Conditional(Schema):
    """A departure that holds only while the config has these values, each written as key=value."""

    when: list[str]
    text: str


def that_hold(content: dict[str, Any], budget: Scale, given: Overrides) -> dict[str, str]:
    """Return the departures of a resolved config: first the budget's, then the recipe's."""
    values = flatten(content)

    def holds(word: str) -> bool:
        return values.get(key_of(word)) == _value(word)

    found = {"budget": _of_budget(content.get("budget"), budget, given)} if budget.departure else {}
    for name, stated in checked(dict[str, Any], content.get("departures", {}), "departures").items():
        if not isinstance(stated, dict):
            found[name] = stated
        elif all(map(holds, (departure := checked(Conditional, stated, f"departures.{name}")).when)):
            found[name] = departure.text
    return found


@cache
def _value(word: str) -> object:
    return yaml.safe_load(value_of(word))


def _of_budget(name: object, budget: Scale, given: Overrides) -> str:
    """Return the budget's own sentence, or if one of its keys was overridden, a list of them as they now are."""
    keys = ["epochs" if key == "steps" and "epochs" in given else key for key in map(key_of, budget.set)]
    now = [given.get(key, word) for key, word in zip(keys, budget.set, strict=True)]
    now += [given[key] for key in ("steps", "epochs") if key in given and key not in keys]
    if now == budget.set or not budget.set:
        return budget.departure
    return (
        f"The {name} budget departs from the paper's recipe, here with {', '.join(word.lstrip('+') for word in now)}."
    )
