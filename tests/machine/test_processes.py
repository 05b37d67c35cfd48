import os
import sys
from pathlib import Path

from support import OWN, assert_same_run, only_run, saved, wait_until, write_nets

from classics.machine import processes
from classics.sweep import launch, supervisor

WATCHES_STDIN = """
import threading
from classics.machine import processes
watcher = threading.Thread(target=processes.wait_for_closed_stdin)
watcher.start()
import numpy
print("watching" if watcher.is_alive() else "ended early", flush=True)
watcher.join()
print("closed")
"""


def test_a_process_loads_libraries_while_it_watches_its_stdin_and_notices_the_close():
    process = processes.spawn([sys.executable, "-c", WATCHES_STDIN], dict(os.environ), log := Path("log"))
    wait_until(log.read_text)
    processes.close(process, within=60)
    assert log.read_text().split() == ["watching", "closed"]


def test_without_fork_a_run_saves_when_it_is_stopped_and_resumes_exactly(cli, inline, monkeypatch):
    def stopping_early(job, should_stop, environment, preloaded):
        supervisor.supervise(job, (job.folder / "metrics.csv").exists, environment, preloaded)

    write_nets()
    run = ["train", *OWN, "steps=150", "machine.threads=1"]
    inline(*run, "out=straight")
    monkeypatch.setattr(processes, "CAN_FORK", False)
    monkeypatch.delattr(os, "fork", raising=False)
    monkeypatch.setattr(launch, "supervise", stopping_early)
    Path("slow").touch()
    cli(*run, code=1)
    assert 0 < saved(only_run())["global_step"] < 150
    Path("slow").unlink()
    inline(*run)
    assert_same_run(only_run(), only_run("straight"))


def test_only_a_signal_has_a_name():
    assert [processes.killing_signal(code) for code in (-15, 15, -99, 0xC0000005)] == ["SIGTERM", None, None, None]
