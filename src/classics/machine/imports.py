"""Loading torch and Lightning, which is most of a short command's time."""

import gc
import logging
import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

# glibc hands large blocks back to the kernel at once, so each step would fault its activations in afresh.
# Keep them instead, in huge pages. Other C libraries ignore this. It counts only when a process starts.
_MALLOC = {"mmap_threshold": 1 << 30, "trim_threshold": 1 << 36, "hugetlb": 1}
KEEP_FREED_MEMORY = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items())}


def load_libraries(module: str, lightning: bool = True) -> None:
    """The collector would walk their many objects again and again, while they load and ever after."""
    gc.disable()
    if lightning and "torchmetrics" not in sys.modules:
        _load_base_of_torchmetrics()
    import_module(module)
    gc.freeze()
    gc.enable()


def _load_base_of_torchmetrics() -> None:
    """Lightning needs two of its classes. The rest, which doubles the time to start, loads when it is asked for."""
    spec: Any = find_spec("torchmetrics")
    package = sys.modules["torchmetrics"] = module_from_spec(spec)
    vars(package)["_logger"] = logging.getLogger("torchmetrics")
    import_module("torchmetrics.utilities")  # its imports are circular, and work in this order only
    for module, name in (("__about__", "__version__"), ("metric", "Metric"), ("collections", "MetricCollection")):
        setattr(package, name, getattr(import_module(f"torchmetrics.{module}"), name))

    def load_the_rest(name: str) -> object:
        del vars(package)["__getattr__"]
        spec.loader.exec_module(package)
        return getattr(package, name)

    vars(package)["__getattr__"] = load_the_rest
