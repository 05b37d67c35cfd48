"""The 1,797 handwritten 8×8 digits that come with scikit-learn (Alpaydin and Kaynak, 1998)."""

import numpy as np

from classics.data.resident import ResidentImages, Split

TEST_IMAGES = 500


class Digits(ResidentImages):
    """The set has no official split: the last 500 images are the test set."""

    classes = tuple("0123456789")

    def read(self) -> tuple[Split, Split]:
        from sklearn.datasets import load_digits

        digits = load_digits()
        pixels = np.round(digits.images * 255 / 16).astype(np.uint8)
        whole = Split(pixels[:, None], digits.target.astype(np.uint8))
        return whole[:-TEST_IMAGES], whole[-TEST_IMAGES:]

    def is_official(self) -> bool:
        return True
