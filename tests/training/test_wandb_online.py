"""The real W&B client, online, against a stand-in server on loopback."""

import json
from pathlib import Path

import pytest
import wandb
import wandb_keys
from support import result, stop_after
from wandb_server import Server, serving

from classics.records import Record
from classics.training import wandb_run

TRAIN = ["train", "budget=smoke", "model.depth=8", "logger=wandb"]


@pytest.fixture
def server(monkeypatch, tmp_path):
    with serving(Server()) as server:
        monkeypatch.setenv("WANDB_BASE_URL", server.url)
        monkeypatch.setenv("WANDB_API_KEY", "0" * 40)
        monkeypatch.setenv("WANDB_MODE", "online")
        monkeypatch.setenv("WANDB_ERROR_REPORTING", "false")
        monkeypatch.setenv("NETRC", str(tmp_path / "no netrc"))
        wandb.teardown()  # the client reads the environment once
        yield server
        wandb.teardown()


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr("classics.report.figures.figures_of_run", lambda _: {})


def only_run():
    (path,) = Path("runs").rglob("wandb.json")  # online, the client writes a config.yaml of its own
    return path.parent


def marker():
    return json.loads((only_run() / "wandb.json").read_text())


def assert_arrived_whole(server):
    (run,) = server.runs.values()
    curve = [(row["_step"], row["train/loss"]) for row in run.history if "train/loss" in row]
    assert dict(curve) == pytest.approx(Record.read(only_run()).curve("train/loss"), rel=1e-5)
    assert len(curve) == len(dict(curve))
    assert run.summary["test/error"] == result(only_run())["metrics"]["test/error"]
    last_sample = [row["samples/train"] for row in run.history if "samples/train" in row][-1]
    assert {*last_sample["filenames"]} <= run.files
    assert run.exit_code == 0 and marker() == {"id": next(iter(server.runs)), "complete": True, "offline": False}


def test_a_run_arrives_once_with_every_key_that_its_dashboard_asks_for(inline, server):
    command = ["reproduce", "resnet-cifar", "budget=smoke", "model.depth=20", "model.shortcut=A", "logger=wandb"]
    assert "W&B" not in inline(*command).out
    assert_arrived_whole(server)
    assert "finished earlier" in inline(*command).out

    inline("dashboard", "resnet-cifar")
    (run,), (view,) = server.runs.values(), server.views.values()
    asked = wandb_keys.asked_for(json.loads(view["spec"]))
    assert {"config:model.value.depth", "config:row.value", "history:figures/responses"} <= asked
    assert asked <= wandb_keys.logged(run.config, run.history, run.summary)
    assert run.config["optimizer"]["value"] == Record.read(only_run()).config["optimizer"]


def test_saving_a_dashboard_again_updates_its_view(cli, server):
    Path("own.yaml").write_text("{title: t, columns: [test/error], rows: {a: {set: []}}}")
    first = cli("dashboard", "own.yaml").out
    assert cli("dashboard", "resnet-cifar").out != first
    Path("own.yaml").write_text("{title: t, columns: [test/loss], rows: {a: {set: []}}}")
    assert cli("dashboard", "own.yaml").out == first
    own, other = server.views.values()
    assert (own["entityName"], own["displayName"], other["displayName"]) == ("team", "own", "resnet-cifar")
    assert "test/loss" in own["spec"] and "test/error" not in own["spec"]


def test_a_resumed_run_continues_its_history(inline, server, no_figures):
    never = stop_after(inline, 4)
    inline(*TRAIN, code=None)
    assert not marker()["complete"] and next(iter(server.runs.values())).history
    inline.switch = never
    inline(*TRAIN)
    assert_arrived_whole(server)


def test_with_a_key_and_no_server_it_logs_offline(inline, server, monkeypatch, no_figures):
    monkeypatch.setattr(wandb_run, "CONNECT_SECONDS", 1)
    server.refusals["/"] = 503
    assert "logging offline" in inline(*TRAIN).out
    (file,) = only_run().glob("wandb/offline-run-*/*.wandb")
    assert b"train/loss" in file.read_bytes() and marker()["offline"] and not server.runs


@pytest.mark.parametrize(("path", "status"), [("file_stream", 503), ("file_stream", 403), ("upload", 403)])
def test_a_run_that_did_not_arrive_whole_is_sent_again(inline, server, monkeypatch, no_figures, path, status):
    server.refusals[path] = status
    with monkeypatch.context() as patch:
        if status == 503:  # the client retries for as long as it may
            patch.setattr(wandb_run, "FINISH_SECONDS", 1)
        assert "did not get all" in inline(*TRAIN).out
    assert not marker()["complete"]
    server.refusals.clear()
    inline(*TRAIN)
    assert_arrived_whole(server)


def test_a_run_made_with_wandb_disabled_is_sent_later(inline, server, monkeypatch, no_figures):
    monkeypatch.setenv("WANDB_MODE", "disabled")
    assert "W&B" not in inline(*TRAIN).out
    assert not server.runs
    monkeypatch.setenv("WANDB_MODE", "online")
    inline(*TRAIN)
    assert_arrived_whole(server)
