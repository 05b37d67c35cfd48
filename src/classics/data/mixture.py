"""Points in the plane from a mixture of Gaussians, whose density is known exactly."""

import math

import numpy as np

from classics.data.images import Contents, Images
from classics.data.split import Split

WEIGHTS = (0.4, 0.25, 0.2, 0.1, 0.05)
RADIUS, DEVIATION = 0.65, 0.07  # in a plane that runs from -1 to 1, as a DDPM's pixels do
ANGLES = [math.pi / 2 + 2 * math.pi * index / len(WEIGHTS) for index in range(len(WEIGHTS))]
CENTRES = [(RADIUS * math.cos(angle), RADIUS * math.sin(angle)) for angle in ANGLES]
TRAIN_POINTS, TEST_POINTS = 50_000, 2000


class Mixture(Images):
    """Five round clusters of unequal weight on a ring. A point is stored as an image of two pixels, x and y."""

    def read(self) -> Contents:
        generator = np.random.RandomState(0)  # NumPy never changes this generator
        clusters = generator.choice(len(WEIGHTS), TRAIN_POINTS + TEST_POINTS, p=WEIGHTS)
        points = generator.normal(np.array(CENTRES)[clusters], DEVIATION)
        pixels = np.round((points.clip(-1, 1) + 1) * 127.5).astype(np.uint8)
        whole = Split(pixels[:, None, None], clusters.astype(np.uint8))
        return Contents(whole[:TRAIN_POINTS], whole[TRAIN_POINTS:], tuple(f"cluster {n}" for n in range(len(WEIGHTS))))

    def idle_arguments(self) -> dict[str, str]:
        return super().idle_arguments() | {"root": "the points are drawn from a formula"}

    def is_official(self) -> bool:
        return True
