"""Users' models, and ways to watch real processes."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import torch
from PIL import Image

ROOT = Path(__file__).parents[1]

NETS = """
import os, random, time
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, in_channels, num_classes, batch_norm=True, dropout=0.2, nan_from=None, raise_from=None):
        super().__init__()
        self.conv = nn.Conv2d(in_channels, 8, 3, padding=1)
        self.norm = nn.BatchNorm2d(8) if batch_norm else nn.Identity()
        self.drop, self.fc = nn.Dropout(dropout), nn.Linear(8 * 64, num_classes)
        self.register_buffer("passes", torch.zeros((), dtype=torch.int64))
        self.nan_from, self.raise_from = nan_from, raise_from

    def forward(self, x):
        y = self.fc(self.drop(self.norm(self.conv(x)).relu()).view(len(x), -1))
        if self.training:
            self.passes += 1
            if os.path.exists("slow"):
                time.sleep(0.05)
            if self.raise_from and self.passes >= self.raise_from:
                raise RuntimeError("a bug in the model")
            if self.nan_from and self.passes >= self.nan_from:
                return y * float("nan")
            return y * (1 + self.drop.p * random.random())
        return y


def Flat():
    return nn.Sequential(nn.Flatten(), nn.Linear(64, 10))
"""
OWN = ["budget=smoke", "model=custom", "model._target_=nets.Net"]


def write_nets():
    Path("nets.py").write_text(NETS)


COLOURS = {"red": (200, 40, 40), "green": (40, 200, 40), "blue": (40, 40, 200)}


def photo(path, colour="red", size=(48, 40), seed=0, **options):
    """A noisy patch of one colour."""
    noise = np.random.default_rng(seed).integers(-30, 30, (size[1] // 4 + 1, size[0] // 4 + 1, 3))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray((noise + COLOURS[colour]).astype(np.uint8)).resize(size).save(path, **options)
    return Path(path)


def photos(root="photos", **counts):
    for colour, count in counts.items():
        for number in range(count):
            photo(f"{root}/{colour}/{number}.jpg", colour, seed=number)
    return root


def small_imagenet():
    for split in ("train", "val"):
        for label, colour in enumerate(COLOURS):
            photo(f"data/imagenet/{split}/n{label:08}/{split}{label}.JPEG", colour)


def only_run(out="runs"):
    (config,) = Path(out).rglob("config.yaml")
    return config.parent


def result(folder):
    return json.loads((folder / "result.json").read_text())


def saved(folder):
    return torch.load(folder / "last.ckpt", weights_only=True)


def assert_same_run(a, b):
    """Bit for bit: weights, curves, metrics and the optimiser's state."""
    for name in ("weights.safetensors", "metrics.csv"):
        assert (a / name).read_bytes() == (b / name).read_bytes(), name
    assert result(a)["metrics"] == result(b)["metrics"]
    states = [[each["state"] for each in saved(folder)["optimizer_states"]] for folder in (a, b)]
    torch.testing.assert_close(*states, rtol=0, atol=0)


def spawn(*words, through=(sys.executable,), env=None):
    """The real command, in a process group of its own as under a shell."""
    return subprocess.Popen(
        [*through, "-m", "classics", *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        env=os.environ | (env or {}),
        start_new_session=True,
    )


def finish(process, code=0):
    output, _ = process.communicate(timeout=150)
    logs = "".join(path.read_text()[-2000:] for path in Path().rglob("log.txt"))
    assert process.returncode == code, output + logs
    return output


def wait_until(condition, seconds=120, healthy=True):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "timed out"
        assert not [path.read_text() for path in Path().rglob("failure.json") if healthy]
        time.sleep(0.05)
    return found


def wait_for_step(step, out="runs"):
    """The folder of the first unfinished run that has got this far."""

    def reached():
        for path in Path(out).rglob(".progress"):
            if json.loads(path.read_text())["step"] >= step and not (path.parent / "result.json").exists():
                return path.parent
        return None

    return wait_until(reached)


def processes_here():
    """Live processes, other than this one and its tools, that work in the test's folder."""
    return [
        process
        for process in psutil.process_iter(["cwd", "status", "cmdline"])
        if process.info["cwd"] == str(Path.cwd())
        and process.info["status"] != psutil.STATUS_ZOMBIE
        and any(word.startswith(("classics", "submitit")) for word in process.info["cmdline"] or ())
    ]


def workers():
    """The processes of runs, which are those that print into a log."""
    return [each for each in processes_here() if Path(f"/proc/{each.pid}/fd/1").resolve().name == "log.txt"]


def stop_after(inline, steps):
    """Make inline runs stop after this many of Lightning's steps. Returns the switch that does not."""

    class Switch(inline.switch):
        asked = 0

        @property
        def requested(self):
            self.asked += 1
            return self.asked >= steps

    inline.switch, before = Switch, inline.switch
    return before
