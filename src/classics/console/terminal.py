"""Printing. Users' text is never read as markup, and only the leading rank speaks."""

from pathlib import Path
from typing import Any

from rich.console import Console

from classics.machine import cluster

IN_NOTEBOOK = Console().is_jupyter
# A notebook gets plain lines. Its kernel asks for colours, but it is no terminal to draw on.
_SETTINGS: dict[str, Any] = {"force_jupyter": False, "force_terminal": False if IN_NOTEBOOK else None}
OUT = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, **_SETTINGS)
ERR = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True, **_SETTINGS)


def say(text: str, style: str | None = None, error: bool = False) -> None:
    if cluster.is_leader():
        # On a terminal everything goes through the console that draws the bars, to stay above them.
        (ERR if error and not (OUT.is_terminal and ERR.is_terminal) else OUT).print(text.rstrip(), style=style)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 1.5 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{max(2, seconds):.0f} seconds"


def shortest(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path


def printable(text: str) -> str:
    """Escape the control characters in `text`, which a terminal would obey."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
