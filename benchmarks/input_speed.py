"""The ImageNet input pipeline on one core against ImageFolder, interleaved in one run, and a large index's opening.

It needs ImageNet in class folders, of which a sample will do.
"""

import argparse
import itertools
import os
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

import psutil
import torch
from peers.photos import GEOMETRY, training_folder
from torch.utils.data import DataLoader

from classics.config.compose import Composer
from classics.config.overrides import keyed
from classics.data.imagenet import ImageNet
from classics.machine.imports import FOR_RUNS
from classics.training import build

BATCH = 32


def rate(batches: Iterable[object], count: int) -> float:
    first_and_rest = iter(batches)
    next(first_and_rest)
    start = time.perf_counter()
    return BATCH * sum(1 for _ in itertools.islice(first_and_rest, count)) / (time.perf_counter() - start)


def ours(family: str, *overrides: str) -> Iterable[object]:
    words = [
        f"recipe={family}_imagenet",
        "steps=1000000",
        f"batch_size={BATCH}",
        "machine.micro_batch=null",
        *overrides,
    ]
    return build.data(Composer("train").config(keyed(words))).train_batches()


def pipelines(rounds: int, count: int) -> None:
    print("| Recipe | ImageFolder | classics | Ratio | With `data.prepared=true` | Ratio |\n|---|--:|--:|--:|--:|--:|")
    for family in GEOMETRY:
        loader = DataLoader(training_folder(str(ImageNet().train.listing.root), family), BATCH, True, drop_last=True)
        stock = itertools.chain.from_iterable(itertools.repeat(loader))
        paths = stock, ours(family), ours(family, "data.prepared=true")
        rates = list(zip(*([rate(path, count) for path in paths] for _ in range(rounds)), strict=True))
        usual, *faster = (round(statistics.median(each)) for each in rates)
        cells = [f"{usual:,}", *(f"{each:,} | {each / usual:.2f}×" for each in faster)]
        print(f"| {family} | {' | '.join(cells)} |", flush=True)


def index(files: int) -> None:
    """Links to a few photos stand in for the files."""
    photo = ImageNet().train.listing.read(0)
    with tempfile.TemporaryDirectory() as root:
        os.environ["XDG_CACHE_HOME"] = f"{root}/cache"
        for number in range(1000):
            for split, size in (("train", files // 1000), ("val", 50)):
                (folder := Path(root, split, f"n{number:08}")).mkdir(parents=True)
                (folder / "0.JPEG").write_bytes(photo)
                for image in range(1, size):
                    os.link(folder / "0.JPEG", f"{folder}/{folder.name}_{image}.JPEG")
        for attempt in ("first", "second"):
            start, data = time.perf_counter(), ImageNet(root)
            assert data.digest
            print(f"Opening {data.sizes[0]:,} files, the {attempt} time: {time.perf_counter() - start:.1f} s")
        batches = ours("resnet", f"data.root={root}")
        for tenth in range(11):
            rate(batches, 30)
            if tenth in (1, 10):
                megabytes = psutil.Process().memory_info().rss / 1e6
                print(f"Memory after {(tenth + 1) * 31 * BATCH:,} images: {megabytes:,.0f} MB")


if __name__ == "__main__":
    if FOR_RUNS.keys() - os.environ.keys():  # as in a run's process. ImageFolder gets it too
        os.execve(sys.executable, sys.orig_argv, os.environ | FOR_RUNS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--batches", type=int, default=6)
    parser.add_argument("--files", type=int, default=1_281_000, help="0 skips the index")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    if arguments.rounds:
        pipelines(arguments.rounds, arguments.batches)
    if arguments.files:
        index(arguments.files)
