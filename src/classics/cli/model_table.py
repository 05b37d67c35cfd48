"""The table of `classics list models`: the nets that each model's file lists, counted as they are built."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch

from classics.analysis import counts
from classics.config import user_code
from classics.config.search_path import SearchPath
from classics.files import read_yaml
from classics.weights import nets

# The shape of an image, and the number of classes. LeNet-5 takes MNIST padded to 32 pixels.
INPUTS = {"imagenet": ((3, 224, 224), 1000), "cifar10": ((3, 32, 32), 10), "mnist": ((1, 32, 32), 10)}


def table(config_dirs: Sequence[Path] = ()) -> Iterator[tuple[str, int, int, int, int]]:
    """Yield each net's overrides, image size, depth, parameters and multiply-adds."""
    search_path = SearchPath(config_dirs)
    user_code.search_in(str(folder.resolve()) for folder in (Path(), *config_dirs))
    for data, (shape, classes) in INPUTS.items():
        for model in search_path.options("model"):
            for changes in search_path.catalogue(model).get("listed", {}).get(data, []):
                target = read_yaml(search_path.file("model", model) or Path())["model"]["_target_"]
                overrides = " ".join([f"model={model}", *(_override(key, value) for key, value in changes.items())])
                yield overrides, shape[1], *_counted({"_target_": target} | changes, shape, classes)


def _counted(model: dict[str, Any], shape: tuple[int, ...], classes: int) -> tuple[int, int, int]:
    with torch.device("meta"):
        net = nets.new(model, shape, classes)
        work = counts.of_pass(net, lambda: net(torch.empty(1, *shape)))
    return getattr(net, "depth", work.layers), counts.parameters(net), work.multiply_adds


def _override(key: str, value: object) -> str:
    return f"model.{key}={str(value).lower() if isinstance(value, bool) else value}".replace(" ", "")
