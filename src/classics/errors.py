"""Errors that the user can mend. The command line prints them as one line, with no traceback."""

import difflib
from collections.abc import Iterable


class UserError(ValueError):
    """Says what is wrong, where, and what to do."""


def unknown(what: str, given: object, choices: Iterable[str]) -> UserError:
    """Return an error for a name that is not among `choices`, pointing to the nearest one."""
    by_case = {choice.lower(): choice for choice in choices}
    typed = str(given).lower()
    nearest = difflib.get_close_matches(typed, by_case, n=1, cutoff=0.5)
    same_leaf = [choice for choice in by_case if choice.rpartition(".")[2] == typed.rpartition(".")[2]]
    message = f"Unknown {what} '{given}'."
    if guess := same_leaf or nearest:
        message += f" Did you mean '{by_case[guess[0]]}'?"
    if by_case and (len(by_case) <= 8 or not guess):
        message += f" Choices: {', '.join(by_case.values())}."
    return UserError(message)


def one_line(error: BaseException) -> str:
    text = " ".join(str(error).split())
    return text if isinstance(error, UserError) else f"{type(error).__name__}: {text}"
