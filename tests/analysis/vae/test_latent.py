import math

import numpy as np
import pytest
import torch
from scipy import stats
from torch import nn

from classics.analysis.vae import latent
from classics.models.vae import Bernoulli, Gaussian

IMAGES, LABELS = torch.tensor([[0.2, 0.4], [0.6, 1.0]]).view(2, 1, 1, 2), torch.tensor([7, 3])


class TwoPixels(nn.Module):
    """Its code is the image, doubled. Each pixel that it decodes is the sigmoid of one latent."""

    latent = 2

    def encode(self, x):
        return Gaussian(2 * x, torch.zeros_like(x))

    def decode(self, z):
        return Bernoulli(z)

    def forward(self, images):
        return 1 - images


def cells(picture):
    """(rows, columns, 2) pixels from 0 to 1, without the grid's lines."""
    return np.stack([picture[1::2, 1::3], picture[1::2, 2::3]], 2) / 255


def test_the_manifolds_first_latent_grows_to_the_right_and_its_second_upwards_by_the_priors_quantiles():
    found = cells(latent.manifold(TwoPixels(), IMAGES, LABELS, side=4).image)
    pixels = 1 / (1 + np.exp(-stats.norm.ppf([1 / 8, 3 / 8, 5 / 8, 7 / 8])))
    np.testing.assert_allclose(found, np.stack(np.meshgrid(pixels, pixels[::-1]), 2), atol=0.003)


def test_the_manifold_counts_the_classes_whose_images_are_nearest_to_some_of_its_cells():
    images = torch.tensor([[0.2, 0.2], [0.8, 0.8], [0.3, 0.2], [9, 9]]).view(4, 1, 1, 2)  # no cell is near the last
    assert latent.manifold(TwoPixels(), images, torch.tensor([0, 1, 0, 2])).summary == {"classes": 2}


def test_a_latent_dimension_that_copies_the_prior_has_no_kl():
    found = latent.kl_by_dimension(TwoPixels(), torch.tensor([[0, 0.5], [0, 1]]).view(2, 1, 1, 2), LABELS)
    assert found.series["sorted"] == [[1, pytest.approx((1 + 4) / 4)], [2, 0]]  # the KL of N(m, 1) is m² / 2
    assert found.summary == {"used": 1}


def test_samples_are_decoded_from_the_prior():
    torch.manual_seed(0)
    pixels = cells(latent.samples(TwoPixels(), IMAGES, LABELS).image).flatten()
    assert stats.kstest(np.log(pixels / (1 - pixels)), "norm").pvalue > 0.01


def test_each_image_stands_above_its_reconstruction():
    found = cells(latent.reconstructions(TwoPixels(), IMAGES, LABELS).image)
    np.testing.assert_allclose(found, [[[0.2, 0.4], [0.6, 1]], [[0.8, 0.6], [0.4, 0]]], atol=0.003)


def test_codes_are_the_encoders_means_with_their_labels():
    found = latent.codes(TwoPixels(), IMAGES, LABELS)
    np.testing.assert_allclose(found.points, [[0.4, 0.8, 7], [1.2, 2, 3]], rtol=1e-6)
    assert found.summary["rms"] == pytest.approx(math.sqrt((0.16 + 0.64 + 1.44 + 4) / 4))


class UnitGaussians(nn.Module):
    """q(z|x) = N(m, 1), with a parameter m = 0 for each of 100 images, and p(x|z) = N(z, 1)."""

    def __init__(self):
        super().__init__()
        self.encoder = nn.ParameterList([torch.zeros(100, 1)])

    def encode(self, x):
        return Gaussian(self.encoder[0], torch.zeros_like(x))

    def decode(self, z):
        return Gaussian(z, torch.zeros_like(z))


def test_gradient_variances_are_the_closed_forms():
    """At x = 0 the gradients are -ε for B, -2ε for A, -(ε²/2 + c) ε for the score, or (1 - ε²) ε/2 if centred."""
    torch.manual_seed(0)
    c = math.log(2 * math.pi) / 2
    variances = {"B": 1, "A": 4, "score": 15 / 4 + 3 * c + c**2, "score_baseline": 10 / 4}
    found = latent.gradient_variance(UnitGaussians(), torch.zeros(100, 1, 1, 1), None).summary
    for name, variance in variances.items():
        assert found[name] == pytest.approx(variance / 100, rel=0.2)
        if name != "B":
            assert found[f"{name}_over_B"] == pytest.approx(variance, rel=0.15)
