"""Rerun the experiments of landmark vision papers and judge their claims."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from classics.api import build

__all__ = ["build"]


def __getattr__(name: str) -> Any:
    """Load torch only when it is first needed."""
    if name in __all__:
        return getattr(import_module("classics.api"), name)
    raise AttributeError(f"module 'classics' has no attribute '{name}'")
