"""ILSVRC-2012's classes. Labels follow the sorted WordNet ids, as all published weights do."""

import hashlib
import re
import runpy
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

SORTED_IDS_SHA256 = "22e53c6bd5ce518b507f80f74f57d7b40e0282fa87871c7931f92771b9b98cd2"


def is_synset(name: str) -> bool:
    return re.fullmatch(r"n\d{8}", name) is not None


@cache
def imagenet_names() -> tuple[str, ...]:
    """torchvision's, from the one file that lists them. The whole package takes over a second to load."""
    package: Any = find_spec("torchvision")
    return tuple(runpy.run_path(str(Path(package.origin).parent / "models/_meta.py"))["_IMAGENET_CATEGORIES"])


def named(folders: Sequence[str]) -> tuple[str, ...]:
    """The English names if these are ImageNet's 1,000 ids, and else the folders' own."""
    is_imagenet = hashlib.sha256(ascii(" ".join(folders)).encode()).hexdigest() == SORTED_IDS_SHA256
    return imagenet_names() if is_imagenet else tuple(folders)
