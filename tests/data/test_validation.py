"""Validation images are never trained on, and what would make validation mislead is said before a run starts."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import only_run, photos

from classics.data.digits import Digits
from classics.data.folder import Folder
from classics.data.split import hold_out


@given(st.lists(st.integers(0, 30), min_size=2, max_size=80), st.integers(1, 10))
def test_no_copy_of_a_held_out_image_is_trained_on_and_nothing_else_is_lost(marks, size):
    marks = np.array(marks)
    train, val = hold_out(marks % 3, size, marks)
    assert len(set(marks[val])) == len(val) == min(size, len(set(marks)))
    assert list(train) == [index for index, mark in enumerate(marks) if mark not in marks[val]]


def test_it_is_stratified_alike_for_every_seed_and_apart_from_every_subset():
    first, second = (Digits(val_size=0.2, train_size=0.5, seed=seed) for seed in (0, 1))
    assert np.array_equal(first.val.images, second.val.images) and len(first.val) == 259
    assert np.abs(np.bincount(first.val.labels) - 0.2 * np.bincount(first.whole.train.labels)).max() <= 1
    assert not {each.tobytes() for each in first.val.images} & {each.tobytes() for each in second.train.images}


def test_copies_in_a_folder_stay_on_one_side():
    photos(red=10, green=10)
    for path in list(Path("photos").glob("*/*.jpg")):
        shutil.copy(path, path.with_stem(f"{path.stem} (1)"))
    data = Folder("photos", val_size=6)
    assert data.sizes[0] == len(data.train) == 2 * (16 - 6)
    assert not {each.tobytes() for each in data.val.images} & {each.tobytes() for each in data.resident.images}


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("model.depth=8 callbacks.early_stopping.monitor=val/eror", "Did you mean 'val/error'"),
        ("model.depth=8 callbacks.early_stopping.mode=max", "early_stopping.mode=min"),
        ("recipe=vae_mnist", "val/bound"),
        ("recipe=vae_mnist callbacks.early_stopping.monitor=val/bound", "early_stopping.mode=max"),
    ],
)
def test_early_stopping_on_a_missing_score_or_in_the_wrong_direction_is_refused(inline, words, hint):
    command = ["train", "budget=smoke", "data.val_size=20", "callbacks=early_stopping", *words.split()]
    assert hint in inline(*command, code=2).err


def test_weights_that_were_trained_on_the_validation_images_are_pointed_out(inline):
    inline("train", "budget=smoke", "model.depth=8", "steps=1", "data.val_size=20", "data.test_size=5")
    command = ["evaluate", f"weights={only_run()}", "data.test_size=5", "out=tested"]
    assert "may know the validation images" not in inline(*command, "data.val_size=20").out
    assert "may know the validation images" in " ".join(inline(*command, "data.val_size=40").out.split())
