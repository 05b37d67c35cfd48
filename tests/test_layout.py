import ast

import pytest
from support import ROOT

MAY_IMPORT = {
    "models": set(),
    "data": set(),
    "codec": {"models"},
    "analysis": {"codec", "models"},
    "report": set(),
    "tasks": {"analysis", "models"},
    "pretrained": {"data", "models"},
    "engine": {"analysis", "codec", "data", "models", "pretrained", "report", "tasks"},
    "cli": {"engine", "pretrained", "report"},
}


@pytest.mark.parametrize("package", MAY_IMPORT)
def test_imports_point_one_way(package):
    for path in (ROOT / "src/classics" / package).glob("*.py"):
        nodes = [
            node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.Import | ast.ImportFrom)
        ]
        assert not any(getattr(node, "level", 0) for node in nodes), path
        names = [
            f"{getattr(node, 'module', '')}.{each.name}".strip(".").split(".") for node in nodes for each in node.names
        ]
        imported = {name[1] for name in names if name[0] == "classics"} & MAY_IMPORT.keys()
        assert imported <= MAY_IMPORT[package] | {package}, path
        assert package in ("cli", "engine") or not {name[0] for name in names} & {"hydra", "omegaconf"}, path


def test_every_package_has_its_place():
    assert {path.parent.name for path in (ROOT / "src/classics").glob("*/__init__.py")} == MAY_IMPORT.keys()
