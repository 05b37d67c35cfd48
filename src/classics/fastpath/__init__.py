"""Optional speed-ups for our own nets. Each computes what plain torch does, up to rounding.

They lean on torch.fx, torch.compile and oneDNN's operators, which are not all public. So each falls back to plain
torch if it fails, and `machine.fastpath=false` turns them all off.
"""

import traceback
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

enabled = True  # the one switch


def attempt(prepare: Callable[[], T]) -> T | None:
    """Return what `prepare` makes, or None if the fast paths are off or this one fails here."""
    try:
        return prepare() if enabled else None
    except Exception:
        traceback.print_exc()
        return None
