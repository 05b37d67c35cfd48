"""`classics train` against the stock and tuned scripts, interleaved in one run. Needs CIFAR-10 and MNIST."""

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
STEPS = {"ResNet-20": 60, "ResNet-56": 25, "VAE-20": 1000}
WORKERS = {"ResNet": 2, "VAE": 0}  # of the baselines' DataLoader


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


def baseline(variant: str, net: str, steps: int, workers: int) -> Timing:
    script = str(Path(__file__).with_name("baseline.py"))
    text, seconds, peak = watch([sys.executable, script, variant, net, f"--steps={steps}", f"--workers={workers}"])
    return Timing(json.loads(text)["examples_per_second"], seconds, peak)


def classics(net: str, steps: int, *overrides: str) -> Timing:
    """The baselines test nothing, so the test set is cut to one batch. Concurrent runs' rates are summed."""
    family, size = net.split("-")
    recipe, key = {"ResNet": ("resnet_cifar", "depth"), "VAE": ("vae_mnist", "latent")}[family]
    with tempfile.TemporaryDirectory() as out:
        settings = [f"recipe={recipe}", f"model.{key}={size}", f"steps={steps}", "data.test_size=128", f"out={out}"]
        _, seconds, peak = watch([*CLASSICS, "train", *settings, *overrides])
        rates = [json.loads(path.read_text())["examples_per_second"] for path in Path(out).glob("*/result.json")]
    return Timing(sum(rates), seconds, peak)


def compare(net: str, rounds: int, scale: float) -> dict[str, list[Timing]]:
    """A run this short is not compiled by itself, so it is also timed as a long run would be."""
    steps, workers = max(2, round(scale * STEPS[net])), WORKERS[net.split("-")[0]]
    paths = {
        "stock": lambda: baseline("stock", net, steps, workers),
        "tuned": lambda: baseline("tuned", net, steps, workers),
        "classics": lambda: classics(net, steps),
        "classics, compiled": lambda: classics(net, steps, "machine.compile=true"),
    }
    each_round = [{name: path() for name, path in paths.items()} for _ in range(rounds)]
    return {name: [timings[name] for timings in each_round] for name in paths}


def speed_up(ours: list[Timing], theirs: list[Timing]) -> str:
    ratios = [a.examples_per_second / b.examples_per_second for a, b in zip(ours, theirs, strict=True)]
    return f"{statistics.median(ratios):.2f}× ({min(ratios):.2f}–{max(ratios):.2f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nets", nargs="+", choices=STEPS, default=list(STEPS))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of steps")
    arguments = parser.parse_args()
    print("| Net | Path | Examples/s | Over stock | Over tuned | Whole command | Peak memory |")
    print("|---|---|--:|--:|--:|--:|--:|")
    for net in arguments.nets:
        timings = compare(net, arguments.rounds, arguments.scale)
        for path, found in timings.items():
            cells = [
                net,
                path,
                f"{statistics.median(each.examples_per_second for each in found):,.0f}",
                *(speed_up(found, timings[other]) if "classics" in path else "" for other in ("stock", "tuned")),
                f"{statistics.median(each.seconds for each in found):.0f} s",
                f"{max(each.peak_bytes for each in found) / 1e9:.1f} GB",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
