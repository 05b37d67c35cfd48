"""Starts, watches and stops processes, in the way that each operating system allows."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

CAN_FORK = sys.platform == "linux"  # Windows has no fork, and macOS's own libraries do not survive one

if sys.platform == "win32":
    USER_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
    STOP_SIGNALS = USER_SIGNALS
    # Numerical libraries abort on Ctrl-C there. A group of its own gets none, and is stopped through its stdin.
    _CREATION_FLAGS = subprocess.CREATE_NEW_PROCESS_GROUP
else:
    USER_SIGNALS = (signal.SIGINT, signal.SIGTERM)
    STOP_SIGNALS = (*USER_SIGNALS, signal.SIGUSR2)  # SLURM announces a time-out with the last
    _CREATION_FLAGS = 0


def fork_loader_workers() -> None:
    """Have a DataLoader fork its workers where it can. From Python 3.14 on, each would load torch again."""
    if CAN_FORK:
        multiprocessing.set_start_method("fork", force=True)


def spawn(command: Sequence[str], environment: Mapping[str, str], log: Path) -> psutil.Popen:
    """Start a process that appends its output to `log`, and whose stdin stays open until `close`."""
    with log.open("ab") as file:
        return psutil.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=file, stderr=file, creationflags=_CREATION_FLAGS
        )


class Forked(psutil.Process):
    """A copy of this process that runs `function`, with pipes for stdin and stdout as a Popen has.

    It closes the pipes of its `siblings`, each of which would otherwise never see its stdin close.
    """

    def __init__(self, function: Callable[[], None], siblings: Sequence[Any]) -> None:
        (its_input, to_it), (from_it, its_output) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(to_it, "wb"), os.fdopen(from_it, "rb")
        if not (pid := os.fork()):
            try:
                for each in (self, *siblings):
                    each.stdin.close()
                    each.stdout.close()
                for stream, end in enumerate((its_input, its_output, os.open(os.devnull, os.O_WRONLY))):
                    os.dup2(end, stream)
                    os.close(end)
                sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
                sys.stdout, sys.stderr = (os.fdopen(each, "w", 1, "utf-8", "replace", closefd=False) for each in (1, 2))
                function()
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)  # it must never return into its parent's work
        os.close(its_input)
        os.close(its_output)
        super().__init__(pid)

    def poll(self) -> int | None:
        with suppress(psutil.TimeoutExpired):
            return self.wait(0)
        return None


def close(process: psutil.Popen | Forked, within: float) -> None:
    """Close a process's stdin, and kill it and its children if they have not ended `within` so many seconds."""
    with suppress(OSError):
        process.stdin.close()
    with suppress(psutil.NoSuchProcess):
        for late in psutil.wait_procs([process, *process.children()], within)[1]:
            late.kill()


def wait_for_closed_stdin() -> None:
    if sys.platform == "win32":
        import _winapi
        import msvcrt

        # A read that blocks would also block each library that looks at stdin as it loads, as NumPy does.
        with suppress(OSError):
            while True:
                _winapi.PeekNamedPipe(msvcrt.get_osfhandle(0))
                time.sleep(0.1)
    else:
        os.read(0, 1)


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def killing_signal(exit_code: int) -> str | None:
    """Return the name of the signal that an exit code stands for, if it stands for one."""
    return next((number.name for number in signal.Signals if number == -exit_code), None)
