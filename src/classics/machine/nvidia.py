"""Finds the NVIDIA GPUs that the installed torch can use, and says why if it can use none."""

import os
import re
import shutil
import subprocess
import warnings
from functools import cache

import torch

CUDA_12_WHEEL = "pip install --force-reinstall torch torchvision --index-url https://download.pytorch.org/whl/cu126"
NEWEST_WHEEL = "pip install --upgrade torch torchvision"


def usable() -> list[str]:
    """Return the visible GPUs, as CUDA_VISIBLE_DEVICES names them, or none if torch could not run on them."""
    count = 0 if problem() else torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else [str(index) for index in range(count)]


@cache
def problem() -> str | None:
    """Say in one line why a GPU that is there cannot be used, and which wheel would work.

    Such a GPU is then hidden from this process, or Lightning would reach for its random state even on the CPU.
    """
    if found := _diagnosis():
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    return found


def _diagnosis() -> str | None:
    if not torch.cuda.device_count():  # this asks the driver's own tool, which answers for any wheel
        if torch.version.cuda or not _query("name") or os.environ.get("CUDA_VISIBLE_DEVICES") == "":
            return None
        return "This torch was built without CUDA. For the GPU, install a CUDA build: see pytorch.org/get-started."
    try:
        with warnings.catch_warnings(action="ignore"):  # it warns of a card without kernels, which is told below
            torch.cuda.init()
    except RuntimeError as error:
        said = " ".join(str(error).split())
        if not (found := re.search(r"found version (\d+)", said)):
            return f"CUDA does not start here ({said[:200]})."
        major, minor = int(found[1]) // 1000, int(found[1]) % 1000 // 10
        cure = f"Update the driver, or: {CUDA_12_WHEEL}" if major == 12 else "Update the driver."
        return f"The NVIDIA driver is for CUDA {major}.{minor}, and this torch needs CUDA {torch.version.cuda}. {cure}"
    built = [re.fullmatch(r"(sm|compute)_(\d+)(\d)\w?", each) for each in torch.cuda.get_arch_list()]
    kernels = [(each[1], int(each[2]), int(each[3])) for each in built if each]
    for index in range(torch.cuda.device_count()) if kernels else ():
        card = torch.cuda.get_device_capability(index)
        # A compiled kernel runs on later cards of its own generation, and PTX on all later cards.
        if not any(
            (major, minor) <= card and (kind == "compute" or major == card[0]) for kind, major, minor in kernels
        ):
            wheel = CUDA_12_WHEEL if card < min(each[1:] for each in kernels) else NEWEST_WHEEL
            return f"This torch has no kernels for the {torch.cuda.get_device_name(index)}. For one that has: {wheel}"
    return None


def memory() -> int:
    """Return the bytes of the smallest visible GPU."""
    return min(torch.cuda.get_device_properties(index).total_memory for index in range(torch.cuda.device_count()))


def can_be_shared() -> bool:
    """Whether several processes may use one GPU. Some clusters allow only one."""
    return "Exclusive" not in _query("compute_mode")


def _query(field: str) -> str:
    if not (tool := shutil.which("nvidia-smi")):
        return ""
    answer = subprocess.run([tool, f"--query-gpu={field}", "--format=csv,noheader"], capture_output=True, text=True)
    return "" if answer.returncode else answer.stdout.strip()
