import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy import stats
from support import photos
from torchvision import transforms
from torchvision.transforms.v2 import functional as T

from classics.data.folder import Folder
from classics.data.imagenet import ImageNet
from classics.data.io.picture import Picture
from classics.data.settings import Augment, Views
from classics.data.transforms import crops
from classics.data.transforms.augment import Normalisation
from classics.data.transforms.colour import Colours, colour_draws, recoloured
from classics.data.transforms.randaugment import OPERATIONS

IMAGE = Image.fromarray(np.random.default_rng(0).integers(256, size=(40, 56, 3), dtype=np.uint8))
EVERYTHING = Augment(
    crop="area", mirror=True, jitter=0.4, lighting=0.1, mixed_filters=True, randaugment=(2, 10), pixels="standard"
)


def views(**protocol):
    return [group[:, :3] for group in crops.views_of(Picture(IMAGE), 32, Views(**protocol))]


def as_set(images):
    return {each.contiguous().numpy().tobytes() for each in images}


@given(
    st.integers(1, 900), st.integers(1, 900), st.sampled_from(["scale", "square", "area", "centre"]), st.integers(0, 99)
)
def test_a_box_lies_within_its_image(width, height, crop, seed):
    augment = Augment(crop=crop, scale=(256, 480))
    left, top, right, bottom = crops.random_box(width, height, 224, augment, np.random.default_rng(seed))
    assert -1e-6 <= left < right <= width + 1e-6 and -1e-6 <= top < bottom <= height + 1e-6


def test_area_crops_are_distributed_as_torchvisions():
    torch.manual_seed(0)
    random, image = np.random.default_rng(0), torch.empty(3, 375, 500)
    ours = np.array([crops.random_box(500, 375, 224, Augment(crop="area"), random) for _ in range(2000)])
    top, left, height, width = np.array(
        [transforms.RandomResizedCrop.get_params(image, (0.08, 1), (3 / 4, 4 / 3)) for _ in range(2000)]
    ).T
    for a, b in zip(ours.T, (left, top, left + width, top + height), strict=True):
        assert stats.ks_2samp(a, b).statistic < 0.06


def test_scale_jitter_draws_the_short_side_evenly_and_alexnet_keeps_to_the_central_square():
    random = np.random.default_rng(0)
    jitter, square = (
        np.array([crops.random_box(500, 375, 224, augment, random) for _ in range(2000)])
        for augment in (Augment(crop="scale", scale=(256, 480)), Augment(crop="square", scale=(256, 256)))
    )
    assert stats.kstest(224 * 375 / (jitter[:, 2] - jitter[:, 0]), stats.uniform(256, 224).cdf).pvalue > 0.01
    assert (square[:, 0].min(), square[:, 2].max()) == pytest.approx((62.5, 437.5), abs=0.5)


def test_one_and_ten_crops_are_torchvisions():
    whole = T.pil_to_tensor(IMAGE)
    assert torch.equal(views(crops=1, scales=[40])[0][0], T.center_crop(whole, 32))
    assert as_set(views(crops=10, scales=[40])[0]) == as_set(T.ten_crop(whole, 32))
    assert as_set(views(crops=10, scales=[40], square=True)[0]) == as_set(T.ten_crop(T.center_crop(whole, 40), 32))


@pytest.mark.parametrize(
    ("crops_", "scales", "count"), [(144, None, 144), (50, [40, 48, 64], 150), ("dense+50", [40], 52)]
)
def test_the_protocols_have_that_many_different_views(crops_, scales, count):
    found = [view for group in views(crops=crops_, scales=scales) for view in group]
    assert len(as_set(found)) == len(found) == crops.count(Views(crops=crops_, scales=scales), 32) == count


def test_a_dense_view_is_the_whole_image_and_its_mirror():
    (plain, mirror), larger = views(crops="dense", scales=[40, 80])
    assert torch.equal(plain, T.pil_to_tensor(IMAGE)) and torch.equal(mirror, plain.flip(2))
    assert larger.shape == (2, 3, 80, 112)


def test_colour_changes_are_torchvisions_where_those_do_not_clip():
    pixels = torch.randint(100, 150, (1, 6, 5, 4), dtype=torch.uint8)
    x = pixels.permute(0, 3, 1, 2)[:, :3] / 255
    expected = T.adjust_saturation(T.adjust_contrast(T.adjust_brightness(x, 1.2), 0.7), 1.4) + torch.tensor(
        [0.1, 0, -0.1]
    ).view(3, 1, 1)
    found = recoloured(
        pixels, Normalisation(torch.tensor(0.5), torch.tensor(0.25)), torch.tensor([[0.1, 0, -0.1, 1.2, 0.7, 1.4]])
    )
    torch.testing.assert_close(found, (expected - 0.5) / 0.25, rtol=0, atol=1e-3)


def test_lighting_noise_has_the_covariance_of_alexnets_formula():
    images = np.random.default_rng(0).integers(128, size=(50, 3, 4, 4)).cumsum(1).clip(0, 255).astype(np.uint8)
    covariance, random = np.cov(images.swapaxes(0, 1).reshape(3, -1) / 255, bias=True), np.random.default_rng(0)
    augment, colours = Augment(crop="area", lighting=0.1), Colours.of(images)
    shifts = np.array([colour_draws(augment, colours, random) for _ in range(10_000)])
    np.testing.assert_allclose(np.cov(shifts.T), 0.1**2 * covariance @ covariance, rtol=0.06)


def test_the_samples_colours_are_near_those_published_for_imagenet(real_data):
    colours = ImageNet(str(real_data("imagenet-sample")), augment=Augment(crop="area")).colours
    assert colours.mean == pytest.approx([0.485, 0.456, 0.406], abs=0.04)
    assert np.linalg.eigvalsh(colours.covariance)[-1] == pytest.approx(0.2175, rel=0.35)


@pytest.mark.parametrize("index", range(len(OPERATIONS)))
def test_each_randaugment_operation_changes_the_image_and_keeps_its_form(index):
    image = T.pil_to_tensor(IMAGE) // 2 + 70
    changed = OPERATIONS[index](image, 0.7, np.random.default_rng(0))
    assert (changed.shape, changed.dtype) == (image.shape, torch.uint8) and not torch.equal(changed, image)


def test_a_batch_depends_on_the_seed_and_step_and_not_on_ranks_micro_batches_or_a_resume():
    root = photos(red=4, green=4)

    def batches(seed=0, first=0, rank=0, world=1, **options):
        data = Folder(root, seed=seed, steps=3, batch_size=4, image_size=24, augment=EVERYTHING, **options)
        return torch.cat([images for images, _ in data.train_batches(rank=rank, world=world, first_step=first)])

    whole = batches()
    assert torch.equal(batches(first=2), whole[8:]) and torch.equal(batches(micro_batch=2), whole)
    assert torch.equal(batches(rank=1, world=2), whole.view(3, 2, 2, 3, 24, 24)[:, 1].flatten(0, 1))
    assert len(as_set([*whole, *batches(seed=1)])) == 24
