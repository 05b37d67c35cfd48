"""Builds an object from a `_target_` and its arguments, by Hydra's rules for nesting, `_partial_` and `_args_`.

Hydra's own `instantiate` would first resolve `${...}` in the values. Ours are resolved already, and may come from a
stranger's weights file, so they stay text.
"""

import inspect
from collections.abc import Collection
from functools import cache, partial
from typing import Any

from classics.config.schema import Spec
from classics.config.user_code import locate
from classics.errors import UserError, one_line, unknown
from classics.schema import checked

HYDRA_KEYS = ("_target_", "_partial_", "_args_", "_recursive_", "_convert_")
SUBSETS = ("train_size", "val_size", "test_size")  # keys of `data` that the runner applies to a user's Datasets

_class_signature = cache(inspect.signature)


def target_of(key: str, spec: Spec) -> Any:
    return locate(str(spec.get("_target_")), f"{key}._target_")


def parameters_of(key: str, spec: Spec) -> dict[str, inspect.Parameter]:
    target = target_of(key, spec)
    try:
        return dict((_class_signature(target) if isinstance(target, type) else inspect.signature(target)).parameters)
    except ValueError:  # a built-in that does not say
        return {"keywords": inspect.Parameter("keywords", inspect.Parameter.VAR_KEYWORD)}


def unaccepted(key: str, spec: Spec) -> Collection[str]:
    """Return the arguments in `spec` that its target does not take."""
    parameters = parameters_of(key, spec)
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values()):
        return []
    gives_datasets = key == "data" and not hasattr(target_of(key, spec), "train_dataloader")
    return [name for name in spec if name not in (*parameters, *HYDRA_KEYS, *(SUBSETS if gives_datasets else ()))]


def arguments_of(key: str, spec: Spec, **offered: object) -> dict[str, Any]:
    """Return the checked arguments of `spec`, with those `offered` that its target names and `spec` leaves out."""
    parameters = parameters_of(key, spec)
    for name in unaccepted(key, spec):
        raise unknown("key", f"{key}.{name}", (f"{key}.{option}" for option in parameters))
    arguments = {name: value for name, value in offered.items() if name in parameters}
    for name, value in spec.items():
        if name in HYDRA_KEYS:
            continue
        if str(spec["_target_"]).startswith("classics.") and name in parameters:
            arguments[name] = checked(parameters[name].annotation, value, f"{key}.{name}")
        else:
            arguments[name] = nested(f"{key}.{name}", value) if spec.get("_recursive_", True) else value
    return arguments


def create(key: str, spec: Spec, /, *positional: object, **offered: object) -> Any:
    """Call the target of `spec`, which the user knows as `key`.

    `_partial_: true` says that the call lacks its `positional` arguments, as an optimiser lacks the parameters.
    """
    if spec.get("_partial_") and not positional:
        raise UserError(f"{key}._partial_ has no use: the {key} is built with all its arguments.")
    call = deferred(key, spec, *positional, **offered)
    try:
        return call()
    except UserError:
        raise
    except Exception as error:
        raise UserError(f"The {key} {spec['_target_']} could not be built: {one_line(error)}") from error


def nested(key: str, value: Any) -> Any:
    """Return `value` with every `_target_` in it built, or made a `functools.partial`."""
    if isinstance(value, list):
        return [nested(key, each) for each in value]
    if not isinstance(value, dict):
        return value
    if "_target_" not in value:
        return {name: nested(f"{key}.{name}", each) for name, each in value.items()}
    return deferred(key, value) if value.get("_partial_") else create(key, value)


def deferred(key: str, spec: Spec, /, *positional: object, **offered: object) -> partial[Any]:
    """Return the call that `create` would make."""
    if spec.get("_convert_") == "none":
        raise UserError(f"{key}._convert_=none is not supported: arguments arrive as plain lists and dicts.")
    listed = nested(f"{key}._args_", checked(list, spec.get("_args_", []), f"{key}._args_"))
    return partial(target_of(key, spec), *positional, *listed, **arguments_of(key, spec, **offered))
