"""`classics train` against the stock and tuned scripts, interleaved in one run.

It needs CIFAR-10, MNIST, and ImageNet in class folders, of which a sample will do.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from cases import CASES

CLASSICS = [sys.executable, "-m", "classics"]
COMPILED = ("cifar_resnet", "vae")  # the families whose long runs are compiled


@dataclass(frozen=True)
class Timing:
    examples_per_second: float
    seconds: float  # of the whole command
    peak_bytes: int  # summed over its processes


def watch(command: list[str]) -> tuple[list[tuple[float, str]], float, int]:
    """A command's lines of output with their times, its wall time and its peak memory."""
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as process, ThreadPoolExecutor(1) as reader:
        lines = reader.submit(lambda: [(time.perf_counter(), line) for line in process.stdout])
        try:
            while process.poll() is None:
                with suppress(psutil.Error):
                    family = (process, *process.children(recursive=True))
                    peak = max(peak, sum(each.memory_info().rss for each in family))
                time.sleep(0.25)
        finally:
            if process.poll() is None:
                process.terminate()
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed")
        return lines.result(), time.perf_counter() - start, peak


def baseline(variant: str, net: str, steps: int, workers: int) -> Timing:
    script = str(Path(__file__).with_name("baseline.py"))
    lines, seconds, peak = watch([sys.executable, script, variant, net, f"--steps={steps}", f"--workers={workers}"])
    return Timing(json.loads(lines[-1][1])["examples_per_second"], seconds, peak)


def train_command(net: str, steps: int, out: str) -> list[str]:
    sizes = [f"steps={steps}", f"batch_size={CASES[net].batch_size}", "machine.micro_batch=null"]
    tests = ["data.test_size=2", f"eval.every={steps}"]
    return [*CLASSICS, "train", *CASES[net].overrides.split(), *sizes, *tests, f"out={out}"]


def classics(net: str, steps: int, *overrides: str) -> Timing:
    """The baselines test nothing, so the test is cut to two images. Concurrent runs' rates are summed."""
    with tempfile.TemporaryDirectory() as out:
        _, seconds, peak = watch([*train_command(net, steps, out), *overrides])
        rates = [json.loads(path.read_text())["examples_per_second"] for path in Path(out).glob("*/result.json")]
    return Timing(sum(rates), seconds, peak)


def compare(net: str, rounds: int, scale: float) -> dict[str, list[Timing]]:
    """A run this short is not compiled by itself, so it is also timed as a long run would be."""
    steps, workers = max(2, round(scale * CASES[net].steps)), CASES[net].workers
    paths = {
        "stock": lambda: baseline("stock", net, steps, workers),
        "tuned": lambda: baseline("tuned", net, steps, workers),
        "classics": lambda: classics(net, steps),
    }
    if CASES[net].family in COMPILED:
        paths["classics, compiled"] = lambda: classics(net, steps, "machine.compile=true")
    return interleaved(paths, rounds)


def interleaved(paths: dict[str, Callable[[], Timing]], rounds: int) -> dict[str, list[Timing]]:
    each_round = [{name: path() for name, path in paths.items()} for _ in range(rounds)]
    return {name: [timings[name] for timings in each_round] for name in paths}


def speed_up(ours: list[Timing], theirs: list[Timing]) -> str:
    ratios = [a.examples_per_second / b.examples_per_second for a, b in zip(ours, theirs, strict=True)]
    return f"{statistics.median(ratios):.2f}× ({min(ratios):.2f}–{max(ratios):.2f})"


def print_table(results: Iterable[tuple[str, dict[str, list[Timing]]]]) -> None:
    print("| Net | Path | Examples/s | Over stock | Over tuned | Whole command | Peak memory |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for net, timings in results:
        for path, found in timings.items():
            rate = statistics.median(each.examples_per_second for each in found)
            cells = [
                net,
                path,
                f"{rate:,.{1 if rate < 100 else 0}f}",
                *(speed_up(found, timings[other]) if "classics" in path else "" for other in ("stock", "tuned")),
                f"{statistics.median(each.seconds for each in found):.0f} s",
                f"{max(each.peak_bytes for each in found) / 1e9:.1f} GB",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


def run(description: str, nets: list[str], compare: Callable[[str, int, float], dict[str, list[Timing]]]) -> None:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--nets", nargs="+", choices=nets, default=nets)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of steps or images")
    arguments = parser.parse_args()
    print_table((net, compare(net, arguments.rounds, arguments.scale)) for net in arguments.nets)


if __name__ == "__main__":
    run(__doc__, list(CASES), compare)
