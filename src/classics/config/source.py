"""Hashes of source code, which tell whether a run was made by the code that is here now."""

import ast
import hashlib
import site
import sys
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path

from classics.config.user_code import is_foreign, locate, searched_folders
from classics.run_identity import digest

PACKAGE = Path(__file__).resolve().parents[1]
_INSTALLED = (sys.base_prefix + "/lib", sys.base_prefix + "/Lib", *site.getsitepackages(), site.getusersitepackages())


@cache
def of_classics() -> str:
    """Hash every byte of this package's code. It is cached, so it stands for the code that this process loaded."""
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(PACKAGE.rglob("*.py")))).hexdigest()[:12]


def of_targets(names: Iterable[str]) -> str | None:
    """Hash every byte of the user's files that define `names`, and of the neighbouring files that those import."""
    files: dict[Path, bytes] = {}
    for name in filter(is_foreign, names):
        locate(name, "_target_")
        files |= _with_imports(name.rpartition(".")[0])
    return hashlib.sha256(b"\0".join(sorted(files.values()))).hexdigest() if files else None


def meaning_of_modules(names: Iterable[str]) -> str:
    """Hash what some loaded modules do, with all that they import from their own package or folder."""
    files = {path: content for name in names for path, content in _with_imports(name).items()}
    return digest(sorted(map(_meaning, files.values())))


def loaded_user_modules() -> dict[str, str]:
    """Hash what each of the user's loaded modules does, however it was imported and wherever it lies."""
    paths = {name: _file_of(name) for name in list(sys.modules) if name != "__main__"}
    return {name: _meaning(path.read_bytes()) for name, path in paths.items() if path and is_users(path)}


def has_changed(module: str, stored: str) -> bool:
    """Whether a module of `loaded_user_modules` now does something else. This reads its file, and runs nothing."""
    place = module.replace(".", "/")
    files = (folder / name for folder in searched_folders() for name in (f"{place}.py", f"{place}/__init__.py"))
    path = _file_of(module) or next((file for file in files if file.is_file()), None)
    return path is not None and _meaning(path.read_bytes()) != stored


@lru_cache(maxsize=1024)
def _meaning(source: bytes) -> str:
    """Hash code without its comments, docstrings and layout, alike under every version of Python."""
    try:
        return digest(_plain(ast.parse(source)))
    except SyntaxError:
        return ""


def _plain(node: object) -> object:
    if isinstance(node, ast.Constant):
        return repr(node.value)
    if isinstance(node, list):
        return [
            _plain(each) for each in node if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        ]
    if isinstance(node, ast.AST):
        return [type(node).__name__, {name: _plain(value) for name, value in ast.iter_fields(node) if value}]
    return node


def _file_of(module: str) -> Path | None:
    file = getattr(sys.modules.get(module), "__dict__", {}).get("__file__")
    return Path(file) if isinstance(file, str) and file.endswith(".py") else None


def is_users(path: Path) -> bool:
    is_library = str(path).replace("\\", "/").startswith(tuple(each.replace("\\", "/") for each in _INSTALLED))
    return not is_library and path.exists() and not path.resolve().is_relative_to(PACKAGE)


def _with_imports(module: str) -> dict[Path, bytes]:
    """Read a loaded module's file, and those that it imports by name. Of an installed library, read only the one."""
    if not (path := _file_of(module)):
        return {}
    path, files = path.resolve(), dict[Path, bytes]()
    if not _is_followed(path):
        return {path: path.read_bytes()}
    _collect(path, path.parents[module.count(".") + (path.stem == "__init__")], files)
    return files


def _is_followed(path: Path) -> bool:
    """Whether a file is ours or the user's. Once this package is installed, its neighbours are torch and the like."""
    return path.is_file() and (path.is_relative_to(PACKAGE) or is_users(path))


def _collect(path: Path, root: Path, files: dict[Path, bytes]) -> None:
    if path in files or path == PACKAGE / "__init__.py" or not _is_followed(path):  # that one leads to all our code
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
