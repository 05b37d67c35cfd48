"""Every GPU test and benchmark, in under 8 minutes. Needs CIFAR-10. Figures go to gpu-check.json."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

import torch
from features import RESNET_20, training
from timing import OUT, peer, timed

from classics.data.cifar10 import CIFAR10
from classics.machine.system import cores

LIMIT_SECONDS = 460
GOALS = {"seconds_for_64k_steps": 100, "over_stock": 4, "over_tuned": 2, "minutes_for_ten_nets": 20}
PAPER_EXAMPLES = 64_000 * 128
# At the paper's rate, plain-110 may diverge.
TEN_NETS = "recipe=resnet_cifar model.depth=20,32,44,56,110 model.shortcut=none,A optimizer.lr=0.001"


TESTS = "tests/training/test_gpu_path.py"


def gpu_tests() -> dict:
    workers = str(min(8, cores()))
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-m", "gpu", "-n", workers, TESTS], cwd=Path(__file__).parents[1]
    )
    if done.returncode:
        raise RuntimeError(f"pytest exited with code {done.returncode}")
    return {"passed": True}


def stages(steps: int, runs: int) -> dict[str, Callable[[], dict]]:
    def baseline(variant: str) -> dict:
        arguments = {"family": "resnet20", "steps": steps, "batch_size": 128, "workers": min(8, cores())}
        return asdict(timed(peer("train", variant, job="train", **arguments)))

    def ours(steps: int, overrides: str, graphed: bool = True) -> dict:
        """Time a sweep. One that was to replay CUDA graphs and did not is an error, with the reason from its log."""
        graphed = graphed and torch.cuda.is_available()
        with tempfile.TemporaryDirectory() as out:
            command = training(f"{overrides} machine.compile={str(graphed).lower()}", steps, 128)
            timing = timed([word.replace(OUT, out) for word in command])
            results = {path.parent: json.loads(path.read_text()) for path in Path(out).glob("*/result.json")}
            for folder, result in results.items():
                if graphed and not result["hardware"]["compiled"]:
                    raise RuntimeError(f"{folder.name} ran eagerly: {(folder / 'log.txt').read_text()[-1000:]}")
        rates = [result["examples_per_second"] for result in results.values()]
        return asdict(timing) | {"examples_per_second": sum(rates), "slowest_run": min(rates)}

    return {
        "stock": lambda: baseline("stock"),
        "tuned": lambda: baseline("tuned"),
        "eager": lambda: ours(steps, RESNET_20, graphed=False),
        "compiled": lambda: ours(5 * steps, RESNET_20),
        "tests": gpu_tests,
        "ten_nets": lambda: ours(steps, f"{TEN_NETS} jobs={10 if torch.cuda.is_available() else runs}"),
    }


def reached(measured: dict[str, dict]) -> dict[str, float]:
    """Return the figures that have goals. Both times are extrapolated, and leave out start-up and tests.

    The ten nets run at once, so the slowest sets their time.
    """
    rate = {name: stage["examples_per_second"] for name, stage in measured.items() if "examples_per_second" in stage}
    if not {"stock", "tuned", "eager"} <= rate.keys():
        return {}
    best = max(rate["eager"], rate.get("compiled", 0))
    figures = {
        "seconds_for_64k_steps": PAPER_EXAMPLES / best,
        "over_stock": best / rate["stock"],
        "over_tuned": best / rate["tuned"],
    }
    if "ten_nets" in rate:
        figures["minutes_for_ten_nets"] = PAPER_EXAMPLES / measured["ten_nets"]["slowest_run"] / 60
    return figures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path(os.environ.get("OUT", "."), "gpu-check.json"))
    parser.add_argument("--rehearse", action="store_true", help="try this script itself on a CPU, with a few steps")
    parser.add_argument("--only", nargs="+", choices=list(stages(0, 0)), help="run these stages and no others")
    arguments = parser.parse_args()
    if not torch.cuda.is_available() and not arguments.rehearse:
        sys.exit("make gpu-check needs a CUDA device, and none is visible.")
    CIFAR10().read()  # a download is no part of the time limit

    def out_of_time(*_: object) -> None:
        raise TimeoutError("the time limit was reached")

    signal.signal(signal.SIGALRM, out_of_time)
    deadline = time.monotonic() + LIMIT_SECONDS
    device = torch.cuda.get_device_name() if torch.cuda.is_available() else "CPU rehearsal"
    measured: dict[str, dict] = {}
    for name, stage in (stages(2, 2) if arguments.rehearse else stages(1000, min(8, cores()))).items():
        if arguments.only and name not in arguments.only:
            continue
        signal.alarm(max(1, int(deadline - time.monotonic())))
        try:
            measured[name] = stage()
        except (RuntimeError, TimeoutError) as error:
            measured[name] = {"error": str(error)}
        signal.alarm(0)
        print(name, measured[name], flush=True)
        figures = {"device": device, "torch": torch.__version__, "goals": GOALS, "reached": reached(measured)}
        arguments.out.write_text(json.dumps(figures | {"stages": measured}, indent=1) + "\n")
    print(f"Wrote {arguments.out}")
    return any("error" in stage for stage in measured.values())


if __name__ == "__main__":
    sys.exit(main())
