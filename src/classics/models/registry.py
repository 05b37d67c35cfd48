"""Finds the nets of this package by their dotted names. Adding a file here adds a net: there is no list to extend."""

from collections.abc import Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from torch import nn

PACKAGE = "classics.models"


def shipped_class(target: object) -> type[nn.Module] | None:
    """Return the nn.Module class that `target` names, if a file of this package defines it.

    Nothing else is imported, so `target` may come from a stranger's file.
    """
    module, _, name = str(target).rpartition(".")
    package, _, file = module.rpartition(".")
    if package != PACKAGE or not file.isidentifier() or not find_spec(module):
        return None
    found = getattr(import_module(module), name, None)
    return found if isinstance(found, type) and issubclass(found, nn.Module) and found.__module__ == module else None


def is_ours(model: Mapping[str, Any]) -> bool:
    """Whether a model's config names one of this package's nets, and not our wrapper of another library's."""
    kind = shipped_class(model.get("_target_"))
    return kind is not None and not getattr(kind, "wraps_a_library", False)
