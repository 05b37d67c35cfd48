"""The 1,797 handwritten 8×8 digits that come with scikit-learn (Alpaydin and Kaynak, 1998)."""

from importlib.metadata import distribution

import numpy as np

from classics.data.images import Contents, Images
from classics.data.split import Split

FILE = "sklearn/datasets/data/digits.csv.gz"  # a line holds 64 pixels from 0 to 16, and the label
TEST_IMAGES = 500
CLASSES = tuple("0123456789")


class Digits(Images):
    """The set has no official split: the last 500 images are the test set."""

    def read(self) -> Contents:
        # This is the file behind load_digits. Importing scikit-learn would cost each run over a second.
        table = np.loadtxt(str(distribution("scikit-learn").locate_file(FILE)), delimiter=",")
        pixels = np.round(table[:, :-1] * 255 / 16).astype(np.uint8)
        whole = Split(pixels.reshape(-1, 1, 8, 8), table[:, -1].astype(np.uint8))
        return Contents(whole[:-TEST_IMAGES], whole[-TEST_IMAGES:], CLASSES)

    def idle_arguments(self) -> dict[str, str]:
        return super().idle_arguments() | {"root": "the digits come with scikit-learn. For photos, add data=folder"}

    def is_official(self) -> bool:
        return True
