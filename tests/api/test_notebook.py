from pathlib import Path

import nbformat
from nbclient import NotebookClient
from support import ROOT


def test_the_notebook_runs_in_a_real_kernel(monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(Path(".ipython").resolve()))
    notebook = nbformat.read(ROOT / "notebooks/depth.ipynb", as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code), "a stored output would be a result that nothing checks"
    code[0].source = code[0].source.replace('["budget=demo"]', '["budget=smoke", "steps=2", "data.test_size=20"]')
    code[1].source = code[1].source.replace("*SETTINGS", '*SETTINGS, "rows=[plain-20,ResNet-20]", "jobs=1"')
    code[-2].source = code[-2].source.replace("*SETTINGS", '*SETTINGS, "rows=[ResNet-20,Gated-20]", "jobs=1"')
    NotebookClient(notebook, timeout=600, startup_timeout=300, resources={"metadata": {"path": "."}}).execute()

    shown = [output for cell in code for output in cell.outputs]
    assert not [output.text for output in shown if output.get("name") == "stderr"]
    text = "".join(output.get("text", "") for output in shown)
    assert "done  plain-20 seed=0" in text and "(1 finished earlier)" in text and "\x1b" not in text
    assert "Gates lower the test error at 20 layers.\nnot run" in text
    assert "<iframe" in code[1].outputs[-1].data["text/html"]
    assert any("image/png" in output.get("data", {}) for output in shown)
