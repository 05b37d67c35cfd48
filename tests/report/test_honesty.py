"""A report never says more than its records."""

import shutil
from pathlib import Path

import pytest
from support import ROOT

from classics import run_identity
from classics.report import conditions, render, table
from classics.report.wording import Names, shortened

MATCH = {"matches": ["a"], "tolerance": 1}
PAPER = {"paper": {"test/error": 5}}


def cells(folder):
    report = folder.read()
    return table.as_cells(table.rows(report), report.experiment.columns, report.names)


def test_a_verdict_stands_beside_the_metric_that_was_judged(folder):
    folder.add("a", [45.1], result={"metrics": {"train/error": 18.5}})
    paper = {"paper": {"test/error": 40.7, "train/error": 18.2}}
    folder.experiment(MATCH, MATCH | {"metric": "train/error"}, a=paper)
    assert [cell for _, (cell,) in cells(folder)][2:8] == [
        *("45.10 (one seed)", "40.7", "contradicted"),
        *("18.50 (one seed)", "18.2", "reproduced"),
    ]
    assert table.rows(folder.read())[0]["verdict"] == "contradicted"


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
    assert folder.read().claims[0].verdict == verdict
    assert (f"Batch norm saw {seen} " in str(conditions.departures(folder.read()))) == listed


@pytest.mark.parametrize(
    "same", [{"config": {"fingerprint": {"weights": "w"}}}, {"result": {"metrics": {"test/loss": 1}}}]
)
def test_one_net_under_three_seeds_is_one_sample(folder, same):
    folder.add("a", [3, 3, 3], **same), folder.add("b", [4, 4.1, 4.2])
    folder.experiment({"holds": ["a < b"]}, b={"baseline": "a"})
    (claim,) = folder.read().claims
    assert claim.verdict == "inconclusive" and claim.evidence[0].endswith("The 3 seeds of a are one net.")
    assert dict(cells(folder))["Test error (%)"][0] == "3.00 (one net)"
    assert "ci_low" not in table.rows(folder.read())[1]["metrics"]["test/error"]


@pytest.mark.parametrize("holds", ["a < b", "a > b", "a + 1 < b"])
def test_seeds_without_spread_give_no_p_value_and_no_interval(folder, holds):
    folder.add("a", [3, 3, 3]), folder.add("b", [4, 4, 4])
    folder.experiment({"holds": [holds]}, b={"baseline": "a"})
    assert folder.read().claims[0].evidence[0].endswith("with the same values in all seeds.")
    assert dict(cells(folder))["Against baseline (95% CI)"][1] == "+1.00 (no spread over seeds) from a"


def test_a_metric_that_some_seeds_lack_says_so_and_decides_nothing(folder):
    folder.add("a", [1, 2, 3, 99])
    folder.edit("a", 3, metrics={})
    folder.experiment({"holds": ["a < 50"]})
    assert dict(cells(folder))["Test error (%)"] == ["2.00 ± 1.00 (3 of 4 seeds)"]
    assert folder.read().claims[0].verdict == "inconclusive"


def test_a_row_says_that_it_mixes_precisions_or_saw_its_test_images(folder):
    folder.add("a", [5, 5.1], result={"steps": 3, "hardware": {"precision": "bf16"}})
    folder.edit("a", 1, hardware={"precision": "bf16+fp16"}, trained_on_test=20)
    folder.experiment(MATCH, a=PAPER)
    assert dict(cells(folder))["Status"] == ["trained on 20 of its test images; trained in bf16 and fp16"]
    assert folder.read().claims[0].verdict == "not run"


def test_ad_hoc_rows_name_every_difference_and_no_plot_credits_one_of_several(folder):
    folder.add("a", [1], depth=8, config={"steps": 3, "fingerprint": {"data": "photos"}})
    folder.add("b", [9], depth=14, config={"steps": 2, "fingerprint": {"data": "others"}})
    report = folder.read()
    assert list(report.groups) == ["depth=8 steps=3 data=photos", "depth=14 steps=2 data=others"]
    assert list(report.experiment.figures) == ["curves"]


def test_a_data_class_explains_its_fingerprint_and_a_number_has_one_spelling(folder):
    for label, name, rate, seed in (("a", "Digits", 1, 0), ("b", "Digits", 1.0, 1), ("c", "MNIST", 1, 0)):
        config = {"data": {"_target_": name}, "fingerprint": {"data": name}}
        folder.add(label, [None] * seed + [5], config=config, rate=rate)
    assert {label: len(group.results) for label, group in folder.read().groups.items()} == {
        "data=Digits": 2,
        "data=MNIST": 1,
    }
    folder.rows["b"]["setting"] = run_identity.digest(run_identity.canonical(folder.read().runs[0].setting))
    folder.experiment()
    assert [len(group.results) for group in folder.read().groups.values()] == [2, 2, 1]


def test_long_labels_get_letters_and_a_table_of_differences(folder):
    for number in range(9):
        folder.add(str(number), [number], name="long " * 12 + str(number // 8), width=number)
    report = folder.read()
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
    names = Names.of(folder.read().runs, {"m/b": "Written"})
    assert list(map(names, ["m/a", "m/b", "few_shot/top_k", "val/error", "train/error<60", "test/bound@1e5"])) == [
        *("Recorded", "Written", "Few shot: top k", "Validation error (%)"),
        *("Steps to 60% training error", "Test bound after 1e5 samples"),
    ]
    assert [names(key) for key in ("Rate (bits/dim)", "optimizer.lr")] == ["Rate (bits/dim)", "optimizer.lr"]


TRAINED = {"result": {"steps": 3, "train_examples": 50}, "config": {"data": {"_target_": "Mine"}}}


@pytest.mark.parametrize(
    ("conditions_of_run", "setting", "ending"),
    [
        ({}, {}, ", which is the paper's full budget."),
        ({"official": False}, {}, "."),
        ({"changes": {"steps": 3}}, {}, ". The command changed the recipe: see the departures."),
        ({}, {"manifest": {"shipped": False}}, "."),
        ({}, {"file": {"ours": True}}, "."),
        ({}, {"file": {"scaled_down": True}}, ", at the paper budget. That is less than the paper did"),
        ({"budget": "demo"}, {}, ", at the demo budget. That is less than the paper did"),
    ],
)
def test_only_a_papers_own_unchanged_rows_have_its_full_budget(folder, conditions_of_run, setting, ending):
    folder.add("a", [5], **TRAINED, **conditions_of_run)
    folder.experiment(**setting)
    scope = conditions.scope(folder.read()).removesuffix(", so its numbers do not carry over.")
    assert scope == f"Trained for 3 steps on Mine (50 training images){ending}"


def test_a_page_prints_no_boilerplate_that_is_false_of_its_runs(folder):
    declared = {"departures": {"warm_up": "It warms up.", "experiment": "It is small."}, "steps": 0}
    folder.add("a", [5], config=declared, result={"hardware": {"batch_norm_batch": 100}})
    folder.experiment({"holds": ["a > 1"], "metric": "params", "counted": True})
    page = render.html(folder.read()).partition("<body>")[2]
    assert "It is small." in page and "Counts are exact" in page
    for word in ("warms up", "batch norm", "seed", "Welch", "Bands", "≈", "Training error"):
        assert word not in page
    folder.add("b", [5], result={"steps": 3, "batch_norm": False, "hardware": {"batch_norm_batch": 100}})
    folder.experiment()
    assert "batch norm" not in render.html(folder.read())


def test_a_project_with_a_config_of_its_own_is_not_taken_for_a_run(cli):
    Path("conf").mkdir()
    Path("conf/config.yaml").write_text("model: {depth: 3}\nseed: 1")
    for folder in (".", "conf"):
        assert "holds no run folders" in cli("report", folder, code=2).err


@pytest.mark.parametrize("has_ledger", [True, False])
def test_an_edited_report_file_is_refused_and_no_other_is_touched(folder, cli, has_ledger):
    folder.add("a", [1])
    cli("report", folder.path)
    if not has_ledger:
        (folder.path / ".classics-outputs").unlink()
    for name in ("report.md", "report.html", "table.csv", "table.tex", "curves.png", "curves.pdf"):
        whole = (folder.path / name).read_bytes()
        (folder.path / name).write_bytes(whole + b"Ask Ada about this.\n")
        before = {path: path.stat().st_mtime_ns for path in folder.path.iterdir()}
        assert name in cli("report", folder.path, code=2).err
        assert before == {path: path.stat().st_mtime_ns for path in folder.path.iterdir()}
        (folder.path / name).write_bytes(whole)


def test_a_report_without_a_ledger_is_known_by_its_content_and_its_old_figures_go(folder, cli):
    folder.add("a", [1])
    folder.experiment()
    cli("report", folder.path)
    (folder.path / ".classics-outputs").unlink()
    folder.experiment(file={"figures": {}})
    cli("report", folder.path)
    assert not [*folder.path.glob("*.png"), *folder.path.glob("*.pdf")]


def test_a_report_of_the_first_release_is_known_by_its_content(cli):
    old = shutil.copytree(ROOT / "tests/report/early_report", "old")
    page = Path(old, "report.md")
    whole = page.read_text("utf-8")
    page.write_text(f"{whole}Ask Ada about this.\n", "utf-8")
    assert "report.md" in cli("report", old, code=2).err
    page.write_text(whole, "utf-8")
    cli("report", old)
    assert "basis" in page.read_text("utf-8")
