"""Imports the classes and functions that a config names.

The user's folders are never put on `sys.path`. A library's optional import would then run any file of that name that
lies there, as in a stranger's run folder. They are searched only for a module that the user has named, and for what
that module imports in turn.
"""

import inspect
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from classics.errors import UserError, one_line, unknown


class _UserFolders:
    """An import finder of last resort."""

    def __init__(self) -> None:
        self.folders: list[str] = []
        self.named: set[str] = set()  # by the user
        self.found: set[str] = set()  # the top-level modules that came from those folders

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if path is not None or not (name in self.named or self._is_asked_by_user_code()):
            return None
        if spec := PathFinder.find_spec(name, self.folders):
            self.found.add(name)
        if spec and spec.origin is None:  # a folder without __init__.py, whose search path would follow sys.path
            spec.submodule_search_locations = list(spec.submodule_search_locations or ())
        return spec

    def _is_asked_by_user_code(self) -> bool:
        frame = inspect.currentframe()
        while frame and (name := frame.f_globals.get("__name__", "")).startswith((__name__, "importlib", "_frozen")):
            frame = frame.f_back
        if frame is None:
            return False
        beside_them = str(Path(frame.f_code.co_filename).parent) in self.folders and name != "__main__"
        return beside_them or name.partition(".")[0] in self.found


_finder = _UserFolders()
results: dict[str, Any] = {}  # slow work of the user's code, such as reading her Datasets, kept for one command


def search_in(folders: Iterable[str]) -> None:
    """Set where the user's modules are looked for, after the installed ones."""
    sys.dont_write_bytecode = True  # Python's bytecode cache would miss an edit made within the same second
    _finder.folders, _finder.named = list(folders), set()
    results.clear()
    if _finder not in sys.meta_path:
        sys.meta_path.append(_finder)


def searched_folders() -> list[Path]:
    return [Path(folder) for folder in (*sys.path, *_finder.folders)]


def share_with_subprocesses(thing: object) -> None:
    """Let DataLoader workers that do not fork import the module of `thing`. They know only `sys.path`."""
    file = Path(getattr(sys.modules[type(thing).__module__], "__file__", None) or os.devnull)
    sys.path += [folder for folder in _finder.folders if file.is_relative_to(folder) and folder not in sys.path][:1]


def is_foreign(name: object) -> bool:
    """Whether a `_target_` names something other than our own code or torch's."""
    return not str(name).startswith(("classics.", "torch."))


def locate(name: str, key: str) -> Callable[..., Any]:
    """Import what `name` names. `key` is the config key under which the user gave it."""
    module_name, _, attribute = name.rpartition(".")
    if not module_name:
        raise UserError(f"{key}={name} should name a module and a class, as mine.Net does for Net in mine.py.")
    if is_foreign(name):
        _finder.named.add(module_name.partition(".")[0])
    try:
        module = import_module(module_name)
    except Exception as error:
        hint = " Modules are looked for in the current folder and beside the experiment file."
        missing = isinstance(error, ModuleNotFoundError) and error.name == module_name
        raise UserError(f"{key}={name} could not be imported: {one_line(error)}.{hint if missing else ''}") from error
    if not callable(getattr(module, attribute, None)):
        found = (f"{module_name}.{item}" for item, value in vars(module).items() if callable(value))
        raise unknown(key, name, found)
    return getattr(module, attribute)


def targets(content: object) -> Iterator[str]:
    """Yield every `_target_` in a config, at any depth."""
    if isinstance(content, dict):
        for key, value in content.items():
            yield from [str(value)] if key == "_target_" else targets(value)
    elif isinstance(content, list):
        for value in content:
            yield from targets(value)


@contextmanager
def without_breakpoints() -> Iterator[None]:
    """Pass over `breakpoint()`, while the user's code is only being tried out."""
    hook, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    try:
        yield
    finally:
        sys.breakpointhook = hook
