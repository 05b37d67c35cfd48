import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchvision.transforms.v2 import functional as reference

from classics.data.digits import Digits
from classics.data.images import Contents, Images
from classics.data.settings import Augment
from classics.data.split import Split, balanced_order
from classics.data.training_batches import TrainingBatches
from classics.data.transforms.augment import crop_and_mirror
from classics.errors import UserError


class Numbered(Images):
    """Each label is the index of its example."""

    def read(self):
        images = np.random.default_rng(0).integers(256, size=(70, 3, 6, 6), dtype=np.uint8)
        whole = Split(images, np.arange(70, dtype=np.uint8))
        return Contents(whole[:50], whole[50:], ())


def joined(batches):
    return tuple(map(torch.cat, zip(*batches, strict=True)))


@given(st.integers(0, 4), st.integers(1, 9), st.integers(1, 9), st.integers(0, 999))
def test_batched_augmentation_is_torchvisions_image_by_image(pad, height, width, seed):
    random = torch.Generator().manual_seed(seed)
    images = torch.randn(5, 3, height, width, generator=random)
    top, left = torch.randint(2 * pad + 1, (2, 5), generator=random)
    mirrored = torch.randint(2, (5,), generator=random)
    for index, ours in enumerate(crop_and_mirror(images, pad, top, left, mirrored)):
        cut = reference.crop(reference.pad(images[index], [pad]), int(top[index]), int(left[index]), height, width)
        assert torch.equal(ours, reference.horizontal_flip(cut) if mirrored[index] else cut)


def test_every_image_gets_its_own_draw_from_the_whole_range():
    draws = next(TrainingBatches(Digits(batch_size=1200, augment=Augment(pad=4, mirror=True)), range(1))._draws("cpu"))
    assert len({tuple(row) for row in draws[:, 1:3].tolist()}) == 81
    assert 0.45 < draws[:, 3].float().mean() < 0.55


@given(st.integers(0, 2**40), st.integers(1, 300))
def test_every_prefix_of_the_order_is_balanced(seed, size):
    labels = np.random.default_rng(0).permutation(np.arange(300) % 10)
    counts = np.bincount(labels[balanced_order(labels, seed)[:size]], minlength=10)
    assert counts.max() - counts.min() <= 1


def test_subsets_are_nested_and_follow_the_seed():
    def members(size, seed):
        return {image.tobytes() for image in Digits(train_size=size, seed=seed).train.images}

    assert members(50, 1) < members(200, 1) < members(0.5, 1)
    assert members(50, 1) != members(50, 2)
    assert np.array_equal(Digits(test_size=7).test.images, Digits().test.images[:7])


@pytest.mark.parametrize("size", [0, -1, 1298, 2.5])
def test_an_impossible_size_is_refused(size):
    with pytest.raises(UserError, match="1 to 1297"):
        _ = Digits(train_size=size).train


@given(st.integers(1, 120), st.integers(0, 11))
def test_a_resumed_stream_continues_the_whole_one(batch_size, start):
    whole, resumed = (Numbered(steps=12, batch_size=batch_size, augment=Augment(pad=2, mirror=True)) for _ in range(2))
    torch.testing.assert_close(
        list(resumed.train_batches(first_step=start)), list(whole.train_batches())[start:], rtol=0, atol=0
    )


def test_each_epoch_shows_every_example_once_in_a_new_order():
    _, labels = joined(Numbered(steps=25, batch_size=8).train_batches())
    epochs = labels.view(4, 50)
    assert torch.equal(epochs.sort().values, torch.arange(50).expand(4, 50))
    assert len({tuple(epoch) for epoch in epochs.tolist()}) == 4


def test_ranks_and_micro_batches_together_make_the_recipes_batch():
    settings = {"steps": 1, "batch_size": 12, "augment": Augment(pad=2, mirror=True)}
    parts = [
        part for rank in range(3) for part in Numbered(**settings, micro_batch=2).train_batches(rank=rank, world=3)
    ]
    assert len(parts) == 6
    torch.testing.assert_close(joined(parts), next(Numbered(**settings).train_batches()), rtol=0, atol=0)


def test_the_mean_is_per_pixel_and_from_the_images_trained_on():
    data = Digits(train_size=100)
    images, _ = joined(data.unaltered_batches(data.train))
    assert images.mean(0).abs().max() < 1e-6
    expected = data.test.images / 255 - data.train.images.mean(0) / 255
    np.testing.assert_allclose(joined(data.test_dataloader())[0], expected, atol=1e-6)


@pytest.mark.parametrize("resample", [True, False])
def test_binary_pixels_are_one_as_often_as_they_are_bright(resample):
    data = Numbered(steps=400, batch_size=50, augment=Augment(pixels="binary", resample=resample))
    images, indices = joined(TrainingBatches(data, range(400)).several_steps(25))
    means = torch.stack([images[indices == index].mean(0) for index in range(50)])
    assert images.unique().tolist() == [0, 1]
    if resample:
        np.testing.assert_allclose(means, data.train.images.reshape(50, -1) / 256, atol=0.12)
    else:
        assert means.unique().tolist() == [0, 1]
        assert means.mean().item() == pytest.approx(data.train.images.mean() / 256, abs=0.02)


def test_all_seeds_are_scored_on_the_same_binary_images():
    first, second = (
        Digits(seed=seed, augment=Augment(pixels="binary"), test_size=size).test for seed, size in ((0, 9), (1, 50))
    )
    assert np.array_equal(first.images, second.images[:9])
