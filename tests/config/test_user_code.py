"""Looking at a stranger's files runs nothing."""

import json
import sys
from pathlib import Path

import pytest
from safetensors import safe_open
from safetensors.torch import load_file, save_file
from support import OWN, finish, only_run, spawn, write_nets

from classics.config import user_code

TRAP = "import pathlib\npathlib.Path({!r}).touch()\n"


def test_no_file_beside_a_run_is_imported_unless_the_user_names_it(inline, monkeypatch, tmp_path):
    write_nets()
    inline("train", *OWN)
    Path("nets.py").rename(only_run() / "nets.py")
    monkeypatch.chdir(only_run())
    for name in ("cython", "Cython", "numba", "gmpy2", "flint", "torch_xla", "argparse", "yaml", "sitecustomize"):
        Path(f"{name}.py").write_text(TRAP.format(str(tmp_path / "ran")))
    assert "done" in finish(spawn("evaluate", "weights=.", "model._target_=nets.Net"))
    assert not (tmp_path / "ran").exists()


def test_a_named_module_imports_its_helpers_from_any_searched_folder_and_a_library_cannot(tmp_path):
    Path("other/space").mkdir(parents=True)
    Path("other/space/part.py").write_text("WIDTH = 3")
    Path("late.py").write_text("DEPTH = 2")
    Path("named.py").write_text(
        "from space.part import WIDTH\nimport importlib\n"
        "def size():\n    return WIDTH * importlib.import_module('late').DEPTH"
    )
    user_code.search_in([str(tmp_path), str(tmp_path / "other")])
    with pytest.raises(ModuleNotFoundError):
        __import__("late")
    assert user_code.locate("named.size", "key")() == 6
    del sys.modules["space"]


@pytest.mark.parametrize("field", ["model", "pixels"])
def test_an_interpolation_in_a_weights_file_stays_text(inline, monkeypatch, field):
    write_nets()
    inline("train", *OWN)
    path = only_run() / "weights.safetensors"
    with safe_open(path, "pt") as file:
        about = json.loads(file.metadata()["classics"])
    call = "${oc.create:{_target_: os.mkdir, _args_: [ran]}}"
    nested = {"_target_": "nets.Net", "in_channels": 1, "num_classes": 2, "nan_from": call}
    about[field] = about["model"] | {"raise_from": nested} if field == "model" else "${oc.env:SECRET}"
    save_file(load_file(path), "theirs.safetensors", {"classics": json.dumps(about)})
    monkeypatch.setenv("SECRET", "hidden")
    words = ["evaluate", "weights=theirs.safetensors", "model._target_=nets.Net", "out=tested"]
    assert "hidden" not in inline(*words, code=2).err
    assert not Path("ran").exists()
