"""The package works away from its checkout. Its dependencies come from this environment."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, finish, only_run, result, spawn

SOURCES = ("pyproject.toml", "README.md", "LICENSE", ".gitignore", "conf", "src")


def call(*words, cwd=None):
    return subprocess.run(list(map(str, words)), cwd=cwd, check=True, capture_output=True, text=True).stdout.strip()


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_reproduces_from_an_empty_folder(origin, tmp_path, monkeypatch):
    source, site, commit = tmp_path / "source", tmp_path / "site", None
    source.mkdir()
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    if origin == "wheel":
        call(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", source)  # through the sdist
        (requirement,) = Path("dist").glob("*.whl")
    else:
        for words in (
            ["init"],
            ["add", "."],
            ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "."],
        ):
            call("git", *words, cwd=source)
        requirement, commit = f"git+{source.as_uri()}", call("git", "rev-parse", "HEAD", cwd=source)
    offline = ["--no-deps", "--no-index", "--no-build-isolation"]
    call(sys.executable, "-m", "pip", "install", *offline, "--target", site, requirement)
    shutil.rmtree(source)

    monkeypatch.setenv("PYTHONPATH", str(site))
    assert call(sys.executable, "-c", "from classics.files import CONF; print(CONF)") == str(site / "classics/conf")
    assert "resnet-cifar" in call(site / "bin/classics", "list")
    Path("empty").mkdir()
    monkeypatch.chdir("empty")
    finish(spawn("reproduce", "resnet-cifar", "budget=smoke", "model.depth=20", "model.shortcut=A"))
    assert json.loads(Path("runs/resnet-cifar/report.json").read_text())["claims"]
    assert result(only_run())["commit"] == commit
