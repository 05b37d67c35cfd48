import json
from pathlib import Path

import pytest
import yaml
from support import ROOT, only_run, result, small_imagenet
from wandb_keys import never_logged

from classics import experiment as experiments
from classics.config.compose import Composer
from classics.config.overrides import keyed

SMALL_VIT = "recipe=vit_s16 data=digits model.size=nano model.patch=8 model.pool=token model.positions=1d image_size=32"
STAND_INS = {"ddpm": ("recipe=ddpm_cifar", ["data=digits"]), "vit": (SMALL_VIT, [])}  # for published weights
# The convnets' published weights have a smoke test of their own.
SMOKED = [name for name in experiments.available() if name.startswith("vit") or not name.endswith("-published")]
CHAIN = """
title: A chain
set: [recipe=resnet_imagenet, model.depth=18, model.width=0.05, image_size=72, "eval.scales=[80]", eval.crops=1]
seeds: [0]
rows:
  A: {set: [model.shortcut=A]}
  B: {set: [model.shortcut=B]}
  A again: {weights: A, set: [steps=0]}
  A further: {weights: A, set: [steps=1]}
  A twice: {weights: A, nets: 2, set: [steps=0]}
  A and B: {weights: [A, B], set: [steps=0]}
"""


def rows(name):
    return {row["label"]: row for row in json.loads(Path("runs", name, "report.json").read_text())["rows"]}


@pytest.mark.parametrize("name", SMOKED)
def test_every_experiment_runs_at_the_smoke_budget_and_judges_nothing(inline, name):
    small_imagenet()
    experiment, overrides = experiments.load(experiments.find(name)), []
    words = [*experiment.set, *(word for row in experiment.rows.values() for word in row.set)]
    if any(word.startswith("weights=hf:") for word in words):
        recipe, overrides = STAND_INS[name.partition("-")[0]]
        inline("train", "budget=smoke", *recipe.split(), "out=weights")
        overrides = [*overrides, f"weights={only_run('weights')}"]
    first_line = inline("reproduce", name, "budget=smoke", *overrides).out.splitlines()[0]
    assert "budget=smoke" in first_line and "about" in first_line
    report = json.loads(Path("runs", name, "report.json").read_text())
    assert {claim["verdict"] for claim in report["claims"]} == {"not run"}
    measured = {metric for row in report["rows"] for metric, each in row["metrics"].items() if each["values"]}
    wanted = {claim.metric.partition("@")[0] for claim in experiment.claims} | set(experiment.columns)
    assert {metric for metric in wanted if not metric.startswith("quality/")} <= measured
    ran = {row["label"] for row in report["rows"] if row["seeds"]}
    figures = {key for key, each in experiment.figures.items() if any(ran & {*panel.drawn} for panel in each.panels)}
    assert {path.stem for path in Path("runs", name).glob("*.png")} == figures
    assert json.loads(Path("runs", name, "sweep.json").read_text())["rows"].keys() >= ran
    assert not [key for key in never_logged(experiment, Path("runs", name)) if ":quality/" not in key]


def test_the_imagenet_sample_serves_for_a_smoke_run_and_is_marked_as_incomplete(inline, real_data):
    real_data("imagenet-sample")
    assert "200 training images of 1,281,167" in inline("reproduce", "alexnet-imagenet", "budget=smoke").out
    assert rows("alexnet-imagenet")["no LRN"]["status"] == "not run"
    assert "differs from the official set" in Path("runs/alexnet-imagenet/report.md").read_text()


@pytest.mark.parametrize("recipe", sorted(path.stem for path in ROOT.glob("conf/recipe/*.yaml")))
def test_every_recipe_composes_at_every_budget(recipe):
    composer = Composer("train")
    for budget in ("paper", "short", "demo", "smoke"):
        assert composer.config(keyed([f"recipe={recipe}", f"budget={budget}"])).budget == budget


def test_rows_take_other_rows_weights_seed_by_seed(inline):
    small_imagenet()
    Path("chain.yaml").write_text(CHAIN)
    inline("reproduce", "chain.yaml", "budget=smoke")
    found = rows("chain")
    loss = {label: row["metrics"]["test/loss"]["values"] for label, row in found.items()}
    assert loss["A again"][0] == loss["A"][0] != loss["A further"][0]
    assert [found[label]["seeds"] for label in ("A", "A twice")] == [2, 1]
    assert found["A and B"]["params"] == found["A"]["params"] + found["B"]["params"]

    both = ",".join(f"runs/chain/{name}" for name in found["A"]["runs"])
    inline("evaluate", f"weights=[{both}]", "data.test_size=2", "out=ensemble")
    assert result(only_run("ensemble"))["metrics"]["test/loss"] == pytest.approx(loss["A twice"][0], rel=1e-5)
    assert "finished earlier" in inline("reproduce", "chain.yaml", "budget=smoke").out

    inline("reproduce", "chain.yaml", "budget=smoke", "model.width=0.1", "model.shortcut=A")
    changed = rows("chain")
    assert changed["A again"]["runs"] != found["A again"]["runs"]
    assert changed["A and B"]["status"] == "not run"


def test_a_row_cannot_take_the_weights_of_a_later_one(cli):
    Path("loop.yaml").write_text(yaml.safe_dump({"title": "t", "rows": {"a": {"set": [], "weights": "a"}}}))
    assert "must come after" in cli("reproduce", "loop.yaml", code=2).err
