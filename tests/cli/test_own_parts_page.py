"""docs/own-parts.md, run as it is written but for fewer steps."""

import re
import runpy
import shlex
from pathlib import Path

import pytest
from support import ROOT, only_run, result

PAGE = (ROOT / "docs/own-parts.md").read_text()
DOWNLOADS = ("FashionMNIST", "load_dataset")  # tests/data/test_datasets.py has local stand-ins for these
COMMANDS = [
    line for line in re.findall(r"^classics (.*)", PAGE, re.MULTILINE) if not re.search("|".join(DOWNLOADS), line)
]
QUICK = ["steps=3", "batch_size=16", "machine.precision=fp32", "eval.every=3", "data.test_size=20"]
SHOWS = {"mine.digits": "val/error", "mine.Consistent": "train/gap", "mine.noisy": "noisy/error"}


@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_of_the_page(inline, monkeypatch, command):
    monkeypatch.setattr("classics.training.probe.take", lambda *_: {})  # which would double the time
    for name, content in re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        with Path(name).open("a") as file:
            file.write(content)
    runpy.run_path("save.py")
    inline(*shlex.split(command), *QUICK, *["model.depth=8"] * ("timm" not in command))
    metrics = result(only_run())["metrics"]
    assert {"test/error", *(metric for word, metric in SHOWS.items() if word in command)} <= metrics.keys()
