"""The 1,797 handwritten 8×8 digits that come with scikit-learn (Alpaydin and Kaynak, 1998)."""

import numpy as np

from classics.data.images import Contents, Images
from classics.data.split import Split

TEST_IMAGES = 500
CLASSES = tuple("0123456789")


class Digits(Images):
    """The set has no official split: the last 500 images are the test set."""

    def read(self) -> Contents:
        from sklearn.datasets import load_digits

        digits = load_digits()
        pixels = np.round(digits.images * 255 / 16).astype(np.uint8)
        whole = Split(pixels[:, None], digits.target.astype(np.uint8))
        return Contents(whole[:-TEST_IMAGES], whole[-TEST_IMAGES:], CLASSES)

    def idle_arguments(self) -> dict[str, str]:
        return super().idle_arguments() | {"root": "the digits come with scikit-learn. For photos, add data=folder"}

    def is_official(self) -> bool:
        return True
