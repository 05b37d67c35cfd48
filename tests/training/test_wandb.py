"""The real W&B client, offline. Its files are read back."""

import json
import socket
import struct
import subprocess
import sys
from pathlib import Path

import pytest
import wandb
from support import OWN, only_run, result, write_nets
from wandb.proto import wandb_internal_pb2

from classics.records import Record

BLOCK, HEADER = 32_768, 7


def entries(path):
    """A .wandb file is a LevelDB log of protocol buffers."""
    content, at, payload = path.read_bytes(), HEADER, b""
    while at + HEADER <= len(content):
        if BLOCK - at % BLOCK < HEADER:
            at += BLOCK - at % BLOCK
            continue
        _, length, kind = struct.unpack_from("<IHB", content, at)
        payload += content[at + HEADER : at + HEADER + length]
        at += HEADER + length
        if kind in (1, 4):  # whole, or the last part
            yield wandb_internal_pb2.Record.FromString(payload)
            payload = b""


def as_dict(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def logged(folder):
    """One dict for each time that the run in `folder` was started."""
    found = []
    for path in sorted(folder.glob("wandb/offline-run-*/*.wandb")):
        records = list(entries(path))
        run = next(record.run for record in records if record.HasField("run"))
        found.append(
            {
                "id": run.run_id,
                "group": run.run_group,
                "config": as_dict(run.config.update),
                "history": [as_dict(record.history.item) for record in records if record.HasField("history")],
                "summary": as_dict(item for record in records for item in record.summary.update),
                "exit": next(record.exit.exit_code for record in records if record.HasField("exit")),
                "files": path.parent / "files",
            }
        )
    return found


def test_a_job_logs_its_config_curves_figures_samples_and_the_papers_number(cli):
    cli("reproduce", "resnet-cifar", "budget=smoke", "model.depth=20", "model.shortcut=A", "logger=wandb")
    (run,) = logged(only_run())
    assert (run["group"], run["exit"]) == ("resnet-cifar", 0)
    assert (run["config"]["model"]["depth"], run["config"]["row"]) == (20, "ResNet-20")
    assert run["summary"]["paper/test/error"] == 8.75
    assert run["summary"]["test/error"] == result(only_run())["metrics"]["test/error"]
    for metric in ("train/loss", "test/error"):
        curve = {row["_step"]: row[metric] for row in run["history"] if metric in row}
        assert curve == pytest.approx(Record.read(only_run()).curve(metric), rel=1e-5)
    assert len(list(run["files"].glob("media/images/samples/*.png"))) == 16
    assert {path.name.split("_")[0] for path in run["files"].glob("media/images/figures/*")} >= {"curves", "responses"}


def test_each_job_has_its_own_id_a_failed_one_is_marked_and_a_retried_one_keeps_its_id(inline):
    write_nets()
    command = ["train", "-m", *OWN, "+model.raise_from=null,4,100", "logger=wandb", "machine.checkpoint_seconds=0"]
    inline(*command, code=1)
    runs = {run["config"]["model"]["raise_from"]: run for folder in Path("runs").iterdir() for run in logged(folder)}
    assert len({run["id"] for run in runs.values()}) == 3
    assert {run["group"] for run in runs.values()} == {"resnet_cifar"}
    assert {key: run["exit"] for key, run in runs.items()} == {None: 0, 4: 1, 100: 0}

    inline(*command, code=1)
    again = [logged(folder) for folder in Path("runs").iterdir()]
    assert sorted(map(len, again)) == [1, 1, 2]
    assert {run["id"] for starts in again for run in starts} == {run["id"] for run in runs.values()}


def test_a_finished_run_is_sent_later_without_training_again(inline):
    inline("train", "budget=smoke", "model.depth=8")
    before = (only_run() / "result.json").read_bytes()
    assert not (only_run() / "wandb").exists()
    inline("train", "budget=smoke", "model.depth=8", "logger=wandb")
    assert (only_run() / "result.json").read_bytes() == before
    assert sum("train/loss" in row for row in logged(only_run())[0]["history"]) == 8


@pytest.mark.parametrize("broken", ["init", "Run.log", "Run.finish"])
def test_a_failing_client_does_not_cost_the_training(inline, monkeypatch, broken):
    def fail(*_, **__):
        raise RuntimeError("out of order")

    with monkeypatch.context() as patch:
        patch.setattr(f"wandb.{broken}", fail)
        outcome = inline("train", "budget=smoke", "model.depth=8", "logger=wandb")
    wandb.teardown()
    assert result(only_run())["steps"] == 8
    assert "W&B failed" in outcome.out


def test_without_a_login_it_logs_offline_and_never_prompts(cli, monkeypatch, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("WANDB_BASE_URL", f"http://127.0.0.1:{server.getsockname()[1]}")
        monkeypatch.setenv("WANDB_MODE", "online")
        monkeypatch.setenv("NETRC", str(tmp_path / "no netrc"))
        monkeypatch.delenv("WANDB_API_KEY", raising=False)
        assert "logging offline" in cli("train", "budget=smoke", "model.depth=8", "logger=wandb").out
    assert logged(only_run())[0]["exit"] == 0


def test_by_default_wandb_is_not_even_imported():
    script = "import sys, classics.cli.reproduce, classics.training.run; assert 'wandb' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
