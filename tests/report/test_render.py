import csv
import json
import shutil
import subprocess
import sys
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt
from support import ROOT

from classics import experiment as experiments
from classics.report import dashboard, manifest

HOSTILE = '=1+1 <script>alert(1)</script> | [a](b) *c* $\\x$ `d` "é"'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts, self.links = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.texts.append(text.strip())


def rows(folder):
    return json.loads((folder.path / "report.json").read_text())["rows"]


def test_users_text_stays_text_in_every_format(folder, cli):
    folder.add(HOSTILE, [1, 2, 3])
    folder.add("c", [1, 2, 3])
    waiting, judged = {"text": HOSTILE, "holds": ["b > 0"]}, {"text": HOSTILE, "holds": ["c > 0"], "answer": HOSTILE}
    folder.experiment(waiting, judged, file={"revised": HOSTILE}, b={}, c={"note": HOSTILE})
    assert HOSTILE in cli("report", folder.path).out
    markdown = MarkdownIt("commonmark").enable("table").render((folder.path / "report.md").read_text())
    for page in (Page((folder.path / "report.html").read_text()), Page(markdown)):
        assert HOSTILE in page.texts
        assert not page.tags & {"script", "a", "em"}
    with (folder.path / "table.csv").open() as file:
        assert next(csv.DictReader(file))["label"] == f"'{HOSTILE}"
    assert rows(folder)[0]["label"] == HOSTILE


def test_the_page_is_self_contained_and_opens_with_its_answer_and_main_figure(folder, cli):
    folder.add("a", [1, 2, 3])
    folder.experiment({"holds": ["a > 0"], "answer": "Yes, it is {a}%."}, a={"paper": {"test/error": "~9.7"}})
    cli("report", folder.path)
    html = (folder.path / "report.html").read_text()
    assert [link[:15] for link in Page(html).links] == ["data:image/png;"]
    places = list(
        map(html.index, ["Yes, it is 2.00%.", "<img", "A claim", "2.00 ± 1.00", "≈9.7", "classics reproduce x"])
    )
    assert places == sorted(places)


def test_an_ad_hoc_sweep_is_grouped_by_what_was_swept(folder, cli):
    for depth in (110, 20):
        for shortcut in ("A", "none"):
            folder.add(f"{depth}{shortcut}", [depth, depth + 2], depth=depth, shortcut=shortcut, width=1)
    shutil.copytree(next(folder.path.iterdir()), folder.path / "a copy")
    cli("report", folder.path)
    assert [(row["label"], row["seeds"], row["metrics"]["test/error"]["mean"]) for row in rows(folder)] == [
        ("depth=20 shortcut=A", 2, 21),
        ("depth=20 shortcut=none", 2, 21),
        ("depth=110 shortcut=A", 2, 111),
        ("depth=110 shortcut=none", 2, 111),
    ]
    assert len(list(folder.path.glob("*.png"))) == 2


def test_runs_of_other_settings_are_counted_but_never_mixed_in(folder, cli):
    folder.add("a", [50, 60], budget="smoke")
    folder.add("a", [1, 2, 3])
    folder.experiment()
    cli("report", folder.path)
    assert rows(folder)[0]["metrics"]["test/error"]["values"] == [1, 2, 3]
    assert "also holds 2 run" in (folder.path / "report.md").read_text()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("result.json", "{", "not valid JSON"),
        ("result.json", '{"format": 2}', "format 2"),
        ("metrics.csv", "step;test/error\n1;2,5\n", "separated by commas"),
        ("config.yaml", "a: !!python/object/apply:os.mkdir [ran]", "not valid YAML"),
    ],
)
def test_a_damaged_record_is_named(folder, cli, name, content, cause):
    folder.add("a", [1])
    (next(folder.path.iterdir()) / name).write_text(content)
    message = cli("report", folder.path, code=2).err
    assert name in message and cause in message


def test_reporting_never_imports_torch(folder):
    folder.add("a", [1, 2])
    script = "import sys; from classics.cli.main import run; assert run(['report', 'sweep']) == 0"
    subprocess.run([sys.executable, "-c", f"{script}; assert 'torch' not in sys.modules"], check=True)


@pytest.mark.parametrize("published", sorted(ROOT.glob("results/*/sweep.json")), ids=lambda path: path.parent.name)
def test_a_published_report_follows_from_its_records(published, cli, tmp_path, monkeypatch):
    picture = next(published.parent.glob("*.png"), published).read_bytes()  # pixels differ between versions anyway
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, file, **__: file.write(picture))
    copy = shutil.copytree(published.parent, tmp_path / "copy")
    cli("report", copy, "compact=true")
    for name in ("report.md", "table.csv", "table.tex"):
        assert (copy / name).read_text("utf-8") == (published.parent / name).read_text("utf-8")
    recorded = manifest.read(published.parent).experiment
    assert recorded.claims == experiments.load(experiments.find(recorded.name)).claims


def test_the_scoreboard_follows_from_the_records_and_spares_a_readme_of_ones_own(cli, tmp_path):
    copy = shutil.copytree(ROOT / "results", tmp_path / "results")
    cli("scoreboard", copy)
    assert (copy / "README.md").read_text("utf-8") == (ROOT / "results/README.md").read_text("utf-8")
    (copy / "README.md").write_text("# My notes")
    assert "README.md was changed" in cli("scoreboard", copy, code=2).err


@pytest.mark.parametrize("name", experiments.available())
def test_the_dashboard_shows_the_experiments_metrics_grouped_by_row(name, cli):
    experiment = experiments.load(experiments.find(name))
    spec = dashboard.workspace(experiment, "team", "classics")._to_model().spec.model_dump_json(by_alias=True)
    drawn = [metric for figure in experiment.figures.values() for panel in figure.panels for metric in panel.metrics]
    published = {metric for row in experiment.rows.values() for metric in row.paper}
    shown = [*drawn, *(f"paper/{metric}" for metric in experiment.columns if metric in published)]
    for word in (*(metric for metric in shown if not {"@", "<"} & {*metric}), f'"{name}"', '"row'):
        assert word in spec
    assert cli("dashboard", name, "--dry-run").out.startswith("Results: ")
    assert "--dry-run" in cli("dashboard", name, code=2).err
