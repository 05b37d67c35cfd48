"""Errors that the user can mend. The command line prints them as one line, with no traceback."""

import difflib
import re
from collections.abc import Iterable

CLOSE = 0.7  # difflib's ratio: 'setps' is 0.8 like 'steps', and 'debug' 0.55 like 'budget'
FEW = 8  # so many choices are always listed


class UserError(ValueError):
    """Says what is wrong, where, and what to do."""


def unknown(what: str, given: object, choices: Iterable[str]) -> UserError:
    """Return an error for a name that is not among `choices`, pointing to the nearest one if that is close."""
    choices, typed = list(dict.fromkeys(choices)), str(given)
    guess = max(choices, key=lambda choice: _likeness(typed, choice), default="")
    is_close = bool(guess) and _likeness(typed, guess) >= CLOSE
    message = f"Unknown {what} '{given}'." + (f" Did you mean '{guess}'?" if is_close else "")
    if choices and (len(choices) <= FEW or not is_close):
        message += f" Choices: {', '.join(choices if len(choices) <= FEW else _beside(typed, choices))}."
    return UserError(message)


def _likeness(typed: str, choice: str) -> float:
    """Rate two names from 0 to 1. Of dotted names, each part must be alike: a shared group alone says nothing."""
    (group, _, leaf), (its_group, _, its_leaf) = typed.lower()[:200].rpartition("."), choice.lower().rpartition(".")
    of_groups, of_leaves = (
        difflib.SequenceMatcher(None, *pair).ratio() for pair in ((group, its_group), (leaf, its_leaf))
    )
    if leaf == its_leaf:  # the right key in the wrong group
        return 0.9 + 0.1 * (of_groups if its_group else CLOSE)
    if leaf.replace("_", "") == f"{its_group}{its_leaf}".replace("_", ""):  # model_depth, or batchsize
        return 1.0
    if sorted(leaf) == sorted(its_leaf) or (len(leaf) >= 3 and its_leaf.startswith(leaf)):
        of_leaves = max(of_leaves, CLOSE + 0.05)
    if its_group and not group:  # a typo, and the group left out
        return of_leaves - 0.05
    return min(of_groups, of_leaves)


def _beside(typed: str, choices: list[str]) -> list[str]:
    """Return the choices in the group of a dotted name, or else each group as one choice."""
    group, dot, _ = typed.rpartition(".")
    inside = [choice for choice in choices if dot and choice.startswith(group + dot)]
    return inside or list(dict.fromkeys(re.sub(r"^([a-z_]+)\..*", r"\1.*", choice) for choice in choices))


def one_line(error: BaseException) -> str:
    text = " ".join(str(error).split())
    return text if isinstance(error, UserError) else f"{type(error).__name__}: {text}"
