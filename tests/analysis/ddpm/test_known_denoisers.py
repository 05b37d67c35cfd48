"""For Gaussian images the best denoiser is known, and so is what each measurement should find."""

import io

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from PIL import Image
from torch import nn

from classics.analysis.ddpm import compression, progressive
from classics.codec import bitfile, coding
from classics.models.ddpm import DDPM

T = 200


class ExactMean(nn.Module):
    """E[x_t-1 | x_t] for images whose averages over 4×4 pixels, and remaining detail, each have a deviation."""

    def __init__(self, process, mean, coarse, fine):
        super().__init__()
        self.bars, self.mean, self.deviations = process.log_alpha_bar.exp(), mean, (coarse, fine)

    def forward(self, x, t):
        now, then = self.bars[t[0]].item(), self.bars[t[0] - 1].item()
        centred = x - now**0.5 * self.mean
        averages = F.interpolate(F.avg_pool2d(centred, 4), scale_factor=4.0)
        coarse, fine = ((then * std**2 + 1 - then) / (now * std**2 + 1 - now) for std in self.deviations)
        return then**0.5 * self.mean + (now / then) ** 0.5 * (coarse * averages + fine * (centred - averages))


def exact(mean=0.0, coarse=1.0, fine=1.0, side=32):
    """It predicts the mean, so that nothing is clipped."""
    torch.manual_seed(0)
    net = DDPM(8, (1,), (), 1, predicts="mean", timesteps=T, image_shape=(1, side, side))
    net.unet = ExactMean(net.process, mean, coarse, fine)
    return net


def signal_at(thousandths):
    return np.prod(1 - np.linspace(1e-4, 0.02, T)[: T * thousandths // 1000] * 1000 / T)


def rmse_between_draws(thousandths):
    """Two unit Gaussian images that share x_t differ by twice the posterior's variance."""
    return 127.5 * (2 * (1 - signal_at(thousandths))) ** 0.5


def means(measurement):
    return {name: np.mean(values) for name, values in measurement.samples.items()}


@pytest.mark.parametrize(("coarse", "fine"), [(4, 0.5), (0.5, 4)])
def test_the_band_with_more_variance_is_settled_first(coarse, fine):
    signal = signal_at(500)
    in_coarse, in_fine = ((signal * std**2 / (signal * std**2 + 1 - signal)) ** 0.5 for std in (coarse, fine))
    found = means(progressive.coarse_to_fine(exact(coarse=coarse, fine=fine), None, 24))
    assert found["coarse_lead"] == pytest.approx(in_coarse - in_fine, abs=0.06)


def test_images_that_share_a_latent_differ_by_the_posteriors_spread():
    found = means(progressive.shared_latents(exact(), None, 8))
    assert found.pop("narrowing") == pytest.approx(rmse_between_draws(750) - rmse_between_draws(500), abs=2.5)
    assert found == pytest.approx({f"spread_{t}": rmse_between_draws(t) for t in (1000, 750, 500, 250)}, rel=0.02)


def test_a_reconstruction_strays_from_its_source_by_the_posteriors_spread():
    found = means(progressive.interpolation(exact(), torch.randn(16, 1, 32, 32), None))
    assert found.pop("coarsening") == pytest.approx(rmse_between_draws(1000) - rmse_between_draws(500), abs=3)
    assert found == pytest.approx({f"stray_{t}": rmse_between_draws(t) for t in (1000, 750, 500, 250, 125)}, rel=0.02)


@pytest.mark.parametrize(("grey", "distance", "agreement"), [(0.5, 0, 0.6), (0.3, 2, 0.6), (-0.55, 0.5, 1)])
def test_samples_of_one_grey_are_judged_by_the_nearest_greys(grey, distance, agreement):
    def flat(*greys):
        return torch.tensor(greys).view(-1, 1, 1, 1).expand(-1, 1, 4, 4)

    train = [
        (flat(-0.6, -0.7, -0.8, -0.9, -1.0), torch.tensor([0, 0, 0, 0, 0])),
        (flat(0.5, 0.6, 0.7, 0.8, 0.9), torch.tensor([1, 2, 1, 2, 1])),
    ]
    real = flat(-0.5, -0.5)  # 0.1 from the nearest, and all five neighbours agree
    found = progressive.generated(exact(grey, 0, 0, side=4), real, train, 2)
    assert means(found) == pytest.approx({"distance": distance, "agreement": agreement}, abs=0.01)
    assert found.summary == {"classes": 1}


def test_the_codecs_lead_is_the_error_of_pillows_files_minus_that_of_its_own():
    pixels = np.random.default_rng(0).integers(60, 200, (16, 16), dtype=np.uint8)
    image = torch.from_numpy(pixels)[None] / 127.5 - 1
    net = exact(image + 0.05, 0.05, 0.05, side=16)  # it nearly knows the image
    found = compression.codec(net, image[None])

    def rmse(decoded):
        return np.sqrt(np.mean((np.asarray(decoded, float) - pixels) ** 2))

    indices, _ = coding.send(net, image, bitfile.pieces_within(110))
    ours, size = rmse((127.5 * (coding.receive(net, indices) + 1)).round()), len(bitfile.pack(indices, b"abc"))
    assert (found.summary["bytes"], *found.samples["rmse"]) == pytest.approx((size, ours), rel=1e-3)
    for kind in ("jpeg", "webp"):
        files = [io.BytesIO() for _ in range(71)]
        for quality, file in enumerate(files):
            Image.fromarray(pixels).save(file, kind, quality=quality, optimize=True, method=6)
        nearest = min(files, key=lambda file: abs(len(file.getvalue()) - size))
        theirs = rmse(Image.open(nearest).convert("L"))
        assert found.samples[f"{kind}_bytes"] == [len(nearest.getvalue())]
        assert found.samples[f"{kind}_rmse"] == pytest.approx([theirs], rel=1e-3)
        assert found.samples[f"lead_over_{kind}"] == pytest.approx([theirs - ours], rel=1e-3)
        assert theirs > 2 * ours
