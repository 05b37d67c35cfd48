"""What the operating system gives this process: its cores, its memory and a compiler."""

import ctypes
import gc
import os
import platform
import shutil
import sysconfig
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

import joblib
import psutil

CGROUPS = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")


def cores() -> int:
    """Count the physical cores, within a container's quota and OMP_NUM_THREADS."""
    return within_thread_limit(allowed_cores())


def allowed_cores() -> int:
    """Count the physical cores that this process may run on, within a container's quota."""
    return joblib.cpu_count(only_physical_cores=True)


def within_thread_limit(threads: int) -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(threads, int(limit)) if limit.isdigit() else threads)


def memory() -> int:
    """Return the bytes of memory, within the limit of a container or of a scheduler's job."""
    limits = (int(text) for path in _memory_limit_files() if (text := _read(path)).isdigit())
    return min([psutil.virtual_memory().total, *limits])


def release_memory() -> None:
    """Give the system back what this process has freed. glibc would keep it for later."""
    gc.collect()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def _memory_limit_files() -> Iterator[Path]:
    """Yield where cgroups v2 and v1 would keep a limit: in this process's own groups, and in all above them."""
    entries = (line.split(":", 2) for line in _read(OWN_CGROUPS).splitlines())
    own = [name for _, controller, name in entries if controller in ("", "memory")]
    for group in (PurePosixPath(name.lstrip("/")) for name in ("", *own)):
        for folder in (group, *group.parents):
            yield CGROUPS / folder / "memory.max"
            yield CGROUPS / "memory" / folder / "memory.limit_in_bytes"


def _read(path: Path) -> str:
    """Return the text of one of the kernel's files, or nothing where it is missing or hidden."""
    try:
        return path.read_text("utf-8", "replace").strip()
    except OSError:
        return ""


def has_compiler() -> bool:
    usual = {"Darwin": "clang++", "Windows": "cl"}.get(platform.system(), "g++")
    compiler = shutil.which(os.environ.get("CXX", usual))
    return compiler is not None and Path(sysconfig.get_path("include"), "Python.h").exists()


def processor_name() -> str:
    lines = _read(Path("/proc/cpuinfo")).splitlines()
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())
