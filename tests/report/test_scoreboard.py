from pathlib import Path

import pytest
import yaml

from classics.report import scoreboard

CLAIM = {"text": "It is poor.", "metric": "test/error", "holds": ["a > 5"]}
OURS = CLAIM | {"text": "It is very poor.", "holds": ["a > 6"], "ours": True}
ERRORS = {"reproduced": [9, 10, 11], "contradicted": [1, 2, 3], "inconclusive": [1, 5, 9]}


@pytest.fixture
def page(folder_at, monkeypatch):
    """Write the scoreboard of one shipped experiment, from a folder for each budget and verdict."""
    file = {"title": "X", "paper": "ResNet", "rows": {"a": {"set": []}}, "claims": [CLAIM, OURS]}
    Path("x.yaml").write_text(yaml.safe_dump(file))
    monkeypatch.setattr("classics.experiment.available", lambda: {"x": Path("x.yaml")})

    def write(manifest=None, changes=None, **verdicts):
        for budget, verdict in verdicts.items():
            folder = folder_at(f"all/{budget}")
            folder.add("a", ERRORS[verdict], budget, changes=changes)
            folder.experiment(CLAIM, OURS, manifest=manifest)
        return scoreboard.write(Path("all")).read_text("utf-8")

    return write


@pytest.mark.parametrize(
    ("verdicts", "shown"),
    [
        ({"paper": "contradicted", "short": "reproduced"}, "**contradicted** (paper); **reproduced** (scaled down)"),
        ({"paper": "inconclusive", "short": "reproduced"}, "**reproduced** (scaled down); **inconclusive** (paper)"),
        ({"short": "inconclusive", "demo": "reproduced"}, "**reproduced** (scaled down)"),
        ({"short": "contradicted", "demo": "reproduced"}, "**contradicted** (scaled down)"),
    ],
)
def test_no_weaker_or_inconclusive_verdict_hides_a_stronger_one(page, verdicts, shown):
    assert f"| It is poor. | {shown} |" in page(**verdicts)


def test_it_opens_with_papers_against_bases_and_counts_extensions_apart(page):
    text = page(paper="reproduced", short="contradicted")
    assert text.splitlines()[5] == "| ResNet | 1 reproduced | 1 contradicted |  |  | 0 of 1 |"
    assert "Of those 1: 1 reproduced, 0 not run." in text


@pytest.mark.parametrize("conditions", [{"changes": {"steps": 1}}, {"manifest": {"shipped": False}}])
def test_changed_rows_and_a_users_copy_give_no_verdict(page, conditions):
    text = page(paper="reproduced", **conditions)
    assert "**" not in text and "classics reproduce x budget=demo" in text
