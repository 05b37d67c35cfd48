import errno
import signal
from pathlib import Path

import pytest
from support import (
    OWN,
    assert_same_run,
    finish,
    only_run,
    processes_here,
    result,
    saved,
    spawn,
    wait_for_step,
    wait_until,
    workers,
    write_nets,
)

from classics.config.compose import Composer
from classics.config.overrides import expand, keyed
from classics.machine import hardware, system
from classics.sweep.launch import Sweep
from classics.sweep.placement import gpus_for
from classics.sweep.plan import Planner

LOCAL = ["hydra/launcher=submitit_local"]


def sweep_of(*words):
    planner, combinations = Planner(Composer("train"), [], ""), expand(["budget=smoke", *words])
    jobs = [planner.job(planner.config(own, own), Path("runs"), "") for own in combinations]
    return Sweep(jobs, planner.composer, combinations[0])


def test_jobs_run_side_by_side_and_all_stop_on_one_signal():
    write_nets()
    Path("slow").touch()
    command = spawn("train", "-m", *OWN, "steps=2000", "seed=0,1,2", "jobs=2")
    wait_until(lambda: len(list(Path("runs").glob("*/metrics.csv"))) == 2)
    assert len(workers()) == 2
    command.terminate()
    finish(command, 143)
    assert not processes_here()
    assert [saved(folder)["global_step"] > 0 for folder in Path("runs").glob("*/")] == [True, True]


def test_submitit_requeues_a_job_that_times_out_and_it_continues_exactly(inline):
    write_nets()
    run = ["train", *OWN, "steps=100"]
    inline(*run, "out=straight")
    Path("slow").touch()
    command = spawn(*run, "-m", *LOCAL, "hydra.launcher.timeout_min=10")
    wait_for_step(3)
    (first,) = workers()
    first.parent().parent().send_signal(signal.SIGUSR2)  # what SLURM sends shortly before the limit
    wait_until(lambda: not first.is_running())
    assert 0 < saved(only_run())["global_step"] < 100
    Path("slow").unlink()
    assert "done " in finish(command)
    assert_same_run(only_run(), only_run("straight"))


def test_a_signal_reaches_the_jobs_of_a_launcher_plugin():
    write_nets()
    Path("slow").touch()
    command = spawn("train", "-m", *OWN, "steps=5000", *LOCAL)
    wait_for_step(3)
    command.terminate()
    finish(command, 143)
    wait_until(lambda: not processes_here(), 30)
    assert saved(only_run())["global_step"] >= 3


def test_under_submitit_one_failure_does_not_end_the_others(cli):
    write_nets()
    assert "a bug in the model" in cli("train", "-m", *OWN, "+model.raise_from=2,null", *LOCAL, code=1).err
    (finished,) = Path("runs").glob("*/result.json")
    assert result(finished.parent)["steps"] == 8


def test_slurm_gets_one_task_per_device_and_requeues_unless_told_otherwise():
    words = ["hydra/launcher=submitit_slurm", "machine.devices=4", "machine.nodes=2", "hydra.launcher.timeout_min=30"]
    launcher = Composer("train").raw(keyed(words)).hydra.launcher
    assert (launcher.nodes, launcher.tasks_per_node, launcher.gpus_per_node, launcher.timeout_min) == (2, 4, 4, 30)
    assert launcher.max_num_timeout > 0


@pytest.mark.parametrize(
    ("words", "memory", "at_once", "threads"),
    [
        ([], 64e9, 1, 8),
        (["seed=range(12)"], 64e9, 8, 1),
        (["seed=range(12)"], 4e9, 2, 4),
        (["seed=range(12)", "jobs=4"], 64e9, 4, 2),
        (["seed=range(12)", "machine.devices=2"], 64e9, 4, 1),
    ],
)
def test_a_sweep_shares_cores_and_memory(monkeypatch, words, memory, at_once, threads):
    monkeypatch.setattr(system, "cores", lambda: 8)
    monkeypatch.setattr(system, "memory", lambda: memory)
    sweep = sweep_of(*words)
    assert (sweep.at_once, sweep.jobs[0].config.machine.threads) == (at_once, threads)


def test_slots_take_the_gpus_in_turn(monkeypatch):
    single, double = sweep_of().jobs[0], sweep_of("machine.devices=2").jobs[0]
    monkeypatch.setattr(hardware, "gpus", lambda: ["4", "5", "6", "7"])
    assert [gpus_for(slot, single)["CUDA_VISIBLE_DEVICES"] for slot in range(6)] == list("456745")
    assert [gpus_for(slot, double)["CUDA_VISIBLE_DEVICES"] for slot in range(3)] == ["4,5", "6,7", "4,5"]


def test_a_disk_that_is_already_full_is_named(cli, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("classics.sweep.fork_server.ForkServer.start", lambda *_: None)
    monkeypatch.setattr("classics.sweep.fork_server.ForkServer.exit_code", lambda *_, **__: 1)
    monkeypatch.setattr("classics.sweep.fork_server.ForkServer.close", lambda self, within: self.process.kill())
    monkeypatch.setattr("classics.sweep.worker.write_json", full)
    assert "No space left" in cli("train", "budget=smoke", "model.depth=8", code=1).err
