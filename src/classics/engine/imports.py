"""Loading torch and Lightning, which every run pays for twice: in its command and in its own process."""

import gc
from importlib import import_module


def load_libraries() -> None:
    """The collector would walk their many objects again and again, while they load and ever after."""
    gc.disable()
    import_module("lightning")
    gc.freeze()
    gc.enable()
