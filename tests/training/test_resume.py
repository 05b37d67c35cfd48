import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import (
    OWN,
    assert_same_run,
    finish,
    only_run,
    processes_here,
    saved,
    spawn,
    stop_after,
    wait_for_step,
    wait_until,
    workers,
    write_nets,
)

from classics.training import checkpoint
from classics.training.checkpoint import DurableCheckpointIO

RUN = ["train", *OWN, "steps=90", "machine.checkpoint_seconds=0.2"]


@pytest.fixture(autouse=True)
def nets():
    write_nets()


@pytest.mark.parametrize(
    ("step", "settings"),
    [
        (44, []),  # before, at and after the first drop of the rate
        (45, []),
        (46, []),
        (10, ["data.train_size=320"]),  # the end of an epoch
        (24, ["machine.micro_batch=8"]),  # a point of the test curve
        (12, ["data.val_size=100", "+trainer.num_sanity_val_steps=1"]),  # a validation
        (13, ["data.val_size=100", "machine.micro_batch=16"]),
        (50, ["schedule._target_=torch.optim.lr_scheduler.CosineAnnealingLR"]),
        (7, ["machine.precision=fp16"]),
        (7, ["optimizer._target_=torch.optim.Adam", "~optimizer.momentum"]),
        (90, []),
    ],
)
def test_a_stopped_run_continues_bit_for_bit(inline, step, settings):
    inline(*RUN, *settings, "out=straight")
    usual = stop_after(inline, step)
    inline(*RUN, *settings, code=1)
    assert saved(only_run())["global_step"] == step
    inline.switch = usual
    inline(*RUN, *settings)
    assert_same_run(only_run(), only_run("straight"))


@pytest.mark.compiles
def test_a_compiled_run_continues_bit_for_bit(inline):
    command = ["train", "budget=smoke", "model.depth=8", "batch_size=16", "machine.compile=true"]
    inline(*command, "out=straight")
    usual = stop_after(inline, 3)
    inline(*command, code=1)
    inline.switch = usual
    inline(*command)
    assert_same_run(only_run(), only_run("straight"))


def test_signals_of_every_kind_lose_nothing_and_leave_no_process(inline):
    inline(*RUN, "out=straight")
    Path("slow").touch()
    blows = [
        (lambda command: command.terminate(), 143),
        (lambda command: os.killpg(command.pid, signal.SIGINT), 130),  # Ctrl-C
        (lambda command: command.kill(), -9),
        (lambda command: os.killpg(command.pid, signal.SIGKILL), -9),
    ]
    step = 0
    for blow, code in blows:
        command = spawn(*RUN)
        folder = wait_for_step(step + 6)
        blow(command)
        assert "Traceback" not in finish(command, code)
        if code > 0:
            assert not processes_here()
        wait_until(lambda: not processes_here(), 30)
        assert saved(folder)["global_step"] > step
        step = saved(folder)["global_step"]
    assert not (folder / "result.json").exists()
    Path("slow").unlink()
    inline(*RUN)
    assert_same_run(only_run(), only_run("straight"))


def test_two_commands_on_one_folder_train_it_once(inline):
    inline(*RUN, "out=straight")
    Path("slow").touch()
    for command in [spawn(*RUN), spawn(*RUN)]:
        finish(command)
    assert_same_run(only_run(), only_run("straight"))
    assert (only_run() / "log.txt").read_text().count("`max_steps=90` reached") == 1


def test_a_run_killed_from_outside_is_reported_as_failed():
    Path("slow").touch()
    command = spawn(*RUN)
    wait_for_step(1)
    workers()[0].kill()
    assert "killed by SIGKILL" in finish(command, 1)


def test_a_full_disk_leaves_the_last_checkpoint_whole(inline, monkeypatch):
    inline(*RUN, "out=straight")
    saves, save = [], DurableCheckpointIO.save_checkpoint

    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    def save_until_full(*arguments, **keywords):
        saves.append(arguments[1]["global_step"])
        with monkeypatch.context() as patch:
            if len(saves) == 5:
                patch.setattr(os, "fsync", full)
            save(*arguments, **keywords)

    monkeypatch.setattr(DurableCheckpointIO, "save_checkpoint", save_until_full)
    assert "No space left" in inline(*RUN, "machine.checkpoint_seconds=0", code=1).err
    assert saved(only_run())["global_step"] == saves[3]
    assert not list(only_run().glob("*.partial"))
    inline(*RUN)
    assert_same_run(only_run(), only_run("straight"))


def test_finished_runs_are_skipped_and_changed_ones_are_new(inline):
    inline("train", *OWN)
    first = only_run()
    written = (first / "result.json").stat().st_mtime_ns
    assert "finished earlier" in inline("train", *OWN, "seed=0", "batch_size=32", "machine.threads=1").out
    assert (first / "result.json").stat().st_mtime_ns == written
    for count, change in enumerate(["seed=1", "optimizer.lr=0.02", "machine.micro_batch=8", "+model.dropout=0"], 2):
        inline("train", *OWN, change)
        assert len(list(Path("runs").glob("*/result.json"))) == count


def test_a_checkpoint_opens_without_this_package_and_a_damaged_one_is_named(inline):
    stop_after(inline, 3)
    inline(*RUN, code=1)
    path = only_run() / "last.ckpt"
    script = f"import sys, torch; torch.load({str(path)!r}, weights_only=True); assert 'classics' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)
    whole = path.read_bytes()
    weights = whole.index(saved(only_run())["state_dict"]["net.fc.weight"].numpy().tobytes())
    for damaged in (whole[:1000], whole[:weights] + bytes(4096) + whole[weights + 4096 :]):
        path.write_bytes(damaged)
        assert "last.ckpt is damaged" in inline(*RUN, code=1).err


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_disk_that_fills_while_torch_writes_is_named(monkeypatch):
    monkeypatch.setattr(checkpoint, "replacing", lambda _: Path("/dev/full").open("wb", buffering=0))  # noqa: SIM115
    with pytest.raises(OSError, match="No space left"):
        DurableCheckpointIO().save_checkpoint({"weights": torch.zeros(100_000)}, "last.ckpt")
