"""What trained weights bring to a config: their model, their image size and their test protocol."""

from typing import Any

from classics.config.overrides import Overrides
from classics.config.schema import Config, Spec
from classics.data.settings import Views
from classics.schema import checked
from classics.weights.trained import Trained
from classics.weights.trust import merged, model_of


def adopt(config: Config, given: Overrides, trained: Trained) -> None:
    """Fill in `config` from the weights, except where the user has `given` a key."""
    config.model = model_of(trained, _asked(config, given))
    if not config.trains:
        trained = trained.for_test(config.image_size, config.eval)
    _, height, width = trained.image_shape
    _bring(config, height if height == width else None, trained.views)


def inherit(config: Config, given: Overrides, earlier: Config) -> None:
    """Do as `adopt`, from the config of a run that has yet to be trained."""
    config.model = merged(earlier.model, _asked(config, given), f"The row '{earlier.origin.row}'")
    _bring(config, earlier.image_size, earlier.eval.views.model_dump())


def _asked(config: Config, given: Overrides) -> Spec:
    """Return the keys of the model that the user chose. A recipe's own model gives way to that of the weights."""
    if config.model.get("_target_") is None:
        return config.model
    typed = {key.split(".")[1] for key in given if key.startswith("model.")} | (
        {"_target_"} if "model" in given else set()
    )
    return {key: value for key, value in config.model.items() if key in typed}


def _bring(config: Config, side: int | None, stored: dict[str, Any]) -> None:
    config.image_size = config.image_size or side
    views = brought_views(config.eval, stored, side or 1, config.image_size or 1)
    config.eval = config.eval.model_copy(update=views.model_dump())


def brought_views(asked: Views, stored: dict[str, Any], stored_side: int, side: int) -> Views:
    """Return the test protocol saved with the weights, resized to this net's input, under what the user `asked`.

    Another number of crops drops the saved scales, except that one crop and ten are cut at the same scale.
    """
    views = checked(Views, stored, "the weights' views")
    if asked.crops not in (None, views.crops) and {asked.crops, views.crops} != {1, 10}:
        views.scales = views.square = None
    views.scales = views.scales and [round(scale * side / stored_side) for scale in views.scales]
    return views.model_copy(update=asked.model_dump(include=set(Views.model_fields), exclude_none=True))
