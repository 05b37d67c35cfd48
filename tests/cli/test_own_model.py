import json
import re
import shlex
from pathlib import Path

import pytest
from scipy import stats
from support import OWN, ROOT, write_nets

from classics import experiment as experiments
from classics.errors import UserError


def test_the_walk_through_in_the_docs(inline):
    page = (ROOT / "docs/own-model.md").read_text()
    for name, content in re.findall(r"```\w+\n# (\S+\.\w+)\n(.*?)```", page, re.DOTALL):
        Path(name).write_text(content)
    commands = [shlex.split(line)[1:] for line in re.findall(r"^classics .*", page, re.MULTILINE)]
    assert {words[0] for words in commands} == {"train", "reproduce"}
    quick = ["budget=smoke", "steps=2", "data.test_size=50"]
    for words in commands:
        inline(*words, *quick, *["seed=0,1,2", "model.depth=20"] * (words[0] == "reproduce"))

    rows = {row["label"]: row for row in json.loads(Path("runs/resnet-cifar/report.json").read_text())["rows"]}
    ours, baseline = (rows[label]["metrics"]["test/loss"] for label in ("PreAct-20", "ResNet-20"))
    interval = stats.ttest_ind(ours["values"], baseline["values"], equal_var=False).confidence_interval()
    assert (ours["ci_low"], ours["ci_high"]) == pytest.approx(tuple(interval))
    assert "from ResNet-20" in Path("runs/resnet-cifar/report.html").read_text()

    Path("preact.py").write_text(Path("preact.py").read_text().replace("relu", "gelu"))
    outcome = inline(*commands[-1], *quick, "seed=0,1,2", "model.depth=20")
    assert set(re.findall(r"done  (\S+)", outcome.out)) == {"PreAct-20"}


def test_editing_a_file_that_the_model_imports_invalidates_its_runs(inline):
    write_nets()
    Path("parts").mkdir()
    Path("nets.py").write_text("from parts.sizes import WIDTH\n" + Path("nets.py").read_text())
    for source in ("WIDTH = 1", "WIDTH = 2", "WIDTH = 1"):
        Path("parts/sizes.py").write_text(source)
        inline("train", *OWN)
    assert len(list(Path("runs").iterdir())) == 2


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("extends: resnet-cfar", "'resnet-cifar'"),
        ("extends: resnet-cifar\nrow: {}", "'rows'"),
        ("extends: resnet-cifar\nrows: {a: {set: [], basline: x}}", "'rows.a.baseline'"),
        ("extends: resnet-cifar\nrows: {a: {set: [], baseline: Resnet20}}", "'ResNet-20'"),
        ("extends: resnet-cifar\nrows: {ResNet-20: {set: []}}", "another name"),
        ("extends: resnet-cifar\nrows:\n  a: {set: []}\n  a: {set: []}", "'a' appears twice"),
        ("extends: resnet-cifar\nclaims: [{text: t, metric: m, holds: [a<b]}]", "with its spaces"),
        ("extends: resnet-cifar\nrows:\n\ta: 1", "line 3"),
        ("title: t\nname: ../up\nrows: {a: {set: []}}", "will name a file"),
        ("a: &a [*a]", "limit"),
        ("", "keys and their values"),
    ],
)
def test_a_fault_in_an_experiment_file_is_named(text, hint):
    Path("mine.yaml").write_text(text)
    with pytest.raises(UserError, match=r"mine\.yaml") as error:
        experiments.load(Path("mine.yaml"))
    assert hint in str(error.value)
