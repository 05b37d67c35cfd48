"""The model that a weights file describes, as far as that file may be believed."""

import shlex

from classics.config.schema import Spec
from classics.config.user_code import targets
from classics.errors import UserError
from classics.models.registry import is_ours, shipped_class
from classics.run_identity import flatten
from classics.weights.trained import Trained


def model_of(trained: Trained, asked: Spec) -> Spec:
    """Return the weights' model, with the user's changes. By itself, a file may name only our own nets."""
    model = merged(trained.model, asked, trained.name)
    for name in targets(model):
        if not shipped_class(name) and name not in targets(asked):
            key = next((key for key, value in flatten(model).items() if value == name), "_target_")
            override = f"model.{key}={name}" if key == "_target_" else f"+model.{key}={name}"
            raise UserError(
                f"{trained.name} is for the model {name}, and a file cannot have code imported by itself. "
                f"If you trust that class, add {shlex.quote(override)}."
            )
    return model


def merged(model: Spec, asked: Spec, source: str) -> Spec:
    """Return `model` with the arguments that the user has asked for. One of our nets cannot turn into another."""
    asked = {key: value for key, value in asked.items() if value is not None}
    theirs, wanted = model.get("_target_"), asked.get("_target_")
    if is_ours(asked) and is_ours(model) and wanted != theirs:
        raise UserError(
            f"{source} holds a {str(theirs).rpartition('.')[2]}, and brings that model with it. Drop model=."
        )
    both = (key for key in asked if isinstance(asked[key], dict) and isinstance(model.get(key), dict))
    return model | asked | {key: model[key] | asked[key] for key in both}
