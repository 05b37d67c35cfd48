"""What the usual scripts share. Each is run as `python SCRIPT stock|tuned JSON`, and imports only what it needs.

stock  fp32, torchvision's transforms and a DataLoader
tuned  the same with autocast, channels-last and a fused optimiser
"""

import json
import multiprocessing
import os
import sys
import time
from collections.abc import Callable

import torch

TUNED = sys.argv[1] == "tuned"
DATA = os.environ["CLASSICS_DATA"]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
LAYOUT = torch.channels_last if TUNED else torch.contiguous_format
torch.backends.cudnn.benchmark = True
if sys.platform == "linux":
    multiprocessing.set_start_method("fork")  # or from Python 3.14 on, each of a loader's workers loads torch again


def autocast() -> torch.autocast:
    if DEVICE == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.autocast(DEVICE, torch.bfloat16 if native else torch.float16, enabled=TUNED)
    native = torch.backends.cpu.get_cpu_capability() == "AVX512" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE, torch.bfloat16, enabled=TUNED and native)


def report(examples: int, since: float, **results: float) -> None:
    print(json.dumps({"examples_per_second": examples / (time.perf_counter() - since)} | results))


def run(*jobs: Callable[..., None]) -> None:
    """The JSON names one of the `jobs`, and gives its arguments."""
    arguments = json.loads(sys.argv[2])
    {job.__name__: job for job in jobs}[arguments.pop("job")](**arguments)
