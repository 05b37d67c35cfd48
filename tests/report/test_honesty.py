"""A report never says more than its records."""

import json
import shutil
from pathlib import Path

import pytest
from support import ROOT

from classics import experiment as experiments
from classics import records
from classics.report import assemble, conditions, render, scoreboard, table
from classics.report.wording import Names, shortened

MATCH = {"matches": ["a"], "tolerance": 1}
PAPER = {"paper": {"test/error": 5}}


def read(folder):
    return assemble.from_folder(folder.path)


def cells(folder):
    report = read(folder)
    return table.as_cells(table.rows(report), report.experiment.columns, report.names)


def test_a_verdict_stands_beside_the_metric_that_was_judged(folder):
    folder.add("a", [45.1], result={"metrics": {"train/error": 18.5}})
    paper = {"paper": {"test/error": 40.7, "train/error": 18.2}}
    folder.experiment(MATCH, MATCH | {"metric": "train/error"}, a=paper)
    assert [cell for _, (cell,) in cells(folder)][2:8] == [
        *("45.10 (one seed)", "40.7", "contradicted"),
        *("18.50 (one seed)", "18.2", "reproduced"),
    ]
    assert table.rows(read(folder))[0]["verdict"] == "contradicted"


@pytest.mark.parametrize(
    ("seen", "wanted", "has_batch_norm", "verdict", "listed"),
    [
        (128, 128, True, "reproduced", False),
        (32, 128, True, "reproduced", True),
        (16, 128, True, "not run", True),
        (16, 8, True, "reproduced", True),
        (2, 128, False, "reproduced", False),
    ],
)
def test_batch_norm_over_another_batch_is_listed_and_a_small_one_withholds_claims(
    folder, seen, wanted, has_batch_norm, verdict, listed
):
    folder.add("a", [5], result={"steps": 3, "batch_norm": has_batch_norm, "hardware": {"batch_norm_batch": seen}})
    folder.rows["a"]["batch_norm_batch"] = wanted
    folder.experiment(MATCH, a=PAPER)
    assert read(folder).claims[0].verdict == verdict
    assert (f"Batch norm saw {seen} " in str(conditions.departures(read(folder)))) == listed


@pytest.mark.parametrize(
    "same", [{"config": {"fingerprint": {"weights": "w"}}}, {"result": {"metrics": {"test/loss": 1}}}]
)
def test_one_net_under_three_seeds_is_one_sample(folder, same):
    folder.add("a", [3, 3, 3], **same), folder.add("b", [4, 4.1, 4.2])
    folder.experiment({"holds": ["a < b"]}, b={"baseline": "a"})
    (claim,) = read(folder).claims
    assert claim.verdict == "inconclusive" and claim.evidence[1].endswith("The 3 seeds of a are one net.")
    assert dict(cells(folder))["Test error (%)"][0] == "3.00 (one net)"
    assert "ci_low" not in table.rows(read(folder))[1]["metrics"]["test/error"]


@pytest.mark.parametrize("holds", ["a < b", "a > b", "a + 1 < b"])
def test_seeds_without_spread_give_no_p_value_and_no_interval(folder, holds):
    folder.add("a", [3, 3, 3]), folder.add("b", [4, 4, 4])
    folder.experiment({"holds": [holds]}, b={"baseline": "a"})
    assert read(folder).claims[0].evidence[1].endswith("with the same values in all seeds.")
    assert dict(cells(folder))["Against baseline (95% CI)"][1] == "+1.00 (no spread over seeds) from a"


def test_a_metric_that_some_seeds_lack_says_so_and_decides_nothing(folder):
    folder.add("a", [1, 2, 3, 99])
    folder.edit("a", 3, metrics={})
    folder.experiment({"holds": ["a < 50"]})
    assert dict(cells(folder))["Test error (%)"] == ["2.00 ± 1.00 (3 of 4 seeds)"]
    assert read(folder).claims[0].verdict == "inconclusive"


def test_a_row_says_that_it_mixes_precisions_or_saw_its_test_images(folder):
    folder.add("a", [5, 5.1], result={"steps": 3, "hardware": {"precision": "bf16"}})
    folder.edit("a", 1, hardware={"precision": "bf16+fp16"}, trained_on_test=20)
    folder.experiment(MATCH, a=PAPER)
    assert dict(cells(folder))["Status"] == ["trained on 20 of its test images; trained in bf16 and fp16"]
    assert read(folder).claims[0].verdict == "not run"


def test_ad_hoc_rows_name_every_difference_and_no_plot_credits_one_of_several(folder):
    folder.add("a", [1], depth=8, config={"steps": 3, "fingerprint": {"data": "photos"}})
    folder.add("b", [9], depth=14, config={"steps": 2, "fingerprint": {"data": "others"}})
    report = read(folder)
    assert list(report.groups) == ["depth=8 steps=3 data=photos", "depth=14 steps=2 data=others"]
    assert list(report.experiment.figures) == ["curves"]


def test_a_data_class_explains_its_fingerprint_and_a_number_has_one_spelling(folder):
    for label, name, rate, seed in (("a", "Digits", 1, 0), ("b", "Digits", 1.0, 1), ("c", "MNIST", 1, 0)):
        config = {"data": {"_target_": name}, "fingerprint": {"data": name}}
        folder.add(label, [None] * seed + [5], config=config, rate=rate)
    assert {label: len(group.results) for label, group in read(folder).groups.items()} == {
        "data=Digits": 2,
        "data=MNIST": 1,
    }
    folder.rows["b"]["setting"] = records.digest(records.canonical(read(folder).runs[0].setting))
    folder.experiment()
    assert [len(group.results) for group in read(folder).groups.values()] == [2, 2, 1]


def test_long_labels_get_letters_and_a_table_of_differences(folder):
    for number in range(9):
        folder.add(str(number), [number], name="long " * 12 + str(number // 8), width=number)
    report = read(folder)
    assert len(set(shortened(list(report.groups)))) == 9
    render.write(report, folder.path)
    assert f"| I | {'long ' * 12}1 | 8 |" in (folder.path / "report.md").read_text()
    assert len(set(shortened(["x" * 60 + "a", "x" * 60 + "b"]))) == 2


def test_a_foreign_modules_metrics_make_the_columns(folder, cli):
    folder.add("a", [0])
    folder.edit("a", 0, metrics={"loss": 1, "test_acc@5": 0.9, "test<x": 2})
    cli("report", folder.path)
    assert dict(cells(folder))["Test acc@5"] == ["0.900 (one seed)"]


def test_a_label_comes_from_the_experiment_or_the_record_or_the_key(folder):
    folder.add("a", [0], result={"labels": {"m/a": "Recorded", "m/b": "Recorded"}})
    names = Names.of(read(folder).runs, {"m/b": "Written"})
    assert list(map(names, ["m/a", "m/b", "few_shot/top_k", "val/error", "train/error<60", "test/bound@1e5"])) == [
        *("Recorded", "Written", "Few shot: top k", "Validation error (%)"),
        *("Steps to 60% training error", "Test bound after 1e5 samples"),
    ]
    assert [names(key) for key in ("Rate (bits/dim)", "optimizer.lr")] == ["Rate (bits/dim)", "optimizer.lr"]


def published(name, copy, edit=lambda manifest: None):
    folder = shutil.copytree(ROOT / "results" / name, Path("all", copy))
    manifest = json.loads((folder / "sweep.json").read_text())
    edit(manifest)
    (folder / "sweep.json").write_text(json.dumps(manifest))
    return folder


def with_other_recipe(manifest):
    for row in manifest["rows"].values():
        row["recipe"] = {"steps": 1}


@pytest.mark.parametrize("edit", [with_other_recipe, lambda manifest: manifest.update(shipped=False)])
def test_only_a_shipped_experiments_unchanged_rows_have_the_full_budget_or_reach_the_scoreboard(edit):
    assert conditions.scope(assemble.from_folder(ROOT / "results/resnet-cifar-paper")).endswith("paper's full budget.")
    scope = conditions.scope(assemble.from_folder(published("resnet-cifar-paper", "paper", edit)))
    assert scope.startswith("Trained for 64,000 steps on CIFAR10 (50,000 training images).") and "full" not in scope
    published("resnet-cifar", "short", edit)
    assert "**" not in scoreboard.write(Path("all")).read_text()


def test_an_inconclusive_verdict_does_not_displace_one_of_a_smaller_budget(folder):
    claim = experiments.load(experiments.find("resnet-cifar")).claims[0]
    published("resnet-cifar", "short")
    folder.path = Path("all/paper")
    for label in claim.rows:
        folder.add(label, [1], result={"metrics": {"train/error": 1}})
    folder.experiment(claim.model_dump(), name="resnet-cifar")
    assert read(folder).claims[0].verdict == "inconclusive" and read(folder).groups["plain-20"].shipped
    assert f"| **reproduced** | short | {claim.text}" in scoreboard.write(Path("all")).read_text()


def test_a_project_with_a_config_of_its_own_is_not_taken_for_a_run(cli):
    Path("conf").mkdir()
    Path("conf/config.yaml").write_text("model: {depth: 3}\nseed: 1")
    for folder in (".", "conf"):
        assert "holds no run folders" in cli("report", folder, code=2).err


@pytest.mark.parametrize("has_ledger", [True, False])
@pytest.mark.parametrize("name", ["report.md", "report.html", "table.csv", "training.png"])
def test_an_edited_report_file_is_refused_and_no_other_is_touched(cli, has_ledger, name):
    folder = published("vanishing-gradients", "copy")
    if not has_ledger:
        (folder / ".classics-outputs").unlink()
    edited = (folder / name).read_bytes() + b"Ask Ada about this.\n"
    (folder / name).write_bytes((folder / "gradients.png").read_bytes()[:-999] if name.endswith("png") else edited)
    before = {path: path.stat().st_mtime_ns for path in folder.iterdir()}
    assert name in cli("report", folder, code=2).err
    assert before == {path: path.stat().st_mtime_ns for path in folder.iterdir()}


def test_a_report_without_a_ledger_is_known_by_its_content(cli):
    folder = published(
        "vanishing-gradients", "copy", lambda manifest: manifest["experiment"]["figures"].pop("training")
    )
    (folder / ".classics-outputs").unlink()
    cli("report", folder)
    assert [path.name for path in folder.glob("*.png")] == ["gradients.png"]
