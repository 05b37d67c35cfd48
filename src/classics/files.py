"""Reading and writing the small files that describe runs and experiments."""

import errno
import json
import math
import os
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import yaml

from classics.errors import UserError

_PACKAGE = Path(__file__).parent
# A wheel carries conf/ inside the package; a checkout keeps it beside src/.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"

MAX_YAML_BYTES = 1 << 20
MAX_YAML_VALUES = 100_000
MAX_DEPTH = 50

LEASE_SECONDS = 20.0
RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1.0, 3.0)
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, 524)  # the last is Linux's ENOTSUPP, from Cray's DVS


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold the lock file `path`, after waiting for any other process that holds it.

    NFS and Lustre may have no locks. There the holder keeps renewing a lease, which anyone can take over once it
    has stood still for LEASE_SECONDS, so a process that died on another node blocks nobody.
    """
    from filelock import BaseFileLock, FileLock, SoftFileLease  # slow to import, and many commands lock nothing

    lock: BaseFileLock = FileLock(path, fallback_to_soft=False)
    try:
        lock.acquire()
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        lock = SoftFileLease(_lease(path), lease_duration=LEASE_SECONDS)
        lock.acquire(poll_interval=LEASE_SECONDS / 40)
    try:
        yield
    finally:
        lock.release()


def is_locked(path: Path) -> bool:
    """Whether a process holds the lock of `locked` now."""
    with suppress(OSError):
        return time.time() - _lease(path).stat().st_mtime < LEASE_SECONDS
    if not path.exists():
        return False
    from filelock import FileLock, Timeout

    try:
        with FileLock(path, blocking=False, fallback_to_soft=False):
            return False
    except OSError as error:  # such as a read-only folder
        return isinstance(error, Timeout)


def _lease(path: Path) -> Path:
    return path.with_name(f"{path.name}.lease")


@contextmanager
def replacing(path: Path, durable: bool = True) -> Iterator[IO[bytes]]:
    """Write beside `path`, then rename: a reader sees the old file or the new one, never a part."""
    folder, name = os.path.split(path)  # plain strings: a Path costs as much as a small file
    partial = os.path.join(folder, f".{name}.{os.urandom(4).hex()}.partial")  # noqa: PTH118
    try:
        with open(partial, "wb") as file:  # noqa: PTH123
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _rename(partial, path)
    except BaseException:
        Path(partial).unlink(missing_ok=True)
        raise


def _rename(partial: str, path: Path) -> None:
    """Rename a file over `path`. Windows and its network shares refuse that for as long as a reader has it open."""
    for pause in RENAME_PAUSES:
        with suppress(PermissionError):
            return os.replace(partial, path)  # noqa: PTH105
        time.sleep(pause)
    return os.replace(partial, path)  # noqa: PTH105


def write_text(path: Path, text: str, durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(text.encode())


def as_json(content: object) -> str:
    return json.dumps(content, indent=1, allow_nan=False) + "\n"


def write_json(path: Path, content: object, durable: bool = True) -> None:
    write_text(path, as_json(content), durable)


def inert(cell: object) -> object:
    """Make a cell safe for a CSV file, where a spreadsheet would run text that starts like a formula."""
    if isinstance(cell, float):
        return float(f"{cell:.6g}")
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def read_json(path: Path, finite: bool = True) -> dict[str, Any]:
    """Read a JSON object. NaN and infinite numbers are refused, unless `finite` is off."""
    number = _finite if finite else float
    try:
        content = json.loads(path.read_bytes(), parse_float=number, parse_constant=number)
    except RecursionError:
        raise _too_deep(path) from None
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}") from error
    level = [content]
    for _ in range(MAX_DEPTH + 1):
        collections = (each for each in level if isinstance(each, dict | list))
        level = [value for each in collections for value in (each.values() if isinstance(each, dict) else each)]
    if level:
        raise _too_deep(path)
    return _mapping(content, path)


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text:.20} is not a finite number.")
    return number


def _too_deep(path: Path) -> UserError:
    return UserError(f"{path} is nested deeper than the limit of {MAX_DEPTH} levels.")


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Refuses a repeated key, where PyYAML would keep the last in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise yaml.MarkedYAMLError(problem="a key should be a plain word", problem_mark=key.start_mark)
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' appears twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a YAML mapping as plain data: no tag or interpolation in the file is ever evaluated."""
    if path.stat().st_size > MAX_YAML_BYTES:
        raise UserError(f"{path} is larger than the limit of 1 MiB for a YAML file.")
    text = path.read_bytes()
    try:
        _check_size(text, path)
        _check_braces(text, path)
        return _mapping(yaml.load(text, _Loader), path)
    except UserError:
        raise
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, TypeError) as error:  # as from `!!int x`
        raise UserError(f"{path} is not valid YAML: {error}".replace('in "<byte string>",', "at")) from error


@dataclass
class _Size:
    """The size of a YAML value with its aliases written out."""

    values: float = 1
    characters: int = 0
    depth: int = 0


def _check_size(text: bytes, path: Path) -> None:
    """Refuse a file that is too deep, or that aliases make enormous or circular, before anything is built from it."""
    anchors: dict[str | None, _Size] = {}
    inside: list[tuple[str | None, _Size]] = [(None, _Size())]
    for event in yaml.parse(text, _Loader):
        size = _Size(0)
        if isinstance(event, yaml.CollectionStartEvent):
            anchors[event.anchor] = _Size(math.inf)  # until it ends, an alias to it is a circle
            inside.append((event.anchor, _Size()))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size = inside.pop()
            anchors[anchor] = size
        elif isinstance(event, yaml.ScalarEvent):
            size = anchors[event.anchor] = _Size(1, len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            size = anchors.get(event.anchor, size)
        parent = inside[-1][1]
        parent.values += size.values
        parent.characters += size.characters
        parent.depth = max(parent.depth, size.depth + 1)
        if len(inside) + size.depth > MAX_DEPTH:
            raise _too_deep(path)
        if parent.values > MAX_YAML_VALUES or parent.characters > 4 * MAX_YAML_BYTES:
            raise UserError(f"{path} holds more than the limit of {MAX_YAML_VALUES:,} values or 4 MiB of text.")


def _check_braces(text: bytes, path: Path) -> None:
    """Refuse an entry of {...} that has no ': ', which YAML would read as a key without a value."""
    in_braces, starts_entry = [False], False
    for token in yaml.scan(text, _Loader):
        if starts_entry and in_braces[-1] and isinstance(token, yaml.ScalarToken):
            hint = "Put a text that holds a comma in quotes."
            if re.match(r"\S+:\S", token.value):
                hint = f"Put a space after the colon: '{token.value.replace(':', ': ', 1):.60}'."
            elif token.value[:1].isdigit():
                hint = "Write a number with a point and no comma, as in 8.75, and put a text with a comma in quotes."
            line = token.start_mark.line + 1 if token.start_mark else 1
            raise UserError(f"{path}, line {line}: '{token.value:.60}' in {{...}} is not a `key: value` pair. {hint}")
        if isinstance(token, yaml.FlowMappingStartToken | yaml.FlowSequenceStartToken):
            in_braces.append(isinstance(token, yaml.FlowMappingStartToken))
        elif isinstance(token, yaml.FlowMappingEndToken | yaml.FlowSequenceEndToken):
            in_braces.pop()
        starts_entry = isinstance(token, yaml.FlowMappingStartToken | yaml.FlowEntryToken)


def _mapping(content: object, path: Path) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise UserError(f"{path} should hold keys and their values.")
    return content
