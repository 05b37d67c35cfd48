import json
import shutil
from pathlib import Path

import pytest
import yaml

from classics import experiment as experiments
from classics import records, run_identity
from classics.config.compose import Composer
from classics.config.overrides import expand
from classics.report import recipe
from classics.sweep import reproduction
from classics.sweep.plan import Planner

BASE = """
title: Base
set: [recipe=resnet_cifar, data=digits, model.depth=8, data.test_size=20, steps=2, batch_size=32]
seeds: [0]
rows:
  A: {set: [model.shortcut=A], paper: {test/error: 50}}
claims:
  - {text: It matches., metric: test/error, matches: [A], tolerance: 50}
"""
MORE = """
  B: {set: [model.shortcut=B, optimizer.lr=0.05]}
  untrained: {set: [model.shortcut=C, steps=0]}
  again: {weights: A, set: [steps=0, optimizer.lr=0.3]}
claims:"""


@pytest.fixture(autouse=True)
def files():
    Path("base.yaml").write_text(BASE)
    Path("more.yaml").write_text(BASE.replace("\nclaims:", MORE))


def report(name="base"):
    return json.loads(Path("runs", name, "report.json").read_text())


def seeds():
    return {row["label"]: row["seeds"] for row in report()["rows"]}


def extend(file, label, word):
    claim = {"text": f"{label} learns.", "metric": "test/error", "holds": [f"{label} < 99"]}
    figure = {"caption": label, "panels": [{"kind": "curves", "metrics": ["test/error"], "rows": [label]}]}
    rows = {label: {"set": ["model.shortcut=A", word]}}
    content = {"extends": "base.yaml", "rows": rows, "claims": [claim], "figures": {"mine": figure}}
    Path(file).write_text(yaml.safe_dump(content))


def changes(file, *words):
    """By row, how its planned runs differ from what the file alone gives."""
    source, composer = experiments.read(experiments.find(file)), Composer("train")
    sweep = expand(["budget=paper", *words])
    plan = reproduction.plan(source, "paper", sweep, Planner(composer, [], ""), composer)
    settings = {job.config.origin.row: run_identity.setting(job.config.model_dump()) for job in plan.jobs}
    rows = {label: plan.own.all_rows[label] for label in settings}
    return {label: row.changes | recipe.changes(row.recipe, settings[label]) for label, row in rows.items()}


def printed(cli, *words):
    configs = yaml.safe_load_all(cli("reproduce", *words, "--cfg", "job").out)
    return {config["origin"]["row"]: config for config in configs}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("seed=5 machine.precision=fp32 eval.every=1 measure=[responses] model.batch_norm=true", {}),
        ("optimizer.momentum=0.5", {"optimizer.momentum": 0.5}),
        ("task.decay=null", {"task.decay": None}),
        ("epochs=1", {"epochs": 1, "steps": 41}),
    ],
)
def test_a_row_departs_in_the_keys_that_differ_from_the_file_and_passes_that_on(words, expected):
    found = changes("more.yaml", *words.split())
    assert found["A"] == found["again"] == expected


def test_what_the_planner_fills_in_is_no_departure_but_other_weights_are(inline):
    Path("epochs.yaml").write_text(BASE.replace("steps=2", "epochs=0.1"))
    assert changes("epochs.yaml") == {"A": {}}
    inline("reproduce", "base.yaml", "budget=paper", "seed=0,1")
    first, second = sorted(Path("runs/base").glob("A-*"))
    Path("fixed.yaml").write_text(
        f"title: t\nrows:\n  A:\n    set: []\nset: [recipe=published, data=digits, weights={first}]"
    )
    assert changes("fixed.yaml", "seed=0") == {"A": {}}
    shutil.rmtree(first)
    assert changes("fixed.yaml", "seed=0", f"weights={second}") == {"A": {"weights": second.name}}


def test_a_departure_is_reported_whichever_command_made_the_run(inline):
    extend("mine.yaml", "slow", "optimizer.lr=0.01")
    inline("reproduce", "mine.yaml", "budget=paper")
    assert "finished earlier" in inline("reproduce", "base.yaml", "budget=paper", "optimizer.lr=0.01").out
    assert report()["departures"][0] == "The command changed the recipe: optimizer.lr=0.01."
    assert report()["claims"][0]["evidence"] == ["Needs the paper's recipe, and this changes optimizer.lr."]
    inline("reproduce", "mine.yaml", "budget=paper")
    assert "changed the recipe" not in str(report())


def test_a_small_micro_batch_withholds_the_papers_claims(inline):
    inline("reproduce", "base.yaml", "budget=paper", "machine.micro_batch=2")
    assert report()["claims"][0]["evidence"] == ["Needs batch norm over the recipe's 32 examples, and this has 2."]


def test_additions_stay_add_up_and_wait_for_their_own_conditions(inline):
    extend("one.yaml", "slow", "optimizer.lr=0.01")
    extend("two.yaml", "fast", "optimizer.lr=0.2")
    for file in ("one.yaml", "two.yaml", "base.yaml"):
        inline("reproduce", file, "budget=smoke")
    assert seeds() == {"A": 1, "slow": 1, "fast": 1}
    assert [claim["text"] for claim in report()["claims"]] == ["It matches.", "slow learns.", "fast learns."]
    assert {path.stem for path in Path("runs/base").glob("*.png")} == {"added", "mine", "mine+"}

    for words in (["budget=smoke", "steps=1"], ["budget=paper"]):
        inline("reproduce", "base.yaml", *words)
        assert seeds() == {"A": 1, "slow": 0, "fast": 0}
    extend("one.yaml", "slower", "optimizer.lr=0.01")
    inline("reproduce", "one.yaml", "budget=smoke")
    assert seeds() == {"A": 1, "fast": 1, "slower": 1}

    extend("three.yaml", "fast", "optimizer.lr=0.01")
    assert "two.yaml has added another row 'fast'" in inline("reproduce", "three.yaml", "budget=smoke", code=2).err
    Path("two.yaml").unlink()
    inline("reproduce", "three.yaml", "budget=smoke")


def test_additions_that_an_early_manifest_merged_into_the_experiment_are_kept(inline):
    extend("mine.yaml", "slow", "optimizer.lr=0.01")
    inline("reproduce", "mine.yaml", "budget=smoke", "steps=1")
    runs = {run.config["origin"]["row"]: run for run in records.read_all(Path("runs/base"))}
    early = {
        "format": 1,
        "budget": "smoke",
        "command": "classics reproduce mine.yaml budget=smoke steps=1",
        "rows": {label: {"setting": run_identity.digest(run.setting), "seeds": [0]} for label, run in runs.items()},
        "experiment": experiments.load(Path("mine.yaml")).model_dump(exclude_defaults=True),
    }
    Path("runs/base/sweep.json").write_text(json.dumps(early))
    Path("runs/base/.classics-outputs").unlink()
    inline("reproduce", "base.yaml", "budget=smoke", "steps=1")
    assert seeds() == {"A": 1, "slow": 1} and len(report()["claims"]) == 2


@pytest.mark.parametrize("name", ["report.md", "sweep.json", "added.png"])
def test_a_file_of_the_users_is_refused_before_any_training(inline, name):
    extend("mine.yaml", "slow", "optimizer.lr=0.01")
    Path("runs/base").mkdir(parents=True)
    Path("runs/base", name).write_text("mine")
    assert name in inline("reproduce", "mine.yaml", "budget=smoke", code=2).err
    assert [path.read_text() for path in Path("runs/base").iterdir()] == ["mine"]


def test_epochs_replace_the_experiments_steps_but_leave_untrained_rows_so(cli):
    configs = printed(cli, "more.yaml", "budget=smoke", "epochs=3")
    assert {label: each["epochs"] for label, each in configs.items()} == {
        "A": 3,
        "B": 3,
        "untrained": None,
        "again": None,
    }


def test_an_override_takes_effect_or_is_refused(cli):
    def refusal(*words):
        return cli("reproduce", *words, "budget=smoke", "--cfg", "job", code=2).err

    assert "optimizer.lr=0.2 would not reach the row 'B'" in refusal("more.yaml", "optimizer.lr=0.2")
    assert printed(cli, "more.yaml", "budget=smoke", "optimizer.lr=5e-2")["A"]["optimizer"]["lr"] == 0.05
    Path("untrained.yaml").write_text(BASE.replace("shortcut=A", "shortcut=A, steps=0"))
    assert "epochs=2 reaches no row" in refusal("untrained.yaml", "epochs=2")
    Path("again.yaml").write_text(Path("more.yaml").read_text() + "budgets: {smoke: {rows: [again]}}")
    assert printed(cli, "again.yaml", "budget=smoke", "optimizer.lr=0.2")["A"]["optimizer"]["lr"] == 0.2
    assert "model.shortcut=B reaches no row" in refusal("again.yaml", "model.shortcut=B")


def test_rows_are_picked_by_name_with_those_whose_weights_they_take(cli):
    assert printed(cli, "more.yaml", "budget=smoke", "rows=[B, again]").keys() == {"A", "B", "again"}
    assert printed(cli, "resnet-cifar", "budget=smoke", "rows=plain-32").keys() == {"plain-32"}
    assert "Did you mean 'untrained'?" in cli("reproduce", "more.yaml", "rows=[untraned]", code=2).err
    assert "takes a list" in cli("reproduce", "more.yaml", "rows=[]", code=2).err


def test_one_file_repeats_its_comparison_on_other_data(inline):
    extend("mine.yaml", "slow", "optimizer.lr=0.01")
    with Path("mine.yaml").open("a") as file:
        file.write("also_on: {few: [data=digits, data.train_size=100]}")
    inline("reproduce", "mine.yaml", "budget=smoke")
    rows = {row["label"]: row for row in report()["rows"]}
    assert seeds() == {"A": 1, "slow": 1, "A on few": 1, "slow on few": 1}
    losses = {label: row["metrics"]["test/loss"] for label, row in rows.items()}
    assert losses["slow on few"]["difference"] == losses["slow on few"]["mean"] - losses["A on few"]["mean"]
    assert losses["A on few"]["mean"] != losses["A"]["mean"]
    assert report()["claims"][-1]["text"] == "On few: slow learns."

    Path("mine.yaml").write_text(
        "extends: resnet-cifar\nalso_on: [mnist]\nrows: {x: {set: [model.depth=8], baseline: ResNet-20}}\n"
        "claims: [{text: t, metric: test/error, holds: [x - 1 < 0.5 * plain-20]}]"
    )
    assert experiments.load(Path("mine.yaml")).claims[-1].holds == ["x on mnist - 1 < 0.5 * plain-20 on mnist"]
    configs = printed(inline, "mine.yaml", "budget=demo")
    on_mnist = {label for label, config in configs.items() if config["data"]["_target_"].endswith("MNIST")}
    assert on_mnist == {"x on mnist", "ResNet-20 on mnist", "plain-20 on mnist"}


def test_printing_the_configs_opens_nothing_that_the_file_names(cli):
    Path("trap.py").write_text("open('imported', 'w')")
    words = ["recipe=resnet_cifar", "model=custom", "model._target_=trap.Net", "data.mirrors=[]", "measure=[trap.f]"]
    rows = {
        "a": {"set": words},
        "b": {"set": ["recipe=published", "weights=nowhere"]},
        "c": {"set": [], "weights": "a"},
    }
    Path("theirs.yaml").write_text(yaml.safe_dump({"title": "t", "rows": rows}))
    assert printed(cli, "theirs.yaml", "budget=paper")["c"]["model"]["_target_"] == "trap.Net"
    assert not {"imported", "data", "runs"} & {path.name for path in Path().iterdir()}
