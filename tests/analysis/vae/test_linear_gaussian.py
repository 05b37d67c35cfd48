"""With z ~ N(0, I) and x | z ~ N(W z, σ² I), the likelihood and the posterior are known in closed form."""

from functools import partial

import pytest
import torch
from torch import nn
from torch.distributions import MultivariateNormal, kl_divergence

from classics.analysis.vae import bounds, hmc, likelihood
from classics.models.vae import VAE, Gaussian
from classics.tasks.wake_sleep import WakeSleep

NOISE = 0.5


class LinearGaussian(nn.Module):
    """Its encoder is the posterior, moved by `shift` and widened by `widen`. That is diagonal if W is orthogonal."""

    def __init__(self, latent=3, orthogonal=True, shift=0.0, widen=0.0):
        super().__init__()
        torch.manual_seed(0)
        self.latent, self.widen = latent, widen
        self.shift = nn.Parameter(torch.full([latent], shift))
        basis = torch.linalg.qr(torch.randn(2 * latent + 4, latent)).Q
        self.w = basis * torch.linspace(1, 2, latent)
        if not orthogonal:
            self.w = self.w @ (torch.eye(latent) + 0.4 * torch.ones(latent, latent).triu(1))
        self.covariance = torch.linalg.inv(torch.eye(latent) + self.w.T @ self.w / NOISE**2)
        self.marginal = MultivariateNormal(
            torch.zeros(len(self.w)), self.w @ self.w.T + NOISE**2 * torch.eye(len(self.w))
        )

    def posterior(self, x):
        return MultivariateNormal(x @ self.w @ self.covariance / NOISE**2, self.covariance)

    def encode(self, x):
        mean = self.posterior(x).mean + self.shift
        return Gaussian(mean, (self.covariance.diag().log() + self.widen).expand_as(mean))

    def decode(self, z):
        return Gaussian(z @ self.w.T, torch.full([*z.shape[:-1], len(self.w)], NOISE**2).log())


def test_at_the_exact_posterior_the_bound_is_the_likelihood():
    net = LinearGaussian()
    x = net.marginal.sample([20])
    exact = net.marginal.log_prob(x)
    torch.testing.assert_close(bounds.estimator_a(net, x), exact, rtol=0, atol=1e-3)  # for every single draw
    torch.testing.assert_close(bounds.estimator_b(net, x, 20_000), exact, rtol=0, atol=0.05)


@pytest.mark.parametrize("name", bounds.ESTIMATORS)
def test_elsewhere_it_is_lower_by_the_kl_and_every_estimators_gradient_is_that_kls(name):
    net = LinearGaussian(orthogonal=False, shift=0.2, widen=0.3)
    x = net.marginal.sample([20])
    q = net.encode(x)
    gap = kl_divergence(MultivariateNormal(q.mean, q.log_variance.exp().diag_embed()), net.posterior(x))
    bound = bounds.ESTIMATORS[name](net, x, 30_000)
    assert (bound < net.marginal.log_prob(x)).all()
    torch.testing.assert_close(bound, net.marginal.log_prob(x) - gap, rtol=0, atol=0.1)
    ours, exact = (torch.autograd.grad(value.mean(), net.shift)[0] for value in (bound, -gap))
    torch.testing.assert_close(ours, exact, rtol=0, atol=0.3 if name == "score" else 0.03)


def test_hmc_has_the_posteriors_mean_and_covariance():
    net = LinearGaussian(orthogonal=False)
    x = net.marginal.sample([1])
    draws = hmc.sample(torch.zeros(500, 3), partial(bounds.log_joint, net, x), 60, 60, 4).flatten(0, 1)
    torch.testing.assert_close(draws.mean(0), net.posterior(x).mean[0], rtol=0, atol=0.02)
    torch.testing.assert_close(draws.T.cov(), net.covariance, rtol=0.05, atol=0.004)


@pytest.mark.parametrize("first", [1e-3, 5.0])
def test_hmc_tunes_its_step_to_accept_nine_in_ten(first):
    net = LinearGaussian(orthogonal=False)
    target = partial(bounds.log_joint, net, net.marginal.sample([300]))
    chains, step = hmc.Chains.at(torch.zeros(300, 3), target), torch.tensor(first)
    for _ in range(100):
        chains, acceptance = hmc.move(chains, target, step, 10)
        step = hmc.adapted(step, acceptance.mean())
    assert acceptance.mean().item() == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize(
    ("estimator", "settings"),
    [
        (likelihood.by_hmc, {"orthogonal": False, "shift": 9.0}),  # it must not need the encoder
        (likelihood.by_importance, {"orthogonal": False, "shift": 0.1, "widen": 0.3}),
        (likelihood.by_importance, {"latent": 50, "shift": 0.02, "widen": 0.1}),
        (likelihood.by_prior, {"latent": 2}),
    ],
)
def test_likelihood_estimators_agree_with_the_exact_value(estimator, settings):
    net = LinearGaussian(**settings)
    x = net.marginal.sample([300])
    with torch.no_grad():
        errors = estimator(net, x) - net.marginal.log_prob(x)
    assert errors.mean().abs() < 0.1
    assert errors.abs().median() < 0.15


def test_the_sleep_phase_pulls_the_encoder_to_the_exact_posterior():
    net = LinearGaussian(shift=0.3)
    (gradient,) = torch.autograd.grad(WakeSleep(net, None, 1, ["bound"]).sleep(100_000), net.shift)
    torch.testing.assert_close(gradient, 0.3 / net.covariance.diag(), rtol=0.03, atol=0)


def test_with_the_exact_posterior_the_wake_phase_follows_the_likelihoods_gradient():
    net = LinearGaussian()
    x = 1.5 * net.marginal.sample([5])
    w = net.w.requires_grad_()
    exact = MultivariateNormal(torch.zeros(10), w @ w.T + NOISE**2 * torch.eye(10)).log_prob(x).mean()
    wake = WakeSleep(net, None, 1, ["bound"]).wake(x.repeat(40_000, 1))
    torch.testing.assert_close(*(torch.autograd.grad(value, w) for value in (-wake, exact)), rtol=0, atol=0.03)


def test_the_closed_form_slope_is_autograds_and_leads_hmc_along_the_same_path():
    torch.manual_seed(0)
    net = VAE(3, 20, image_shape=(1, 5, 5))
    for parameter in net.parameters():
        parameter.data.normal_(0, 0.5)
    x, z = torch.rand(40, 25).bernoulli(), torch.randn(40, 3)
    target, slope = partial(bounds.log_joint, net, x), bounds.slope_of_log_joint(net, x)
    chains, ends = hmc.Chains.at(z, target), []
    torch.testing.assert_close(slope(z), chains.gradient, rtol=1e-4, atol=1e-4)
    for each in (slope, None):
        torch.manual_seed(1)
        ends.append(hmc.move(chains, target, torch.tensor(0.02), 10, each)[0].z)
    assert (ends[0] != z).any(1).float().mean() > 0.8
    torch.testing.assert_close(*ends, rtol=1e-3, atol=1e-3)
