"""Runs the commands in its argument, a JSON object by name, with all their runs in this process.

Each writes into a folder of its name, and `@NAME` stands for an earlier one's run. outcomes.json gets each one's exit
code and output, and its counts of device operations, of replays and of waits for the device.

A command may also be a pair: Python code, and the command. The code gets `patch(target, value)`, which lasts for that
command.
"""

import io
import json
import re
import sys
import time
import traceback
from contextlib import ExitStack, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import torch  # noqa: F401  (this installs pretend_cuda)

# isort: split
import pretend_cuda

from classics.analysis import identity
from classics.cli.main import run
from classics.console import monitor
from classics.sweep import launch, worker
from classics.training import probe


class Switch:
    """Stands in for a process's signal handling."""

    requested = work_at_stake = False

    def on_signals(self):
        pass


def run_here(sweep, jobs, on_end):
    """Run the jobs in this thread, since a dispatch mode belongs to its thread."""
    for job in jobs:
        job.folder.mkdir(parents=True, exist_ok=True)
        with (job.folder / "log.txt").open("a") as log, redirect_stderr(log):
            worker.work(job, Switch())
        on_end(job, None)


def outcome(name, command):
    pretend_cuda.launches.clear()
    pretend_cuda.waits.clear()
    text, start = io.StringIO(), time.process_time()
    setup, command = ("", command) if isinstance(command, str) else command
    with redirect_stdout(text), redirect_stderr(text), ExitStack() as patches:
        exec(setup, {"patch": lambda target, value: patches.enter_context(mock.patch(target, value))})
        try:
            words = re.sub(r"@([\w-]+)", lambda match: str(next(Path(match[1]).glob("*/result.json")).parent), command)
            code = run(words.split() + ([] if " out=" in command else [f"out={name}"]))
        except Exception:
            code = traceback.format_exc()
    return {
        "code": code,
        "output": text.getvalue() + "".join(path.read_text() for path in Path(name).glob("*/log.txt")),
        "launches": pretend_cuda.launches.total(),
        "replays": pretend_cuda.launches["graph"],
        "waits": dict(pretend_cuda.waits),
        "seconds": time.process_time() - start,
    }


if __name__ == "__main__":
    launch.Sweep._run_here, monitor.POLL_SECONDS = run_here, 600
    identity.STEPS, probe.take = 2, lambda *_: {}  # the probe stays on the CPU, and would be slow under the checks
    outcomes = {name: outcome(name, command) for name, command in json.loads(sys.argv[1]).items()}
    Path("outcomes.json").write_text(json.dumps(outcomes))
