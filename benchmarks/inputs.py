"""The files that the timed commands read. Each is made once, and none of that is timed."""

import itertools
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import yaml
from huggingface_hub import snapshot_download
from huggingface_hub.utils import disable_progress_bars
from timing import classics

from classics.data.cifar10 import CIFAR10
from classics.data.imagenet import ImageNet
from classics.data.mnist import MNIST
from classics.weights.sources import open_source

_SCRATCH = tempfile.TemporaryDirectory()
SCRATCH = Path(_SCRATCH.name)


@cache
def small_sets() -> None:
    CIFAR10().read()
    MNIST().read()


@cache
def imagenet(split: str) -> str:
    return str(getattr(ImageNet().whole, split).listing.root)


@cache
def published(repository: str) -> str:
    open_source(f"hf:{repository}")
    return f"hf:{repository}"


@cache
def ddpm() -> str:
    disable_progress_bars()
    snapshot_download("google/ddpm-cifar10-32", allow_patterns=["*.json", "*.safetensors"])  # diffusers reads more
    return "hf:google/ddpm-cifar10-32"


@cache
def trained(recipe: str) -> Path:
    command = classics(f"train recipe={recipe} steps=16 data.test_size=100 out={SCRATCH / recipe}")
    subprocess.run(command, check=True, capture_output=True)
    return next((SCRATCH / recipe).glob("*/result.json")).parent


@cache
def photos(count: int) -> Path:
    """Links to validation images, in two class folders."""
    originals = itertools.cycle(sorted(Path(imagenet("test")).glob("*/*")))
    for number, original in zip(range(count), originals, strict=False):
        (folder := SCRATCH / f"photos{count}/{number % 2}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number}.jpg").symlink_to(original)
    return folder.parent


@cache
def picture() -> Path:
    CIFAR10().whole.test.picture(777).image.save(SCRATCH / "picture.png")
    return SCRATCH / "picture.png"


@cache
def arrays(count: int) -> Path:
    train = CIFAR10().whole.train[:count]
    np.savez(SCRATCH / f"{count}.npz", images=train.images, labels=train.labels)
    return SCRATCH / f"{count}.npz"


@cache
def bit_file(size: int) -> Path:
    command = classics(f"send weights={ddpm()} image={picture()} bytes={size} out={SCRATCH}/{size}.bits")
    subprocess.run(command, check=True, capture_output=True)
    return SCRATCH / f"{size}.bits"


@cache
def sweep(count: int) -> Path:
    """Copies of one run's records, as ten seeds of each depth."""
    run = trained("resnet_cifar")
    config = yaml.safe_load((run / "config.yaml").read_text())
    for number in range(count):
        copy = SCRATCH / f"sweep{count}/{number}"
        shutil.copytree(run, copy, ignore=shutil.ignore_patterns("*.ckpt", "*.safetensors"))
        config["model"]["depth"], config["seed"] = 8 + 6 * (number // 10), number % 10
        (copy / "config.yaml").write_text(yaml.safe_dump(config))
    return copy.parent
