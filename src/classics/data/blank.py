"""Images of ImageNet's shape with nothing on them, for which a net can be built and counted without any download."""

import numpy as np

from classics.data.imagenet import CLASSES
from classics.data.images import Contents, Images
from classics.data.split import Split


class Blank(Images):
    """Two black 224×224 colour images, and 1,000 classes."""

    def read(self) -> Contents:
        images = Split(np.zeros((2, 3, 224, 224), np.uint8), np.arange(2))
        return Contents(images, images, tuple(map(str, range(CLASSES))))

    def idle_arguments(self) -> dict[str, str]:
        return super().idle_arguments() | {"root": "blank images have no files"}

    def is_official(self) -> bool:
        return True
