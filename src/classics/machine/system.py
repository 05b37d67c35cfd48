"""What the operating system gives this process: its cores, its memory and a compiler."""

import os
import platform
import shutil
import sysconfig
from pathlib import Path

import joblib
import psutil


def cores() -> int:
    """Count the physical cores, within a container's quota and OMP_NUM_THREADS."""
    available = joblib.cpu_count(only_physical_cores=True)
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(available, int(limit))) if limit.isdigit() else available


def memory() -> int:
    limit = Path("/sys/fs/cgroup/memory.max")
    text = limit.read_text().strip() if limit.exists() else ""
    return min(psutil.virtual_memory().total, int(text) if text.isdigit() else 1 << 62)


def has_compiler() -> bool:
    compiler = shutil.which(os.environ.get("CXX", "clang++" if platform.system() == "Darwin" else "g++"))
    return compiler is not None and Path(sysconfig.get_path("include"), "Python.h").exists()


def processor_name() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())
