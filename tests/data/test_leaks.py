"""Nothing is tested on what it was trained on, whatever happens to the files' names."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from support import only_run, photo, photos, result

from classics.data.folder import Folder
from classics.data.leaks import Seen
from classics.weights import run_weights

TRAIN = ["train", "budget=smoke", "model=lenet", "data=folder", "data.root=photos"]


def pixels(split):
    """The decoded content, which the marks must agree with."""
    return {split.picture(index).rgb().tobytes() for index in range(len(split))}


def shuffle_files(draw, numbers):
    """Rename, copy, convert, relabel, delete or add some photos."""
    for path in draw.sample(sorted(Path("photos").glob("*/*.png")), 4):
        other = path.with_name(f"{draw.getrandbits(32)}.png")
        match draw.choice(["rename", "copy", "convert", "relabel", "delete", "add"]):
            case "rename":
                path.rename(other)
            case "copy":
                shutil.copy(path, other)
            case "convert":
                Image.open(path).save(other.with_suffix(".bmp"))
            case "relabel":
                shutil.copy(path, Path("photos", draw.choice("ab"), other.name))
            case "delete":
                path.unlink()
            case "add":
                photo(other, size=(8, 8), seed=next(numbers))


@pytest.mark.parametrize("seed", range(10))
def test_through_any_changes_of_a_folder_no_generation_of_weights_meets_its_own_photos(seed):
    draw, numbers = random.Random(seed), iter(range(1000))
    for index in range(24):
        photo(f"photos/{'ab'[index % 2]}/{index}.png", size=(8, 8), seed=next(numbers))
    marks, trained_on = Seen().marks, set()
    for _ in range(4):
        shuffle_files(draw, numbers)
        tested, tuned = Folder("photos"), Folder("photos", holdout=draw.choice([None, 0.3, 0.6]))
        tested.seen, tuned.seen = Seen(marks, only_tested=True), Seen(marks)
        if trained_on:
            everything = pixels(Folder("photos", holdout=1).whole.test)
            assert pixels(tested.whole.test) == everything - trained_on
        trained_on |= pixels(tuned.whole.train)
        assert not pixels(tuned.whole.test) & trained_on
        marks = tuned.seen.and_also(tuned.whole.train)


def test_a_jpeg_with_other_metadata_is_the_same_photo():
    original = photo("photos/train/a/0.jpg").read_bytes()
    photo("photos/val/a/new.jpg", seed=1)
    Path("photos/val/a/copy.jpg").write_bytes(original[:2] + b"\xff\xfe\x00\x06note" + original[2:])
    assert len(Folder("photos").whole.test) == 1


@pytest.fixture
def run(inline):
    photos(red=10, green=10)
    inline(*TRAIN, "out=first")
    return only_run("first")


def evaluated(inline, *words):
    shutil.rmtree("tested", ignore_errors=True)
    inline("evaluate", *words, "out=tested")
    return result(only_run("tested"))


def test_weights_are_tested_on_the_same_photos_after_a_renaming_and_wherever_they_are_copied(inline, run):
    for path in Path("photos").glob("*/*"):
        path.rename(path.with_name(f"holiday {path.name}"))
    shutil.copy(run / "weights.safetensors", "copied.safetensors")
    for words in ([f"weights={run}"], ["weights=copied.safetensors", "data.root=photos"]):
        again = evaluated(inline, *words)
        assert again["examples_evaluated"] == 4
        assert again["metrics"]["test/loss"] == pytest.approx(result(run)["metrics"]["test/loss"], rel=1e-4)


def test_without_its_held_out_photos_a_run_has_none_to_be_tested_on(inline, run):
    held_out = Folder("photos").whole.test
    for entry in held_out.which:
        Path(held_out.listing.path(entry)).unlink()
    assert "trained on 16 of them" in inline("evaluate", f"weights={run}", code=2).err


def test_all_of_a_folder_that_the_run_never_saw_is_evaluated(inline, run):
    for number in range(7):
        photo(f"other/red/{number}.jpg", seed=100 + number)
    assert evaluated(inline, f"weights={run}", "data.root=other")["examples_evaluated"] == 7


def test_asking_for_all_photos_tests_them_and_the_record_says_so(inline, run):
    record = evaluated(inline, f"weights={run}", "data.holdout=1")
    assert (record["examples_evaluated"], record["trained_on_test"]) == (20, 16)


def test_fine_tuned_weights_remember_what_their_source_saw(inline, run):
    photos("later", blue=5)
    for number in range(5):
        photo(f"later/red/{number}.jpg", seed=100 + number)
    inline("train", "budget=smoke", "recipe=lineage_cifar", f"weights={run}", "data=folder", "data.root=later")
    assert len(run_weights.load(only_run()).seen) == 16 + 8


def test_a_val_folder_that_copies_train_is_a_fault_and_is_not_evaluated(inline):
    photos("photos/train", red=3, green=3)
    shutil.copytree("photos/train", "photos/val")
    assert "6 faults" in inline("data", "check", "data.root=photos", code=1).out
    assert "also in train" in inline(*TRAIN, code=2).err
    photo("photos/val/red/new.jpg", seed=50)
    inline(*TRAIN)
    assert result(only_run())["examples_evaluated"] == 1


def test_weights_without_a_list_of_photos_go_by_their_run_folder_as_long_as_that_holds(inline, run):
    path = run / "weights.safetensors"
    with safe_open(path, "pt") as file:
        about = json.loads(file.metadata()["classics"])
    del about["seen"]
    save_file(load_file(path), path, {"classics": json.dumps(about)})
    assert evaluated(inline, f"weights={run}")["examples_evaluated"] == 4
    photo("photos/red/added.jpg", seed=99)
    assert "does not list" in inline("evaluate", f"weights={run}", code=2).err


def test_train_can_be_a_class():
    for index, name in enumerate(("bus", "car", "train")):
        for number in range(3):
            photo(f"photos/{name}/{number}.png", seed=3 * index + number)
    assert Folder("photos").classes == ("bus", "car", "train")


@pytest.mark.parametrize("name", ["a.tif", "a.png"])
def test_twelve_bit_values_in_a_sixteen_bit_file_are_named_and_the_full_range_is_scaled(inline, name):
    ramp = np.tile(np.linspace(0, 1, 16), (16, 1))
    Path("photos/a").mkdir(parents=True)
    Image.fromarray((ramp * 4095).astype(np.uint16)).save(f"photos/a/{name}")
    assert "at most 12" in inline("data", "check", "data.root=photos", code=1).out
    Image.fromarray((ramp * 65535).astype(np.uint16)).save(f"photos/a/{name}")
    assert np.asarray(Folder("photos", holdout=1).whole.test.picture(0).rgb()).max() == 255
