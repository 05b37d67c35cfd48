"""Reading and writing the small files that describe runs and experiments."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import yaml

from classics.errors import UserError

_PACKAGE = Path(__file__).parent
# A wheel carries conf/ inside the package; a checkout keeps it beside src/.
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"

MAX_YAML_BYTES = 1 << 20
MAX_YAML_VALUES = 100_000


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
        os.replace(partial, path)  # noqa: PTH105
    except BaseException:
        Path(partial).unlink(missing_ok=True)
        raise


def write_text(path: Path, text: str, durable: bool = True) -> None:
    with replacing(path, durable) as file:
        file.write(text.encode())


def write_json(path: Path, content: object, durable: bool = True) -> None:
    write_text(path, json.dumps(content, indent=1, allow_nan=False) + "\n", durable)


def inert(cell: object) -> object:
    """For a CSV file: a spreadsheet would run text that starts like a formula."""
    if isinstance(cell, float):
        return float(f"{cell:.6g}")
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def read_json(path: Path) -> dict[str, Any]:
    try:
        return _mapping(json.loads(path.read_bytes()), path)
    except (json.JSONDecodeError, UnicodeError) as error:
        raise UserError(f"{path} is not valid JSON: {error}") from error


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Refuses a repeated key, where PyYAML would keep the last in silence."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' appears twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    """Plain data only: no tag or interpolation in the file is ever evaluated."""
    if path.stat().st_size > MAX_YAML_BYTES:
        raise UserError(f"{path} is larger than the limit of 1 MiB for a YAML file.")
    try:
        content = _mapping(yaml.load(path.read_bytes(), _Loader), path)
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {error}".replace('in "<byte string>",', "at")) from error
    values: list[Any] = [content]
    for value in values:  # aliases can make a small file enormous, or circular
        values += value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
        if len(values) > MAX_YAML_VALUES:
            raise UserError(f"{path} holds more than the limit of {MAX_YAML_VALUES:,} values.")
    return content


def _mapping(content: object, path: Path) -> dict[str, Any]:
    if not isinstance(content, dict):
        raise UserError(f"{path} should hold keys and their values.")
    return content
