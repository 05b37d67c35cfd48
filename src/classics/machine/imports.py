"""Loading torch and Lightning, which is most of a short command's time."""

import atexit
import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module

# glibc hands large blocks back to the kernel at once, so each step would fault its activations in afresh.
# Keep them instead, in huge pages. Other C libraries ignore this. It counts only when a process starts.
_MALLOC = {"mmap_threshold": 1 << 30, "trim_threshold": 1 << 36, "hugetlb": 1}
FOR_RUNS = {
    "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items()),
    "OPENBLAS_NUM_THREADS": "1",  # or NumPy starts threads as it loads, after which a fork is unsafe
}
if "OMP_WAIT_POLICY" not in os.environ:
    # A thread that waits for another would spin 30 times as long, and beside a busy program take that one's core.
    FOR_RUNS["GOMP_SPINCOUNT"] = "10000"


def load_libraries(module: str) -> None:
    """Import `module` with the garbage collector off, which would walk the libraries' objects again and again."""
    gc.disable()
    try:
        with _lazy_torchmetrics():
            import_module(module)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.unfreeze)  # or Triton would report its objects as leaked


@contextmanager
def _lazy_torchmetrics() -> Iterator[None]:
    """From Python 3.15 on, put off what torchmetrics imports for its other metrics, such as transformers and pyplot."""
    if sys.version_info < (3, 15):
        yield
    else:
        mode, choice = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
        sys.set_lazy_imports_filter(lambda importer, *_: str(importer).partition(".")[0] == "torchmetrics")
        sys.set_lazy_imports("all")
        try:
            yield
        finally:
            sys.set_lazy_imports(mode)
            sys.set_lazy_imports_filter(choice)
