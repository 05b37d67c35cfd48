import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import distributions

from classics.models.vae import VAE, Bernoulli, Gaussian, log_prior

MNIST = {3: 790_290, 5: 793_294, 10: 800_804, 20: 815_824, 200: 1_086_184}
FREY = {2: 338_724, 5: 340_530, 10: 343_540, 20: 349_560}


@pytest.mark.parametrize(
    ("arguments", "count"),
    [((latent,), count) for latent, count in MNIST.items()]
    + [((latent, 200, "gaussian", (1, 28, 20)), count) for latent, count in FREY.items()]
    + [((3, 100), 158_690)],
)
def test_parameter_counts_follow_from_the_papers_sizes(arguments, count):
    assert sum(parameter.numel() for parameter in VAE(*arguments).parameters()) == count


@given(st.integers(0, 9999))
def test_densities_are_those_of_torch_distributions(seed):
    torch.manual_seed(seed)
    mean, log_variance, x = 2 * torch.randn(3, 6, 5)
    ours, theirs = Gaussian(mean, log_variance), distributions.Normal(mean, (log_variance / 2).exp())
    prior, close = distributions.Normal(0, 1), {"rtol": 1e-4, "atol": 1e-4}
    torch.testing.assert_close(ours.log_prob(x), theirs.log_prob(x).sum(1), **close)
    torch.testing.assert_close(ours.log_prob_table(x), theirs.log_prob(x[:, None]).sum(2), **close)
    torch.testing.assert_close(ours.kl_from_prior(), distributions.kl_divergence(theirs, prior).sum(1), **close)
    torch.testing.assert_close(log_prior(x), prior.log_prob(x).sum(1), **close)

    bits, theirs = (x > 0).float(), distributions.Bernoulli(logits=10 * mean)
    torch.testing.assert_close(Bernoulli(10 * mean).log_prob(bits), theirs.log_prob(bits).sum(1), **close)
    torch.testing.assert_close(
        Bernoulli(10 * mean).log_prob_table(bits), theirs.log_prob(bits[:, None]).sum(2), **close
    )


def test_a_table_of_narrow_gaussians_keeps_its_digits_in_fp32():
    torch.manual_seed(0)
    mean, x = 0.6 + 0.03 * torch.randn(2, 20, 560)
    expected = distributions.Normal(mean.double(), 0.01).log_prob(x.double()[:, None]).sum(2)
    found = Gaussian(mean, torch.full_like(mean, 0.01**2).log()).log_prob_table(x)
    torch.testing.assert_close(found.double(), expected, rtol=0, atol=0.02)


def test_samples_have_their_distributions_moments():
    torch.manual_seed(0)
    z = Gaussian(torch.tensor([3.0]), torch.tensor([4.0]).log()).sample(40_000)
    assert (z.mean().item(), z.std().item()) == pytest.approx((3, 2), abs=0.04)
    assert Bernoulli(torch.full([40_000], 0.2).logit()).sample().mean().item() == pytest.approx(0.2, abs=0.01)


@pytest.mark.parametrize("decoder", ["bernoulli", "gaussian"])
def test_densities_stay_in_fp32_under_autocast(decoder):
    net, x = VAE(2, 8, decoder, (4,)), torch.rand(3, 4)
    with torch.autocast("cpu", torch.bfloat16):
        q = net.encode(x)
        assert {q.kl_from_prior().dtype, net.decode(q.sample()).log_prob(x).dtype} == {torch.float32}
