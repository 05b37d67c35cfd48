"""Loading torch and Lightning, which is most of a short command's time."""

import gc
from importlib import import_module

# glibc hands large blocks back to the kernel at once, so each step would fault its activations in afresh.
# Keep them instead, in huge pages. Other C libraries ignore this. It counts only when a process starts.
_MALLOC = {"mmap_threshold": 1 << 30, "trim_threshold": 1 << 36, "hugetlb": 1}
KEEP_FREED_MEMORY = {"GLIBC_TUNABLES": ":".join(f"glibc.malloc.{name}={value}" for name, value in _MALLOC.items())}


def load_libraries(module: str) -> None:
    """The collector would walk their many objects again and again, while they load and ever after."""
    gc.disable()
    import_module(module)
    gc.freeze()
    gc.enable()
