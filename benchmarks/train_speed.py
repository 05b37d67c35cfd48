"""`classics train` against the stock and tuned scripts, interleaved in one run. Needs CIFAR-10."""

import argparse
import json
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

CLASSICS = [sys.executable, "-m", "classics"]


@dataclass(frozen=True)
class Timing:
    examples_per_second: float
    seconds: float  # of the whole command
    peak_bytes: int  # summed over its processes


def watch(command: list[str]) -> tuple[str, float, int]:
    """A command's output, wall time and peak memory."""
    start, peak = time.perf_counter(), 0
    with tempfile.TemporaryFile("w+") as output:
        process = psutil.Popen(command, stdout=output)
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
        output.seek(0)
        return output.read(), time.perf_counter() - start, peak


def baseline(variant: str, depth: int, steps: int, workers: int) -> Timing:
    script = str(Path(__file__).with_name("baseline.py"))
    text, seconds, peak = watch(
        [sys.executable, script, variant, f"--depth={depth}", f"--steps={steps}", f"--workers={workers}"]
    )
    return Timing(json.loads(text)["examples_per_second"], seconds, peak)


def classics(depth: int, steps: int, *overrides: str) -> Timing:
    """The baselines test nothing, so the final test is kept to one batch."""
    with tempfile.TemporaryDirectory() as out:
        settings = [f"model.depth={depth}", f"steps={steps}", "data.test_size=128", f"out={out}", *overrides]
        _, seconds, peak = watch([*CLASSICS, "train", "recipe=resnet_cifar", *settings])
        rates = [json.loads(path.read_text())["examples_per_second"] for path in Path(out).glob("*/result.json")]
    return Timing(sum(rates), seconds, peak)


def compare(depth: int, steps: int, rounds: int, workers: int, overrides: list[str]) -> dict[str, list[Timing]]:
    timings: dict[str, list[Timing]] = {"stock": [], "tuned": [], "classics": []}
    for _ in range(rounds):
        for variant, found in timings.items():
            found.append(
                classics(depth, steps, *overrides)
                if variant == "classics"
                else baseline(variant, depth, steps, workers)
            )
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", help="for classics, such as machine.compile=true")
    parser.add_argument("--depths", type=int, nargs="+", default=[20, 56])
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--workers", type=int, default=2, help="DataLoader workers of the baselines")
    arguments = parser.parse_args()
    print("| Net | Path | Examples/s | classics is faster by (range) | Whole command | Peak memory |")
    print("|---|---|--:|--:|--:|--:|")
    for depth in arguments.depths:
        timings = compare(depth, arguments.steps, arguments.rounds, arguments.workers, arguments.overrides)
        for variant, found in timings.items():
            pairs = zip(timings["classics"], found, strict=True)
            ratios = [ours.examples_per_second / theirs.examples_per_second for ours, theirs in pairs]
            faster = f"{statistics.median(ratios):.2f}× ({min(ratios):.2f}–{max(ratios):.2f})"
            cells = [
                f"ResNet-{depth}",
                variant,
                f"{statistics.median(each.examples_per_second for each in found):,.0f}",
                "" if variant == "classics" else faster,
                f"{statistics.median(each.seconds for each in found):.0f} s",
                f"{max(each.peak_bytes for each in found) / 1e9:.1f} GB",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
