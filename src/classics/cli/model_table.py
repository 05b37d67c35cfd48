"""`classics list models`: the papers' nets, counted as they are built."""

from collections.abc import Iterator
from typing import Any

import torch

from classics.analysis import counts
from classics.files import CONF, read_yaml
from classics.weights import nets

IMAGENET, CIFAR = ((3, 224, 224), 1000), ((3, 32, 32), 10)
BASIC = {"bottleneck": False, "compression": 1.0}
ZOO: list[tuple[str, dict[str, Any], tuple[tuple[int, ...], int]]] = [
    ("lenet", {}, ((1, 32, 32), 10)),
    ("alexnet", {}, IMAGENET),
    *(("vgg", {"configuration": name}, IMAGENET) for name in ("A", "A-LRN", "B", "C", "D", "E")),
    *(("googlenet", {"auxiliary": heads}, IMAGENET) for heads in (False, True)),
    *(("resnet", {"depth": 18, "shortcut": option}, IMAGENET) for option in ("none", "A", "B")),
    *(("resnet", {"depth": 34, "shortcut": option}, IMAGENET) for option in ("none", "A", "B", "C")),
    *(("resnet", {"depth": depth}, IMAGENET) for depth in (50, 101, 152)),
    *(("densenet", {"depth": depth, "growth": 32}, IMAGENET) for depth in (121, 169, 201, 264)),
    *(
        ("vit", {"size": size, "patch": patch}, IMAGENET)
        for size, patch in zip("SBBLLH", (16, 32, 16, 32, 16, 14), strict=True)
    ),
    ("vit", {"size": "B", "patch": 16, "hybrid": [3, 4, 9]}, IMAGENET),
    ("bit", {}, IMAGENET),
    *((model, {}, CIFAR) for model in ("lenet", "alexnet", "vgg", "googlenet")),
    ("resnet", {"depth": 18}, CIFAR),
    *(("cifar_resnet", {"depth": depth}, CIFAR) for depth in (20, 56, 110)),
    *(("densenet", {"depth": depth, "growth": k} | BASIC, CIFAR) for depth, k in ((40, 12), (100, 12), (100, 24))),
    *(("densenet", {"depth": depth, "growth": k}, CIFAR) for depth, k in ((100, 12), (250, 24), (190, 40))),
    ("vit", {"size": "mini", "patch": 4}, CIFAR),
]


def table() -> Iterator[tuple[str, int, int, int, int]]:
    """Each net's overrides, image size, depth, parameters and multiply-adds."""
    for model, changes, (shape, classes) in ZOO:
        with torch.device("meta"):
            net: Any = nets.new(
                {"_target_": read_yaml(CONF / "model" / f"{model}.yaml")["_target_"]} | changes, shape, classes
            )
            work = counts.of_pass(net, lambda: net(torch.empty(1, *shape)))  # noqa: B023
        words = (
            f"model.{key}={str(value).lower() if isinstance(value, bool) else value}" for key, value in changes.items()
        )
        overrides = " ".join([f"model={model}", *(word.replace(" ", "") for word in words)])
        yield overrides, shape[1], net.depth, counts.parameters(net), work.multiply_adds
