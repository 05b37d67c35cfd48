"""From a `_target_` and its arguments to an object."""

import inspect
from typing import Any

from hydra.utils import instantiate

from classics.config.schema import Spec
from classics.config.user_code import locate
from classics.errors import UserError, one_line, unknown
from classics.schema import checked


def create(key: str, spec: Spec, /, *arguments: object, **offered: object) -> Any:
    """Call the spec's `_target_` with its arguments, and with those `offered` that it names."""
    given = dict(spec)
    name = str(given.pop("_target_", None))
    target = locate(name, f"{key}._target_")
    parameters = inspect.signature(target).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    for argument, value in given.items():
        if argument not in parameters and not takes_any:
            raise unknown("key", f"{key}.{argument}", (f"{key}.{option}" for option in parameters))
        if name.startswith("classics."):
            given[argument] = checked(parameters[argument].annotation, value, f"{key}.{argument}")
        elif isinstance(value, dict) and "_target_" in value:
            given[argument] = instantiate(value)
    try:
        return target(*arguments, **{name: offered[name] for name in offered if name in parameters} | given)
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"The {key} {name} could not be built: {one_line(error)}") from error
