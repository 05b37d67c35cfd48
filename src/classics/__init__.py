"""Rerun the experiments of landmark vision papers and judge their claims."""

import warnings
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from classics.api.building import build
    from classics.api.functions import RunFailed, reproduce, train
    from classics.api.loading import load
    from classics.api.results import Report, read
    from classics.errors import UserError

__all__ = ["Report", "RunFailed", "UserError", "build", "load", "read", "reproduce", "train"]
_MODULES = {
    "Report": "api.results",
    "RunFailed": "api.functions",
    "UserError": "errors",
    "build": "api.building",
    "load": "api.loading",
    "read": "api.results",
    "reproduce": "api.functions",
    "train": "api.functions",
}


def __getattr__(name: str) -> Any:
    """Load torch, and all else, only when it is first needed."""
    if name in _MODULES:
        # That warning is about Lightning's own bars, which these functions never show.
        warnings.filterwarnings("ignore", "IProgress not found")
        return getattr(import_module(f"classics.{_MODULES[name]}"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("classics")
    raise AttributeError(f"module 'classics' has no attribute '{name}'")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
