import numpy as np
from sklearn.datasets import load_digits

from classics.data.digits import Digits


def test_the_digits_are_those_that_scikit_learn_loads():
    ours, theirs = Digits().read(), load_digits()
    images = np.concatenate([ours.train.images, ours.test.images])
    np.testing.assert_array_equal(images[:, 0], np.round(theirs.images * 255 / 16))
    np.testing.assert_array_equal(np.concatenate([ours.train.labels, ours.test.labels]), theirs.target)
