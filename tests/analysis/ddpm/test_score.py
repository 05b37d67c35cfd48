"""The score of the mixture, and the samplers on a net that knows it exactly."""

import pytest
import torch
from torch import distributions, nn

from classics.analysis.ddpm import score
from classics.data import mixture
from classics.data.digits import Digits
from classics.errors import UserError
from classics.models.point_ddpm import PointDDPM


def density(net, t):
    signal = net.process.alpha_bar(torch.tensor([t]))[0].item()
    deviation = (signal * mixture.DEVIATION**2 + 1 - signal) ** 0.5
    clusters = distributions.Normal(signal**0.5 * torch.tensor(mixture.CENTRES), deviation)
    weights = distributions.Categorical(torch.tensor(mixture.WEIGHTS))
    return distributions.MixtureSameFamily(weights, distributions.Independent(clusters, 1))


def knowing(factor=1.0):
    """A DDPM whose predicted noise is that of the true score, times `factor`."""

    class Exact(nn.Module):
        def forward(self, x, t):
            return -factor * net.process.alpha_bar(t)[1].sqrt() * score.true_score(net, x, t)

    net = PointDDPM(width=1)
    net.unet = Exact()
    return net


@pytest.fixture(scope="module")
def points():
    return torch.from_numpy(mixture.Mixture().test.images) / 127.5 - 1


@pytest.mark.parametrize("t", [1, 100, 1000])
def test_the_true_score_is_the_gradient_of_the_log_density(t):
    torch.manual_seed(0)
    net, x = PointDDPM(width=1), torch.randn(50, 2, requires_grad=True)
    (expected,) = torch.autograd.grad(density(net, t).log_prob(x).sum(), x)
    found = score.true_score(net, x.view(-1, 1, 1, 2), torch.full([50], t))
    torch.testing.assert_close(found.flatten(1), expected, rtol=1e-3, atol=1e-2)


def test_the_stored_points_have_the_mixtures_moments_and_shares(points):
    stated = density(PointDDPM(width=1), 0)
    torch.testing.assert_close(points.flatten(1).mean(0), stated.mean, rtol=0, atol=0.03)
    torch.testing.assert_close(points.flatten(1).var(0), stated.variance, rtol=0, atol=0.02)
    assert score.misplaced(points) < 3


def test_misplaced_counts_strays_and_the_excess_of_a_cluster():
    assert score.misplaced(torch.zeros(10, 2)) == pytest.approx(100)
    assert score.misplaced(torch.tensor(mixture.CENTRES)) == pytest.approx(20 + 5)


@pytest.mark.parametrize("factor", [1.0, 1.25])
def test_the_scores_error_is_relative(points, factor):
    found = score.score(knowing(factor), points[:200]).summary["worst_error"]
    assert found == pytest.approx(100 * (factor - 1), abs=0.05)


def test_with_the_true_score_only_langevin_dynamics_at_low_noise_gets_the_shares_wrong(points):
    torch.manual_seed(0)
    found = score.langevin(knowing(), points[:1000], steps=200).summary
    assert found["ddpm"] < 5 and found["annealed"] < 0.6 * found["low_noise"]


def test_other_data_is_refused():
    with pytest.raises(UserError, match="data=mixture"):
        score.score.needs.prepare(data=Digits())
