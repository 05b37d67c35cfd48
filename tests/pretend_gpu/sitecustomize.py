"""Installs the pretend GPU in every Python process, as soon as torch has loaded there."""

import sys
from importlib import import_module
from importlib.machinery import PathFinder


class AfterTorch:
    def find_spec(self, name, path=None, target=None):
        if name != "torch":
            return None
        spec = PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def load_and_install(module):
            load(module)
            import_module("pretend_cuda").install()
            import_module("pretend_graphs").install()

        spec.loader.exec_module = load_and_install
        return spec


sys.meta_path.insert(0, AfterTorch())
