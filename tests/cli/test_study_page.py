"""docs/study.md, run as it is written but for fewer steps."""

import re
import shlex
from pathlib import Path

from support import ROOT

PAGE = (ROOT / "docs/study.md").read_text()
QUICK = ["steps=1", "batch_size=8", "data.test_size=8", "seed=2"]


def test_the_study_ends_in_a_table_of_both_nets_on_both_data_sets(inline, real_data):
    real_data("MNIST")
    for name, content in re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        Path(name).write_text(content)
    said = []
    for line in re.findall(r"^classics (.*)", PAGE, re.MULTILINE):
        words = [word for word in shlex.split(line) if not word.startswith("seed=")]
        said.append(inline(*words, *QUICK * (words[0] != "report")).out)
    assert "Best by validation" in said[2] and "Best by validation" in said[3]
    table = Path("runs/study/resnet-cifar/table.tex").read_text()
    rows = re.findall(r"^\| ([\w -]+) \| ([\d,]{7}) \|", PAGE, re.MULTILINE)
    assert len(rows) == 4 and all(f"{name} & {parameters} &" in table for name, parameters in rows)
