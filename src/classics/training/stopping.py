"""Lets a run end between two steps, on a signal or when its parent has gone."""

import os
import signal
import threading

from classics.machine import processes

STOPPED = 143  # the exit code
GRACE_SECONDS = 60.0


class Stopped(Exception):
    """The run has saved its state and ends early."""


class Stop:
    """Notes a request to stop. Saving from inside a signal handler would catch a step half done, and hang DDP."""

    def __init__(self) -> None:
        self.requested = False
        self.work_at_stake = False

    def on_signals(self) -> None:
        for number in processes.STOP_SIGNALS:
            signal.signal(number, lambda *_: self.request())

    def on_closed_stdin(self) -> None:
        def watch() -> None:
            processes.wait_for_closed_stdin()
            self.request()

        threading.Thread(target=watch, daemon=True).start()

    def request(self) -> None:
        if not self.work_at_stake:
            os._exit(STOPPED)
        if not self.requested:
            self.requested = True
            deadline = threading.Timer(GRACE_SECONDS, os._exit, [STOPPED])
            deadline.daemon = True
            deadline.start()


class NoStop(Stop):
    """For a run in the user's own process, where Ctrl-C belongs to the debugger."""

    def on_signals(self) -> None:
        pass
