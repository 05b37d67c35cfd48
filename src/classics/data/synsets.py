"""ILSVRC-2012's classes. Labels follow the sorted WordNet ids, as all published weights do."""

import hashlib
import re
from collections.abc import Sequence

SORTED_IDS_SHA256 = "22e53c6bd5ce518b507f80f74f57d7b40e0282fa87871c7931f92771b9b98cd2"


def is_synset(name: str) -> bool:
    return re.fullmatch(r"n\d{8}", name) is not None


def imagenet_names() -> tuple[str, ...]:
    """Return the 1,000 English names, as torchvision has them."""
    from torchvision.models import ResNet18_Weights  # slow to load, and only ImageNet needs it

    return tuple(ResNet18_Weights.IMAGENET1K_V1.meta["categories"])


def named(folders: Sequence[str]) -> tuple[str, ...]:
    """Return the English names if these are ImageNet's 1,000 ids, and else the folders' own."""
    is_imagenet = hashlib.sha256(ascii(" ".join(folders)).encode()).hexdigest() == SORTED_IDS_SHA256
    return imagenet_names() if is_imagenet else tuple(folders)
