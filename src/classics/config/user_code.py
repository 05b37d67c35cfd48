"""Finds the classes that a config names, and fingerprints the ones that the user wrote."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from classics.errors import UserError, one_line, unknown


def make_importable(folders: Iterable[str]) -> None:
    # Python's bytecode cache would miss an edit made within the same second.
    sys.dont_write_bytecode = True
    sys.path.extend(folder for folder in folders if folder not in sys.path)


def locate(name: str, key: str) -> Callable[..., Any]:
    module_name, _, attribute = name.rpartition(".")
    if not module_name:
        raise UserError(f"{key}={name} should name a module and a class, as mine.Net does for Net in mine.py.")
    try:
        module = import_module(module_name)
    except Exception as error:
        hint = " Modules are looked for in the current folder and beside the experiment file."
        missing = isinstance(error, ModuleNotFoundError) and error.name == module_name
        raise UserError(f"{key}={name} could not be imported: {one_line(error)}.{hint * missing}") from error
    if not callable(getattr(module, attribute, None)):
        found = (f"{module_name}.{item}" for item, value in vars(module).items() if callable(value))
        raise unknown(key, name, found)
    return getattr(module, attribute)


def targets(content: object) -> Iterator[str]:
    if isinstance(content, dict):
        for key, value in content.items():
            yield from [str(value)] if key == "_target_" else targets(value)
    elif isinstance(content, list):
        for value in content:
            yield from targets(value)


def source_digest(names: Iterable[str]) -> str | None:
    """A hash of the files that define `names`, and of the neighbouring files that those import."""
    files: dict[Path, bytes] = {}
    for name in names:
        if name.startswith(("classics.", "torch.")):
            continue
        locate(name, "_target_")
        module = sys.modules[name.rpartition(".")[0]]
        if not getattr(module, "__file__", None):
            continue
        path = Path(str(module.__file__)).resolve()
        if path.is_relative_to(Path(sysconfig.get_path("purelib")).resolve()):
            files[path] = path.read_bytes()
        else:
            _collect(path, path.parents[module.__name__.count(".") + (path.stem == "__init__")], files)
    return hashlib.sha256(b"\0".join(sorted(files.values()))).hexdigest() if files else None


def _collect(path: Path, root: Path, files: dict[Path, bytes]) -> None:
    if path in files or not path.is_file():
        return
    files[path] = path.read_bytes()
    for node in ast.walk(ast.parse(files[path])):
        if isinstance(node, ast.Import):
            base, names = root, [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            base = path.parents[node.level - 1] if node.level else root
            names = [f"{node.module or ''}.{alias.name}" for alias in node.names]
        else:
            continue
        for name in names:
            place = base
            for part in filter(None, name.split(".")):
                place /= part
                _collect(place.with_suffix(".py"), root, files)
                _collect(place / "__init__.py", root, files)
