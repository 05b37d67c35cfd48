import json
import signal
import subprocess
import sys
import threading
from html import unescape
from pathlib import Path

import pandas as pd
import pytest
import torch
from support import NETS, OWN, result, write_nets

import classics
from classics.sweep import launch

TINY = ["budget=smoke", "model.depth=8", "steps=2", "data.test_size=20"]
pytestmark = pytest.mark.usefixtures("runs_inline")


def test_the_import_and_the_early_refusals_load_no_torch():
    code = """
import sys, classics
assert not {"torch", "pandas", "hydra", "pydantic"} & sys.modules.keys()
from classics.cli.main import run
for words in ("train sed=1", "reproduce resnet-cifar model.dept=8", "predict tpo=1", "status nowhere"):
    assert run(words.split()) == 2
assert run(["--version"]) == 0 and classics.read
assert "torch" not in sys.modules
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout == f"classics {classics.__version__}\n"
    assert all(f"Did you mean '{key}'?" in done.stderr for key in ("seed", "model.depth", "top"))


def test_reproduce_makes_the_commands_runs_and_report(inline):
    words = ["resnet-cifar", "budget=smoke", "steps=2", "data.test_size=20", "rows=[plain-20,ResNet-20]"]
    report = classics.reproduce(*words)
    written = json.loads(Path("runs/resnet-cifar/report.json").read_text())
    assert list(report.claims.verdict) == [claim["verdict"] for claim in written["claims"]]
    table = pd.read_csv("runs/resnet-cifar/table.csv", index_col="label")
    pd.testing.assert_series_equal(report.table["test/error.mean"], table["test/error.mean"], check_dtype=False)
    for run in report.runs.to_dict("records"):
        assert run["test/error"] == result(Path(run["folder"]))["metrics"]["test/error"]
        assert (run["model.depth"], run["status"]) == (20, "finished")
    assert report.curves.groupby("row").step.max().to_dict() == {"plain-20": 2, "ResNet-20": 2}
    assert written["title"] in unescape(report._repr_html_()) and "plain-20" in repr(report)
    assert "2 runs, finished earlier" in inline("reproduce", *words).out
    pd.testing.assert_frame_equal(classics.read("runs/resnet-cifar").table, report.table)


def test_train_reports_its_own_runs_alone_and_leaves_the_random_state(monkeypatch):
    classics.train(*TINY, "seed=5")
    report = classics.train(*TINY, "optimizer.lr=0.01,0.02")
    assert list(report.runs["optimizer.lr"]) == [0.01, 0.02] and report.claims.empty
    assert len(classics.read("runs").runs) == 3 and not Path("runs/report.html").exists()
    assert report.save("paper").read_text().count("lr=0.02")
    state = torch.get_rng_state()
    classics.train(*TINY, "seed=5")
    assert torch.equal(state, torch.get_rng_state())


def test_mistakes_and_failures_raise(monkeypatch):
    monkeypatch.setattr("__main__.Net", torch.nn.Flatten, raising=False)
    with pytest.raises(classics.UserError, match="Did you mean 'resnet-cifar'"):
        classics.reproduce("resnet-cifra")
    with pytest.raises(classics.UserError, match="%%writefile"):
        classics.train("budget=smoke", "model=custom", "model._target_=__main__.Net")
    with pytest.raises(classics.UserError, match="one word"):
        classics.train(["budget=smoke"])
    write_nets()
    with pytest.raises(classics.RunFailed, match=r"1 of 2 runs.*a bug in the model") as raised:
        classics.train(*OWN, "+model.raise_from=5,100")
    assert sorted(raised.value.report.runs.status) == ["failed", "finished"]


def test_an_edit_between_two_calls_counts():
    write_nets()
    first = classics.train(*OWN, "steps=1").runs
    Path("nets.py").write_text(NETS.replace("8 * 64, num_classes", "8 * 64, num_classes, bias=False"))
    second = classics.train(*OWN, "steps=1").runs
    assert first.params[0] - second.params[0] == 10


def test_an_interrupt_is_raised_once_the_runs_have_stopped_and_threads_need_no_signals(monkeypatch):
    reports = []
    thread = threading.Thread(target=lambda: reports.append(classics.train(*TINY)))
    thread.start()
    thread.join()
    assert list(reports[0].runs.status) == ["finished"]

    def interrupted_twice(self, jobs, on_end):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)
        reports.append(self.stopped)

    monkeypatch.setattr(launch.Sweep, "_run_here", interrupted_twice)
    with pytest.raises(KeyboardInterrupt):
        classics.train(*TINY, "seed=1")
    assert reports[1] is True
