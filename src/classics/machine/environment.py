"""Mends the environment variables that a notebook, a container, a scheduler or a locale has left a command with."""

import getpass
import os
import sys

from classics.machine import cluster
from classics.machine.imports import FOR_RUNS


def settle() -> None:
    """Set the variables that this process and its children need. Call it before any large library has loaded."""
    os.environ["PYTHONSAFEPATH"] = "1"  # no process that we start may import from the current folder
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.pop("MPLBACKEND", None)  # matplotlib fails to import if it lacks a notebook's backend
    if sys.platform == "win32":
        os.environ.setdefault("USE_LIBUV", "0")  # torch's Windows builds lack it, and DDP would ask for it
    try:
        getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name, and torch names a cache by it
        os.environ["USER"] = "nameless"
    cluster.settle()


def restart_if_needed(runs_a_net: bool) -> None:
    """Replace this process by the same command, if it lacks a setting that only counts when a process starts."""
    needed: dict[str, str] = {}
    if runs_a_net and sys.platform == "linux":
        needed |= {name: value for name, value in FOR_RUNS.items() if name not in os.environ}
    if sys.getfilesystemencoding() == "ascii" and os.environ.get("PYTHONUTF8") != "1":  # never so on Windows
        needed["PYTHONUTF8"] = "1"
    if needed:
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | needed)
