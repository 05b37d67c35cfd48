"""A process that forks one run after another, so that a sweep loads torch and Lightning only once.

It reads a request from stdin, forks, and answers with the exit code. That stdin is also the run's lifeline: the run
saves and exits when it closes, even if the command was killed. The server computes nothing and starts no thread, so
it is safe to fork. A command's servers are copies of it, made before it plans, and share its memory. Any other is a
new process, which for a GPU loads nothing, so that the run sets up CUDA afresh.
Where the system cannot fork, each run is a new process with the same lifeline.
"""

import atexit
import json
import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import psutil

from classics.machine import processes
from classics.machine.imports import FOR_RUNS, load_libraries

# A user's random.py must not shadow the library's.
ENVIRONMENT = FOR_RUNS | {"PYTHONSAFEPATH": "1", "PYTHONIOENCODING": "utf-8"}
COMMAND = (sys.executable, "-m", "classics.sweep.worker")
PRELOAD = "--preload"

_idle: dict[bool, list["ForkServer"]] = {False: [], True: []}


class ForkServer:
    def __init__(self, process: "psutil.Popen | processes.Forked", preloaded: bool) -> None:
        self.process, self.preloaded = process, preloaded

    @classmethod
    def idle(cls, preloaded: bool) -> "ForkServer":
        with suppress(IndexError):
            while True:
                if (server := _idle[preloaded].pop()).process.poll() is None:
                    return server
        command = [*COMMAND, *([PRELOAD] if preloaded else [])]
        pipe, environment = subprocess.PIPE, ENVIRONMENT | dict(os.environ)
        process = psutil.Popen(command, env=environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        return cls(process, preloaded)

    def release(self) -> None:
        _idle[self.preloaded].append(self)

    def start(self, environment: Mapping[str, str], log: Path) -> None:
        request = {"environment": ENVIRONMENT | dict(environment), "folder": str(Path.cwd()), "log": str(log)}
        self.process.stdin.write(f"{json.dumps(request)}\n".encode())
        self.process.stdin.flush()

    def exit_code(self, within: float) -> int | None:
        """Return the run's exit code once it has ended, or the server's if that has died."""
        if not select.select([self.process.stdout], [], [], within)[0]:
            return None
        return int(self.process.stdout.readline() or self.process.wait() or 1)

    def close(self, within: float) -> None:
        """Cut the lifeline, and kill a run that has not ended `within` so many seconds."""
        processes.close(self.process, within)
        self.process.stdout.close()


class NewProcess:
    """Takes a fork server's place for one run, where the system cannot fork."""

    process: psutil.Popen | None = None

    def release(self) -> None:
        self.close(within=0)

    def start(self, environment: Mapping[str, str], log: Path) -> None:
        self.process = processes.spawn(COMMAND, ENVIRONMENT | dict(environment), log)

    def exit_code(self, within: float) -> int | None:
        assert self.process is not None
        with suppress(psutil.TimeoutExpired):
            return self.process.wait(within)
        return None

    def close(self, within: float) -> None:
        if self.process:
            processes.close(self.process, within)


def for_a_run(preloaded: bool) -> ForkServer | NewProcess:
    return ForkServer.idle(preloaded) if processes.CAN_FORK else NewProcess()


def fork_servers(count: int, worker: Callable[[], None]) -> None:
    """Make `count` servers as copies of this process, which must not have computed or started a thread yet."""
    for _ in range(count if processes.CAN_FORK else 0):
        others = [server.process for server in _idle[True]]
        ForkServer(processes.Forked(worker, others), preloaded=True).release()


@atexit.register
def close_idle(keep: int = 0) -> None:
    for servers in _idle.values():
        while len(servers) > keep:
            servers.pop().close(within=0)


def serve() -> None:
    """Run the server. This returns only in a forked process, which is then set up as the request says."""
    for number in processes.STOP_SIGNALS:  # those are for the run
        signal.signal(number, signal.SIG_IGN)
    answers = os.dup(1)
    os.dup2(2, 1)  # what a library prints is no answer
    if PRELOAD in sys.argv:
        load_libraries("classics.training.run")
    os.chdir("/")
    for request in map(json.loads, sys.stdin):
        if not (child := os.fork()):
            os.close(answers)
            for stream in (1, 2):
                os.dup2(os.open(request["log"], os.O_WRONLY | os.O_APPEND), stream)
            os.chdir(request["folder"])
            os.environ.clear()
            os.environ.update(request["environment"])
            return
        os.write(answers, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    os._exit(0)
