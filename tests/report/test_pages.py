"""What a page opens with, what it folds away, and the files for a paper."""

import csv
import json
import shlex
from pathlib import Path

import pytest
from PIL import Image

from classics.experiment.figure import Figure, Panel
from classics.report import combine, figures, latex, render, table
from classics.report.wording import Names

YES = {"holds": ["a < b"], "text": "a wins.", "answer": "Yes: {a}% against {b}%."}
NO = {"holds": ["a > b"], "text": "b wins.", "answer": "Never shown."}
OPEN = {"holds": ["a > 10"], "text": "a is poor.", "answer": "Never shown."}
WAITING = {"holds": ["c > a"], "text": "c loses.", "answer": "Never shown."}


@pytest.mark.parametrize(
    ("claims", "answer"),
    [
        ([WAITING, YES], "Yes: 10.00% against 20.00%."),
        ([YES, NO], "Yes: 10.00% against 20.00%. These runs contradict the claim: “b wins.”"),
        (
            [OPEN, YES | {"answer": ""}],
            "These runs bear out the claim: “a wins.” These runs do not settle the claim: “a is poor.”",
        ),
        ([WAITING], "These runs cannot answer that yet. Needs a finished run of c."),
    ],
)
def test_the_answer_says_only_what_the_verdicts_bear_out(folder, claims, answer):
    folder.add("a", [9, 10, 11]), folder.add("b", [19, 20, 21])
    folder.experiment(*claims, c={})
    assert folder.read().answer == answer


def test_what_was_not_run_is_folded_away_with_its_command(folder):
    folder.add("a", [9, 10, 11], "short")
    claims = [
        {"text": "Lacks a row", "holds": ["c, wide > a"]},
        {"text": "Lacks steps", "holds": ["a > 1"], "least_budget": "paper"},
    ]
    manifest = {"budget": "short", "overrides": ["data=mnist"]}
    folder.experiment(
        *claims, {"text": "Half run", "holds": ["a > 1", "c, wide > 1"]}, manifest=manifest, **{"c, wide": {}}
    )
    assert [shlex.split(judged.command)[2:] for judged in folder.read().claims[:2]] == [
        ["x", "budget=short", "data=mnist", 'rows=["c, wide"]'],
        ["x", "budget=paper"],
    ]
    shown, _, folded = render.html(folder.read()).partition("<details>")
    assert "Half run" in shown and "partly run" in shown and "Lacks" not in shown
    assert "Not run: 2 claims and one row" in folded and "<td>c, wide" not in folded


def add_tuned(folder, label, val, test, **config):
    folder.add(label, test, result={"metrics": {"val/error": val}}, config=config, lr=label)


def test_the_best_row_is_marked_by_validation_on_each_data_set_and_never_by_test(folder, cli):
    add_tuned(folder, "a", 9, [1]), add_tuned(folder, "b", 5, [50]), add_tuned(folder, "c", 1, [9, "diverged"])
    for label, val in (("d", 30), ("e", 20)):
        add_tuned(folder, label, val, [val], data={"_target_": "Other"})
    assert "Best by validation: lr=b, with validation error 5.00% and test error 50.00%." in cli(
        "report", folder.path
    ).out.replace("\n", " ")
    with (folder.path / "table.csv").open() as file:
        assert [row["label"] for row in csv.DictReader(file) if row["best"] == "True"] == ["data=Other lr=e", "lr=b"]


def test_without_validation_no_row_is_the_best(folder):
    folder.add("a", [1]), folder.add("b", [2])
    assert "none is marked" in folder.read().answer and not any("best" in row for row in table.rows(folder.read()))


def test_a_higher_bound_is_better(folder):
    for label, bound in (("a", -120), ("b", -100)):
        folder.add(label, [0], result={"metrics": {"val/bound": bound}})
    assert [row["best"] for row in table.rows(folder.read())] == [False, True]


def test_folders_of_one_experiment_are_pooled_and_others_stand_side_by_side(folder_at, cli):
    here, there, other = (folder_at(f"{name}/x") for name in ("here", "there", "other"))
    here.add("a", [9, 10]), there.add("a", [None, None, 11]), other.add("a", [1, 2, 3], "short")
    for each in (here, there, other):
        each.experiment({"holds": ["a > 5"]})
    assert combine.from_folders([here.path, there.path]).claims[0].verdict == "reproduced"
    cli("report", here.path, other.path, "out=both")
    report = json.loads(Path("both/report.json").read_text())
    assert [(row["label"], row["seeds"]) for row in report["rows"]] == [("a (here)", 2), ("a (other)", 3)]
    assert [(claim["verdict"], claim["basis"]) for claim in report["claims"]] == [
        ("inconclusive", "paper"),
        ("contradicted", "scaled down"),
    ]
    assert len(list(Path("both").glob("*.pdf"))) == 2 and not (here.path / "report.md").exists()


def test_folders_of_plain_runs_are_pooled(folder_at, cli):
    one, two = folder_at("one"), folder_at("two")
    one.add("a", [1], depth=8), two.add("a", [None, 3], depth=8), two.add("b", [5], depth=14)
    cli("report", "one", "two")
    assert [
        row["metrics"]["test/error"]["mean"] for row in json.loads(Path("report/report.json").read_text())["rows"]
    ] == [2, 5]
    assert "no folder three" in cli("report", "one", "three", code=2).err
    assert "'out'" in cli("report", "one", "outt=x", code=2).err


def test_every_kind_of_panel_is_drawn_and_a_runs_own_picture_is_shown_but_never_touched(full_folder, cli):
    cli("report", full_folder.path)
    assert (full_folder.path / "all.pdf").read_bytes().startswith(b"%PDF")
    assert Image.open(full_folder.path / "all.png").width == 1352
    assert (full_folder.path / "report.html").read_text("utf-8").count('src="data:') == 9 + 2
    assert f"(./{full_folder.run('b', 0).name}/unshown.png)" in (full_folder.path / "report.md").read_text("utf-8")
    for _ in range(2):
        cli("report", full_folder.run("a", 0), "compact=true")
    assert (full_folder.run("a", 0) / "unshown.png").exists()


@pytest.mark.parametrize(
    "panel",
    [
        {"kind": "bars", "log": True},
        {"kind": "curves", "log": True, "log_x": True},
        {"kind": "curves", "y_min": 5000},
    ],
)
def test_ticks_are_plain_numbers_and_a_limit_hides_no_result(folder, monkeypatch, panel):
    folder.add("a", [10, 11]), folder.add("b", [9000, 9001])
    canvases, save = [], figures.Canvas.savefig
    monkeypatch.setattr(figures.Canvas, "savefig", lambda self, *a, **k: (canvases.append(self), save(self, *a, **k)))
    figure = Figure(caption="c", panels=[Panel(metrics=["test/error"], rows=["a", "b"], **panel)])
    folder.experiment()
    figures.draw(figure, folder.read().groups, Names({}))
    (ax,) = canvases[0].axes
    assert not [
        label for label in (*ax.get_xticklabels(which="both"), *ax.get_yticklabels()) if "$" in label.get_text()
    ]
    assert panel["kind"] == "bars" or ax.get_ylim()[0] < 12


def test_a_compact_report_holds_each_figure_once(folder, cli):
    folder.add("a", [1])
    cli("report", folder.path), cli("report", folder.path, "compact=true")
    assert 'src="curves.png"' in (folder.path / "report.html").read_text("utf-8") and not list(
        folder.path.glob("*.pdf")
    )


@pytest.mark.parametrize(
    ("text", "escaped"),
    [
        (r"\input{x} 5% & #_$", r"\textbackslash{}input\{x\} 5\% \& \#\_\$"),
        ("[a] <b> ~^", r"{[}a{]} $<$b$>$ \textasciitilde{}\textasciicircum{}"),
        ("-1.5 ± 2 plain-20 --x", r"$-$1.5 $\pm$ 2 plain-20 -{}-x"),
        ("é μ 中\n%", r"\'{e} $\mu$ \texttt{U+4E2D} \%"),
    ],
)
def test_users_text_stays_text_in_latex(text, escaped):
    assert latex.escaped(text) == escaped


def test_the_latex_table_has_the_pages_cells(folder, cli):
    folder.add("my_net", [1, 2, 3])
    folder.experiment()
    cli("report", folder.path, "compact=true")
    lines = (folder.path / "table.tex").read_text().splitlines()
    assert lines[2:7:2] == [
        r"\begin{tabular}{lrrr}",
        r"Net & Parameters & Test error (\%) & Seeds \\",
        r"my\_net & 9 & 2.00 $\pm$ 1.00 & 3 \\",
    ]
