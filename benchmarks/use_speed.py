"""`classics predict` and `classics sample` against the stock and tuned scripts, interleaved in one run.

For DDPM, an example is one step of one image.
"""

import itertools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from cases import CASES
from stock_data import train_folder
from train_speed import CLASSICS, Timing, interleaved, run, train_command, watch

BATCH = 16
BATCHES = {"AlexNet": 24, "VGG-16": 4, "GoogLeNet": 8, "ResNet-50": 6, "DenseNet-121": 6, "ViT-B/16": 3}
SAMPLING_STEPS = 8
BASELINE = [sys.executable, str(Path(__file__).with_name("use_baseline.py"))]


def predicting(command: list[str]) -> Timing:
    """The rate from the first batch's last line to the last line of all."""
    lines, seconds, peak = watch(command)
    return Timing((len(lines) - BATCH) / (lines[-1][0] - lines[BATCH - 1][0]), seconds, peak)


def compare_predicting(net: str, rounds: int, scale: float) -> dict[str, list[Timing]]:
    with tempfile.TemporaryDirectory() as scratch:
        (folder := Path(scratch, "photos/all")).mkdir(parents=True)
        count = BATCH * max(2, round(scale * BATCHES[net]))
        for number, path in zip(range(count), itertools.cycle(Path(train_folder()).glob("*/*")), strict=False):
            (folder / f"{number}.jpg").symlink_to(path)
        weights = f"hf:{CASES[net].published}"
        if not CASES[net].published:
            subprocess.run([*train_command(net, 1, scratch), "batch_size=2"], check=True, capture_output=True)
            weights = str(next(Path(scratch).glob("*/weights.safetensors")))
        paths = {
            "stock": lambda: predicting([*BASELINE, "stock", net, str(folder.parent)]),
            "tuned": lambda: predicting([*BASELINE, "tuned", net, str(folder.parent)]),
            "classics": lambda: predicting([*CLASSICS, "predict", f"weights={weights}", f"images={folder}"]),
        }
        return interleaved(paths, rounds)


def compare_sampling(rounds: int, steps: int) -> dict[str, list[Timing]]:
    def baseline(variant: str) -> Timing:
        lines, seconds, peak = watch([*BASELINE, variant, "DDPM", str(steps)])
        return Timing(BATCH * steps / float(lines[-1][1]), seconds, peak)

    def classics() -> Timing:
        """From the file that it writes before it draws to its grid."""
        with tempfile.TemporaryDirectory() as out:
            order = ["weights=hf:google/ddpm-cifar10-32", f"n={BATCH}", f"steps={steps}", f"out={out}"]
            _, seconds, peak = watch([*CLASSICS, "sample", *order])
            start, end = (next(Path(out).glob(f"*/{name}")).stat().st_mtime for name in ("sampling.json", "grid.png"))
        return Timing(BATCH * steps / (end - start), seconds, peak)

    return interleaved(
        {"stock": lambda: baseline("stock"), "tuned": lambda: baseline("tuned"), "classics": classics}, rounds
    )


def compare(net: str, rounds: int, scale: float) -> dict[str, list[Timing]]:
    if net == "DDPM":
        return compare_sampling(rounds, max(1, round(scale * SAMPLING_STEPS)))
    return compare_predicting(net, rounds, scale)


if __name__ == "__main__":
    os.environ["PYTHONUNBUFFERED"] = "1"
    run(__doc__, [*BATCHES, "DDPM"], compare)
