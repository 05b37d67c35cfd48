"""One command's time and memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from classics.data.images import data_folder

OUT = "{out}"  # in a command, stands for an empty folder


@dataclass(frozen=True)
class Timing:
    seconds: float  # of the whole command
    peak_bytes: int  # over its processes, with what they share counted once
    examples_per_second: float | None  # by the command's own clock, summed over its runs


def classics(*words: object) -> list[str]:
    return [sys.executable, "-m", "classics", *" ".join(map(str, words)).split()]


def peer(script: str, variant: str, **arguments: object) -> list[str]:
    return [sys.executable, str(Path(__file__).parent / f"peers/{script}.py"), variant, json.dumps(arguments)]


def timed(*commands: list[str]) -> Timing:
    """Several commands run at once, and share the cores."""
    environment = os.environ | {"CLASSICS_DATA": str(data_folder()), "HF_HUB_OFFLINE": "1"}
    if commands[1:]:
        environment["OMP_NUM_THREADS"] = str(max(1, psutil.cpu_count(logical=False) // len(commands)))
    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryFile("w+") as log, ExitStack() as stack:
        start, peak = time.perf_counter(), 0
        processes = []
        for command in commands:
            words = [word.replace(OUT, out) for word in command]
            processes.append(stack.enter_context(subprocess.Popen(words, env=environment, stdout=log, stderr=log)))
            stack.callback(processes[-1].terminate)
        while running := [process for process in processes if process.poll() is None]:
            with suppress(psutil.Error):
                peak = max(peak, sum(each.memory_full_info().pss for each in psutil.Process().children(recursive=True)))
            with suppress(subprocess.TimeoutExpired):
                running[0].wait(0.7)
        seconds = time.perf_counter() - start
        log.seek(0)
        lines = log.readlines()
        if any(process.returncode for process in processes):
            raise RuntimeError(f"{' '.join(words)} failed: {''.join(lines[-10:])}")
        reports = [line for line in lines if line.startswith('{"examples_per_second"')]
        reports += [path.read_text() for path in Path(out).glob("*/result.json")]
    return Timing(seconds, peak, sum(json.loads(each)["examples_per_second"] or 0 for each in reports) or None)
