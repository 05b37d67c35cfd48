import csv
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from support import assert_same_run, finish, only_run, photo, photos, result, spawn, stop_after

TINY = (
    "model=resnet model.depth=18 model.width=0.1 image_size=72 eval.scales=[80] batch_size=8 machine.micro_batch=null"
)
TRAIN = ["train", "data=folder", "data.root=photos", *TINY.split(), "optimizer.lr=0.005", "schedule.drops=[]"]


@pytest.fixture
def run(inline):
    photos(red=10, green=5)
    inline(*TRAIN, "steps=60", "out=first")
    return only_run("first")


def test_a_folder_trains_and_is_evaluated_on_the_part_that_was_held_out(inline, run):
    assert (result(run)["metrics"]["test/error"], result(run)["examples_evaluated"]) == (0, 3)
    inline("evaluate", f"weights={run}", "out=again")
    assert result(only_run("again"))["metrics"]["test/loss"] == pytest.approx(
        result(run)["metrics"]["test/loss"], rel=1e-4
    )

    inline(
        "evaluate",
        f"weights={run}",
        f"data.root={photos('only red', red=4)}",
        "data.holdout=1",
        "eval.crops=dense",
        "out=red",
    )
    assert (result(only_run("red"))["metrics"]["test/error"], result(only_run("red"))["examples_evaluated"]) == (0, 4)
    assert "'blue'" in inline("evaluate", f"weights={run}", f"data.root={photos('other', blue=4)}", code=2).err


def test_predict_names_classes_keeps_text_inert_and_goes_on_past_a_damaged_file(inline, run):
    photo("=new/a, b.PNG", "green"), photo("=new/z.jpg", "red"), Path("=new/broken.jpg").write_text("no")
    outcome = inline("predict", f"weights={run}", "images='=new'", "out=all.csv", code=1)
    assert "broken.jpg is damaged" in outcome.err
    with Path("all.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["image"], row["class"]) for row in rows[::2]] == [("'=new/a, b.PNG", "green"), ("'=new/z.jpg", "red")]
    assert sum(float(row["probability"]) for row in rows) == pytest.approx(2, abs=1e-4)
    assert (
        "should name a .csv" in inline("predict", f"weights={run}", "images=photos", "out=photos/red/0.jpg", code=2).err
    )
    lines = finish(spawn("predict", f"weights={run}", "images=photos/red", "top=1")).splitlines()
    assert [line.split()[-1] for line in lines] == ["red"] * 10


def test_predict_agrees_with_evaluate_although_it_folds_batch_norm(inline, run):
    inline("evaluate", f"weights={run}", f"data.root={photos('one', red=1)}", "data.holdout=1", "out=tested")
    out = inline("predict", f"weights={run}", "images=one", "format=csv", "machine.precision=fp32", "eval.crops=10").out
    chance = next(float(row["probability"]) for row in csv.DictReader(out.splitlines()) if row["class"] == "red")
    assert chance == pytest.approx(
        torch.tensor(-result(only_run("tested"))["metrics"]["test/loss"]).exp().item(), abs=1e-5
    )


def test_fine_tuning_keeps_the_body_and_learns_a_new_head(inline, run):
    command = ["train", f"weights={run}", f"data.root={photos('three', red=5, green=5, blue=5)}", "batch_size=8"]
    inline(*command, "steps=1", "optimizer.lr=0", "task.head_rate=null", "out=start")
    old, new = (load_file(folder / "weights.safetensors") for folder in (run, only_run("start")))
    assert torch.equal(new["stem.0.weight"], old["stem.0.weight"]) and new["fc.weight"].shape[0] == 3
    assert not new["fc.weight"].any()
    inline(*command, "steps=40", "out=tuned")
    assert result(only_run("tuned"))["metrics"]["test/error"] == 0
    assert "brings that model" in inline(*command, "recipe=vgg_imagenet", "data=folder", "model=vgg", code=2).err


def test_a_run_on_photos_resumes_exactly(inline):
    photos(red=4, green=4)
    inline(*TRAIN, "steps=5", "out=straight")
    unstopped = stop_after(inline, 2)
    inline(*TRAIN, "steps=5", "out=resumed", code=1)
    inline.switch = unstopped
    inline(*TRAIN, "steps=5", "out=resumed")
    assert_same_run(only_run("straight"), only_run("resumed"))


def test_a_cifar_recipe_takes_photos_as_thumbnails_and_declares_the_nets_adaptation(inline):
    photos(red=5, blue=5)
    inline(
        "train",
        "recipe=resnet_cifar",
        "budget=smoke",
        "model=alexnet",
        "model.width=0.1",
        "data=folder",
        "data.root=photos",
    )
    assert "32-pixel form" in (only_run() / "config.yaml").read_text().replace("\n   ", "")
    assert len(inline("predict", f"weights={only_run()}", "images=photos").out.splitlines()) == 10
    assert "out=" in inline("train", "budget=smoke", "data=folder", "data.root=photos", "out=photos/runs", code=2).err
    assert "two classes" in inline("train", "budget=smoke", "data=folder", "data.root=photos/red", code=2).err


def test_weights_of_grey_images_predict_on_colour_photos(inline):
    inline("train", "budget=smoke", "model.depth=8")
    assert inline("predict", f"weights={only_run()}", f"images={photo('a.png')}").out.count("%") == 5
