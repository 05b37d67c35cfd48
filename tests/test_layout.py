"""The package's layers, from the bottom up. Each may import only those before it."""

import ast

import pytest
from support import ROOT

SOURCE = ROOT / "src/classics"
SHARED = ["errors", "files", "outputs", "schema", "run_identity", "records", "inequality", "experiment"]
ORDER = [
    *SHARED,
    *("models", "fastpath", "data", "codec", "analysis", "tasks", "report", "config", "machine"),
    *("weights", "inference", "training", "sweep", "console", "api", "cli", "__init__", "__main__"),
]
FILES = sorted(SOURCE.rglob("*.py"))


def layer_of(path):
    return path.relative_to(SOURCE).parts[0].removesuffix(".py")


def imports_of(path):
    """Each as the parts of its dotted name."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), path
            yield from (f"{getattr(node, 'module', '')}.{each.name}".strip(".").split(".") for each in node.names)


@pytest.mark.parametrize("layer", sorted({layer_of(path) for path in FILES}))
def test_imports_point_one_way(layer):
    below = ORDER[: ORDER.index(layer) + 1]
    for path in (path for path in FILES if layer_of(path) == layer):
        names = list(imports_of(path))
        assert {name[1] for name in names if name[0] == "classics"} <= {*below}, path
        assert "config" in below or not {name[0] for name in names} & {"hydra", "omegaconf"}, path
