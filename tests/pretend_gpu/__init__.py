"""A pretend GPU: it runs the unchanged product on `cuda` tensors, on a machine that has none.

runtime.c         stands in for the CUDA runtime and NVML. Its memory is the host's
pretend_cuda.py   checks each operation as CUDA would, computes it on the CPU, and counts operations and waits
pretend_graphs.py records and replays those operations, in place of CUDA graphs
pretend_apple.py  refuses, on request, what Apple's GPU would
sitecustomize.py  puts these into every process, so that workers and ranks have it too
in_process.py     runs many commands in one process, which saves loading torch for each

It shows nothing about speed, real kernels, cuDNN, NCCL or Triton, and cannot run under `torch.inference_mode`.
"""

import atexit
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import pytest
import torch

HERE = Path(__file__).parent
H100, T4 = 90, 75  # compute capabilities. A T4 has no bf16


def environment(sm=H100, gpus=1, gigabytes=16, old_driver=False, apple=False):
    """Return the variables that give a new process pretend GPUs. Skip the test where that cannot be done.

    With `old_driver`, NVML sees the GPUs and CUDA does not. Add PRETEND_LOG=FILE for each worker's counts.
    """
    if sys.platform != "linux" or not shutil.which("gcc") or not (torch.version.cuda or "").startswith("13."):
        pytest.skip("the pretend GPU needs Linux, gcc and torch's CUDA 13 wheel")
    return {
        "LD_PRELOAD": " ".join(_libraries()),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(HERE), os.environ.get("PYTHONPATH")])),
        "CUDA_VISIBLE_DEVICES": ",".join(map(str, range(gpus))),
        "CXX": "no-compiler",  # Triton's kernels cannot be pretended
        "PRETEND_SM": str(sm),
        "PRETEND_GPUS": str(gpus),
        "PRETEND_APPLE": str(int(apple)),
        "PRETEND_GB": str(gigabytes),
        "PRETEND_OLD_DRIVER": str(int(old_driver)),
    }


def run_commands(commands, folder, **gpu):
    """Run `commands`, a dict by name, one after another in `folder`. Return each one's outcome: see in_process.py."""
    isolation = {"CLASSICS_DATA": str(folder / "data"), "XDG_CACHE_HOME": str(folder / ".cache")}
    isolation |= {"OMP_NUM_THREADS": "1", "HF_HUB_OFFLINE": "1", "WANDB_MODE": "offline"}
    done = subprocess.run(
        [sys.executable, HERE / "in_process.py", json.dumps(commands)],
        cwd=folder,
        env=os.environ | isolation | environment(**gpu),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads((folder / "outcomes.json").read_text())


def assert_all_ran(outcomes):
    failed = {name: each for name, each in outcomes.items() if each["code"] != 0 or not each["launches"]}
    assert not failed, "\n".join(f"{name}: {each['code']}\n{each['output'][-2000:]}" for name, each in failed.items())


@cache
def _libraries():
    """Build runtime.c into a temporary folder, under the two names that torch asks for."""
    folder = Path(tempfile.mkdtemp(prefix="pretend-gpu-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    paths = [folder / name for name in ("libcuda.so.1", "libnvidia-ml.so.1")]
    for path in paths:
        flags = ["-w", "-shared", "-fPIC", f"-Wl,-soname,{path.name}"]
        subprocess.run(["gcc", *flags, "-o", path, HERE / "runtime.c"], check=True)
    return [str(path) for path in paths]
