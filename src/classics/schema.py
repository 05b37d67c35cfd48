"""Checks input against a typed description, and turns the first fault into a one-line message."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from classics.errors import UserError, unknown

Budget = Literal["smoke", "demo", "short", "paper"]
BUDGETS: tuple[Budget, ...] = get_args(Budget)

T = TypeVar("T")


class Schema(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Written(Schema):
    """A part of a file that a person writes, in which a known key without a value means the same as no key."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        kept = {key: value for key, value in content.items() if value is not None or key not in cls.model_fields}
        for key, entries in kept.items():
            if isinstance(entries, dict):
                kept[key] = {name: value for name, value in entries.items() if value is not None}
                if key == "rows" and (blank := [name for name in entries if name not in kept[key]]):
                    raise ValueError(f"row '{blank[0]}' is blank. Give it its overrides, or `set: []` for none.")
        return kept


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def checked(kind: type[T], value: object, name: str = "") -> T:
    """Return `value` as a `kind`, or raise a UserError. `name` is the dotted key under which the user knows it."""
    try:
        if isinstance(kind, type) and issubclass(kind, BaseModel):  # it keeps its validator, which is slow to build
            return kind.model_validate(value)
        return _adapter(kind).validate_python(value)
    except ValidationError as error:
        # A mistyped key also shows as a missing one; the typo is the cause.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        path = [part for part in (name, *map(str, fault["loc"])) if part and "[" not in part]
        key = ".".join(path)
        match fault["type"]:
            case "extra_forbidden":
                siblings = _fields(kind, fault["loc"][:-1])
                problem = unknown("key", key, (".".join([*path[:-1], field]) for field in siblings))
                is_prose = " " in str(fault["loc"][-1])
                hint = " If it is the end of a text with a comma, put that text in quotes." if is_prose else ""
                raise UserError(f"{problem}{hint}") from None
            case "literal_error":
                raise unknown(key, fault["input"], re.findall(r"'([^']*)'", fault["msg"])) from None
            case "missing":
                raise UserError(f"{key} is missing.") from None
            case "value_error":
                raise UserError(f"{key}: {fault['ctx']['error']}".removeprefix(": ")) from None
        raise UserError(f"{key}={fault['input']!r:.200} is not valid. {fault['msg']}.") from None


def _fields(kind: Any, path: tuple[int | str, ...]) -> list[str]:
    """Return the keys that `kind` allows at `path`."""
    if not (isinstance(kind, type) and issubclass(kind, BaseModel)):
        inner = [argument for argument in get_args(kind) if argument is not type(None)][-1]
        return _fields(inner, path if type(None) in get_args(kind) else path[1:])
    return _fields(kind.model_fields[str(path[0])].annotation, path[1:]) if path else list(kind.model_fields)
