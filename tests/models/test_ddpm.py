import math
from collections import deque
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from torch import nn
from torch.distributions import Normal, kl_divergence

from classics.analysis import counts
from classics.analysis.ddpm import codelength
from classics.models.ddpm import DDPM
from classics.models.diffusion import Diffusion, Gaussian

MEAN, STD = 0.1, 0.2  # far enough inside [-1, 1] for clipping not to matter


class ExactDenoiser(nn.Module):
    """E[noise | x_t] for pixels from N(MEAN, STD²), or the mean that follows from it."""

    def __init__(self, process, predicts):
        super().__init__()
        self.process, self.predicts = process, predicts

    def forward(self, x, t):
        signal, rest = self.process.alpha_bar(t)
        noise = rest.sqrt() * (x - signal.sqrt() * MEAN) / (signal * STD**2 + rest)
        beta = self.process.beta(t, t - 1)
        return noise if self.predicts == "noise" else (x - beta * noise / rest.sqrt()) / (1 - beta).sqrt()  # eq. 11


def exact(predicts="noise", **options):
    torch.manual_seed(0)
    net = DDPM(8, (1,), (), 1, predicts=predicts, image_shape=(1, 16, 16), **options)
    net.unet = ExactDenoiser(net.process, predicts)
    return net


def gaussian_images(count):
    return ((MEAN + STD * torch.randn(count, 1, 16, 16) + 1) * 127.5).round() / 127.5 - 1


def test_the_u_nets_have_the_papers_sizes():
    with torch.device("meta"):
        net, large = DDPM(), DDPM(multipliers=(1, 1, 2, 2, 4, 4), attention=(4,), image_shape=(3, 256, 256))
        work = counts.of_pass(net, lambda: net(torch.empty(1, 3, 32, 32), torch.ones(1).long()))
    assert (counts.parameters(net), counts.parameters(large)) == (35_746_307, 113_673_219)
    assert work.multiply_adds == pytest.approx(6.22e9, abs=5e6)


def test_a_new_net_predicts_about_zero():
    net = DDPM(8, (1, 2), blocks=1, image_shape=(1, 8, 8))
    assert net(torch.randn(2, 1, 8, 8), torch.tensor([1, 1000])).abs().max() < 1e-3


def test_the_schedule_is_the_papers_and_a_shorter_one_still_ends_in_noise():
    process = Diffusion()
    assert process.alpha_bar(torch.tensor([100, 500, 1000]))[0].flatten().tolist() == pytest.approx(
        [0.897018, 0.0785872, 4.03583e-5], rel=1e-5
    )
    assert process.posterior_terms(torch.tensor([2]), torch.tensor([1]))[2].item() == pytest.approx(5.453e-5, rel=1e-3)
    assert all(Diffusion(T).log_alpha_bar[-1].exp() < 1e-4 for T in (25, 100, 200, 4000))


@given(st.integers(1, 999), st.integers(1, 999))
def test_the_posterior_follows_from_bayes_rule(s, gap):
    process, t = Diffusion(), min(1000, s + gap)
    bar_s, bar_t = process.log_alpha_bar[[s, t]].exp().tolist()
    alpha = bar_t / bar_s
    variance = 1 / (1 / (1 - bar_s) + alpha / (1 - alpha))
    mean = variance * (bar_s**0.5 * 0.3 / (1 - bar_s) + alpha**0.5 * -0.7 / (1 - alpha))
    found = process.posterior(torch.tensor(0.3), torch.tensor(-0.7), torch.tensor([t]), torch.tensor([s]))
    assert (found.mean.item(), found.variance.item()) == pytest.approx((mean, variance), rel=1e-4, abs=1e-7)


def test_the_kl_is_torchs():
    a, b, c, d = torch.rand(4, 9) + 0.1
    torch.testing.assert_close(
        Gaussian(a, b).kl(Gaussian(c, d)), kl_divergence(Normal(a, b.sqrt()), Normal(c, d.sqrt()))
    )


@pytest.mark.parametrize("mean", [-1.02, -0.3, 0.999])
def test_the_decoders_masses_are_scipys_and_sum_to_one(mean):
    pixels = torch.arange(256) / 127.5 - 1
    edges = np.array([-np.inf, *(np.arange(0.5, 255) / 127.5 - 1), np.inf])
    masses = Gaussian(torch.tensor(mean), torch.tensor(0.02**2)).log_mass(pixels).exp()
    np.testing.assert_allclose(masses, np.diff(stats.norm.cdf(edges, mean, 0.02)), atol=1e-5)
    assert masses.sum().item() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("options", "sampler", "steps"),
    [
        ({}, "ddpm", None),
        ({"variance": "posterior"}, "ddpm", None),
        ({"predicts": "mean"}, "ddpm", None),
        ({}, "ddim", 500),
    ],
)
def test_an_exact_denoiser_draws_its_gaussian(options, sampler, steps):
    net = exact(**options)
    ((x, _),) = deque(net.denoise(torch.randn(40, 1, 16, 16), net.process.stops(steps), torch.randn_like, sampler), 1)
    assert (x.mean().item(), x.std().item()) == pytest.approx((MEAN, STD), abs=0.008)


@pytest.mark.parametrize("variance", ["beta", "posterior"])
@pytest.mark.parametrize("steps", [5, 25])
def test_a_chain_that_skips_steps_has_the_spread_that_the_posteriors_variance_gives(variance, steps):
    """Each step is linear in x, so the sample's variance follows by recursion. With beta it would exceed STD²."""
    net, expected = exact(variance=variance), 1.0
    stops, bars = net.process.stops(steps), net.process.log_alpha_bar.exp().tolist()
    for t, s in pairwise(stops):
        alpha = bars[t] / bars[s]
        gain = alpha**0.5 * (bars[s] * STD**2 + 1 - bars[s]) / (bars[t] * STD**2 + 1 - bars[t])
        expected = gain**2 * expected + (1 - alpha) * (1 - bars[s]) / (1 - bars[t])
    *_, (x, _) = net.denoise(torch.randn(80, 1, 16, 16), stops, torch.randn_like)
    assert x.std().item() == pytest.approx(expected**0.5, rel=0.02)
    assert x.std() < STD


def test_a_whole_chain_keeps_the_nets_own_variance():
    net, x = exact(), torch.zeros(1, 1, 16, 16)
    quiet, noisy = (next(net.denoise(x, [2, 1, 0], noise))[0] for noise in (torch.zeros_like, torch.ones_like))
    assert (noisy - quiet).mean().item() ** 2 == pytest.approx(1e-4 + (0.02 - 1e-4) / 999, rel=1e-3)  # β at t = 2


@pytest.mark.parametrize("predicts", ["noise", "mean"])
def test_only_a_net_that_predicts_the_noise_is_clipped_in_sampling_and_in_the_bound(predicts):
    net, x, t = exact(predicts), torch.full((1, 1, 16, 16), 3.0), torch.tensor([2])
    signal = net.process.log_alpha_bar[2].exp().item()
    unclipped = MEAN + signal**0.5 * STD**2 * (3 - signal**0.5 * MEAN) / (signal * STD**2 + 1 - signal)
    expected = pytest.approx(1 if predicts == "noise" else unclipped, rel=1e-4)
    assert next(net.denoise(x, [2, 1], torch.zeros_like))[1].mean().item() == expected
    assert net.bound_term(x / signal**0.5, t, torch.zeros_like(x))[1].mean().item() == expected


def test_the_last_step_adds_no_noise():
    net, x = exact(), torch.zeros(1, 1, 16, 16)
    ((last, estimate),) = net.denoise(x, [1, 0], lambda _: pytest.fail("noise was drawn"))
    torch.testing.assert_close(last, estimate)


def test_an_exact_denoisers_bound_lies_just_above_the_gaussians_entropy():
    """The gap is that of the paper's coarse first steps, and shrinks with finer ones."""
    net = exact()
    images = gaussian_images(16)
    exact_bits = -stats.norm.logpdf(images.numpy(), MEAN, STD).mean() / math.log(2) + math.log2(127.5)
    assert 0 < sum(codelength.bits_per_dim(net, images)).mean() - exact_bits < 0.3


def test_the_estimate_from_few_terms_is_unbiased_and_the_rate_curve_agrees():
    net = exact()
    images = gaussian_images(8)
    whole = codelength.bits_per_dim(net, images)[0].mean().item()
    estimates = codelength.bits_per_dim(net, images.repeat(300, 1, 1, 1), timesteps=4)[0]
    assert abs(estimates.mean() - whole) < 3 * estimates.std() / len(estimates) ** 0.5 + 0.01
    found = codelength.rate_distortion(net, [(images.repeat(10, 1, 1, 1), None)]).summary
    assert found["rate_1000"] == pytest.approx(whole, rel=0.02)
    signal = net.process.log_alpha_bar[101].exp().item()
    assert found["rmse_900"] == pytest.approx(127.5 * (1 / STD**2 + signal / (1 - signal)) ** -0.5, rel=0.03)


@given(st.integers(25, 3000), st.integers(1, 4000))
def test_the_strata_hold_every_time_once(T, count):
    strata = codelength.strata(T, count)
    assert [t for times in strata for t in times] == list(range(2, T + 1))
    assert len(strata) == min(count, T - 1) and all(strata)
