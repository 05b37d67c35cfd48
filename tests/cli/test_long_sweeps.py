"""status, clean, --dry-run, hours= and the progress that a run shows."""

import io
import json
import os
import re
from pathlib import Path
from unittest.mock import Mock

from support import NETS, OWN, only_run, saved, stop_after, write_nets

from classics.files import locked

TINY = [*OWN, "steps=6", "data.test_size=20"]


def states(cli, folder="runs"):
    return [line.split("  ")[0] for line in cli("status", folder).out.partition("\n\n")[0].splitlines()]


def files():
    return {path for path in Path("runs").rglob("*") if path.is_file()}


def test_status_tells_each_state_and_clean_deletes_only_what_it_lists(inline, monkeypatch):
    write_nets()
    inline("train", *TINY, "out=runs/a")
    inline("train", *TINY, "+model.raise_from=4", "out=runs/b", code=1)
    inline("train", *TINY, "+model.nan_from=4", "out=runs/c", code=1)
    stop_after(inline, 3)
    inline("train", *TINY, "out=runs/d", code=1)
    inline("train", "-m", *TINY, "seed=1,2", "hours=1e-9", "out=runs/e")
    assert states(inline) == ["done", "failed", "diverged at step 4", "stopped at step 3 of 6", "queued", "queued"]
    assert "a bug in the model" in inline("status").out
    stopped, done = only_run("runs/d"), only_run("runs/a")
    with locked(stopped / ".lock"):
        assert re.match(r"running at step 3 of 6 .* loss \d\.\d+, test error \d+\.\d%", inline("status", stopped).out)
        assert str(stopped) not in inline("clean", "--unfinished", "--dry-run").out

    (stopped / "notes.txt").write_text("mine")
    before = files()
    for answer in ("", "n\n"):
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        assert str(done / "last.ckpt") in inline("clean").out and files() == before
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    inline("clean")
    assert before - files() == {done / "last.ckpt"}
    assert "finished earlier" in inline("train", *TINY, "out=runs/a").out
    inline("clean", "--unfinished", "--yes")
    assert states(inline) == ["done", "diverged at step 4"]
    assert list(stopped.iterdir()) == [stopped / "notes.txt"] and not list(Path("runs/b").iterdir())
    (done / "result.json").write_text("{")
    assert states(inline, done) == ["damaged"]


def test_clean_keeps_a_checkpoint_that_is_needed_and_the_newest_version_of_a_run(inline):
    write_nets()
    inline("train", *TINY)
    old = only_run()
    Path("nets.py").write_text(NETS.replace("dropout=0.2", "dropout=0.3"))
    inline("train", *TINY)
    (new,) = set(Path("runs").iterdir()) - {old}
    (new / "weights.safetensors").write_bytes(b"cut short")
    inline("clean", "--superseded", "--yes")
    assert only_run() == new and (new / "last.ckpt").exists() and not old.exists()


def test_hours_stop_the_runs_and_the_report_holds_what_there_is(inline, monkeypatch):
    write_nets()
    rows = {"quick": {"set": ["steps=1"]}, "long": {"set": ["steps=100000"]}}
    claim = {"text": "It learns.", "metric": "test/error", "holds": ["quick < 99"]}
    Path("x.yaml").write_text(json.dumps({"title": "t", "set": OWN[1:], "seeds": [0], "rows": rows, "claims": [claim]}))

    timers = []
    monkeypatch.setattr("classics.sweep.launch.Timer", lambda *arguments: timers.append(arguments) or Mock())

    class UntilTheTimer(inline.switch):
        """Lets the time run out at a run's third step, so that the test depends on no clock."""

        steps = 0

        @property
        def requested(self):
            self.steps += 1
            return self.steps >= 3 and not timers[0][1]()

    inline.switch = UntilTheTimer
    assert (
        "The time is up, with 1 run unfinished"
        in inline("reproduce", "x.yaml", "budget=smoke", "hours=2", "jobs=1").out
    )
    assert 3600 < timers[0][0] <= 7200
    report = json.loads(Path("runs/x/report.json").read_text())
    assert [row["seeds"] for row in report["rows"]] == [1, 0] and "hours" not in str(report["commands"])
    assert (
        states(inline)[0] == f"stopped at step {saved(next(Path('runs/x').glob('long-*')))['global_step']} of 100,000"
    )


def test_a_dry_run_lists_what_is_due_and_writes_and_fetches_nothing(inline, monkeypatch):
    words = ["reproduce", "resnet-cifar", "budget=smoke", "steps=1", "data.test_size=20"]
    assert "plain-56 seed=0" in inline(*words, "--dry-run").out and not os.path.lexists("runs")
    inline(*words, "rows=plain-20")
    before = {path: path.read_bytes() for path in files()}
    out = inline(*words, "rows=[plain-20,ResNet-20]", "--dry-run").out
    assert "2 runs (1 finished earlier), about" in out and "ResNet-20 seed=0" in out and "plain-20 seed=0" not in out
    assert {path: path.read_bytes() for path in files()} == before

    monkeypatch.setattr("requests.get", None)
    assert re.search(r"To download: cifar-10.* \(1\d\d MB\)", inline("reproduce", "resnet-cifar", "--dry-run").out)
    for command in ("train", "evaluate"):
        assert "hf:nobody/nothing from the" in inline(command, "weights=hf:nobody/nothing", "--dry-run").out
    described = " ".join(inline("list", "resnet-cifar").out.split())
    assert "demo 12 runs on Digits" in described and "To download: cifar-10" in described
    assert not os.path.lexists("data")


def test_the_log_gets_a_line_now_and_then(inline, monkeypatch):
    write_nets()
    monkeypatch.setattr("classics.training.callbacks.progress.SECONDS_BETWEEN_LINES", 0)
    inline("train", *TINY, "data.val_size=50")
    assert re.search(r"step 6/6  loss \d\.\d+, val error \d+\.\d%", (only_run() / "log.txt").read_text())
