"""Starts one run's process and waits for it, wherever a launcher has put us."""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress

from classics import records
from classics.engine.imports import KEEP_FREED_MEMORY
from classics.engine.job import ENVIRONMENT_KEY, Job
from classics.engine.stopping import GRACE_SECONDS, STOPPED
from classics.engine.worker import record_failure


def supervise(job: Job, should_stop: Callable[[], bool], environment: Mapping[str, str]) -> None:
    """The process's stdin is its lifeline: it saves and exits when that closes, even if we are killed."""
    if should_stop():
        return
    job.folder.mkdir(parents=True, exist_ok=True)
    variables = {**KEEP_FREED_MEMORY, **os.environ, **environment, ENVIRONMENT_KEY: job.model_dump_json()}
    variables["PYTHONSAFEPATH"] = "1"  # a user's random.py must not shadow the library's
    if job.config.machine.threads:
        variables["OMP_NUM_THREADS"] = variables["MKL_NUM_THREADS"] = str(job.config.machine.threads)
    with (job.folder / records.LOG).open("ab") as log:
        command = [sys.executable, "-m", "classics.engine.worker", str(job.folder)]
        process = subprocess.Popen(command, env=variables, stdin=subprocess.PIPE, stdout=log, stderr=log)
    try:
        while process.poll() is None and not should_stop():
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.2)
    finally:
        assert process.stdin is not None
        process.stdin.close()
        try:
            process.wait(GRACE_SECONDS + 5)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
    if process.returncode < 0 and not should_stop():
        hint = ", perhaps for lack of memory: try fewer jobs=, or machine.micro_batch=" * (
            process.returncode == -signal.SIGKILL
        )
        record_failure(job, "failed", f"The process was killed by {signal.Signals(-process.returncode).name}{hint}.")
    elif process.returncode not in (0, STOPPED) and not should_stop():
        record_failure(job, "failed", f"The process exited with code {process.returncode}.")
