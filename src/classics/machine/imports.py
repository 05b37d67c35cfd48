"""Loading torch and Lightning, which is most of a short command's time."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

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
    """Import `module` quickly.

    The garbage collector is off meanwhile, since it would walk the libraries' objects again and again. Lightning needs
    little of torchmetrics, whose other metrics would load torchvision, most of SciPy and transformers. Those wait.
    """
    gc.disable()
    try:
        with _torchmetrics_on_demand():
            import_module(module)
    finally:
        gc.freeze()
        gc.enable()
        atexit.register(gc.unfreeze)  # or Triton would report its objects as leaked


if sys.version_info >= (3, 15):

    @contextmanager
    def _torchmetrics_on_demand() -> Iterator[None]:
        """Make every import within torchmetrics a lazy one."""
        mode, choice = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
        sys.set_lazy_imports_filter(lambda importer, *_: str(importer).partition(".")[0] == "torchmetrics")
        sys.set_lazy_imports("all")
        try:
            yield
        finally:
            sys.set_lazy_imports(mode)
            sys.set_lazy_imports_filter(choice)

else:

    @contextmanager
    def _torchmetrics_on_demand() -> Iterator[None]:
        """Put off torchmetrics' __init__.py until someone asks for more than the names that Lightning and we use."""
        homes = {"__version__": "__about__", "Metric": "metric", "MetricCollection": "collections"}
        homes["MeanMetric"] = "aggregation"
        spec: Any = find_spec("torchmetrics")
        package: Any = module_from_spec(spec)

        def find(name: str) -> Any:
            import_module("torchmetrics.utilities")  # its modules import each other, and work only in this order
            if name in homes:
                return getattr(import_module(f"torchmetrics.{homes[name]}"), name)
            del package.__getattr__
            spec.loader.exec_module(package)
            return getattr(package, name)

        package.__getattr__, package._logger = find, logging.getLogger("torchmetrics")
        sys.modules.setdefault("torchmetrics", package)
        try:
            yield
        finally:
            if "torchmetrics.utilities" not in sys.modules:  # nothing has used it
                del sys.modules["torchmetrics"]
