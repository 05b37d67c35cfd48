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
        nodes = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
        names = [f"{node.module}.{alias.name}".split(".") for node in nodes for alias in node.names]
        imported = {name[1] for name in names if name[0] == "classics"} & MAY_IMPORT.keys()
        assert imported <= MAY_IMPORT[package] | {package}, path
