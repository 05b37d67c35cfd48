import os
import sys
from contextlib import contextmanager, redirect_stderr
from dataclasses import dataclass
from pathlib import Path

import pytest
import torch
from huggingface_hub import constants as hub
from huggingface_hub import try_to_load_from_cache
from hypothesis import settings

from classics.cli.main import run
from classics.machine import system
from classics.sweep import launch, worker

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)  # tests run side by side

REAL_DATA = Path(os.environ.get("CLASSICS_DATA", "no real data")).resolve()


def pytest_runtest_setup(item):
    if item.get_closest_marker("compiles") and not system.has_compiler():
        pytest.skip("needs a C++ compiler")
    if item.get_closest_marker("gpu") and not torch.cuda.is_available():
        pytest.skip("needs a CUDA device")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With --no-skips, which CI gives, a test may skip only for a GPU or for a reason named by --allow-skip."""
    report = yield
    if report.skipped and item.config.getoption("--no-skips") and not item.get_closest_marker("gpu"):
        reason = report.longrepr[2]
        if not any(allowed in reason for allowed in item.config.getoption("--allow-skip")):
            report.outcome, report.longrepr = "failed", f"Unexpected skip. {reason}"
    return report


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that skips, unless it needs a GPU")
    parser.addoption("--allow-skip", action="append", default=[], help="a part of a reason that is expected")


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch):
    """An empty working folder, no user's data, one thread, W&B and the hub offline, and a GPU only for GPU tests."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("classics.fastpath.enabled", True)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("CLASSICS_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / ".cache"))
    monkeypatch.setenv("HF_HUB_CACHE", hub.HF_HUB_CACHE)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setattr(hub, "HF_HUB_OFFLINE", True)
    monkeypatch.setenv("WANDB_MODE", "offline")
    for name in ("WANDB_CACHE_DIR", "WANDB_CONFIG_DIR", "WANDB_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / ".wandb"))
    if not request.node.get_closest_marker("gpu"):
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
        monkeypatch.setattr("classics.machine.hardware.gpus", list)
        monkeypatch.setattr("classics.machine.apple.is_there", bool)
    yield
    forget_modules_under(tmp_path)


def forget_modules_under(folder):
    for name, module in list(sys.modules.items()):
        if str(vars(module).get("__file__") if hasattr(module, "__dict__") else "").startswith(str(folder)):
            del sys.modules[name]


@pytest.fixture
def real_data(monkeypatch):
    def need(name):
        if not (REAL_DATA / name).exists():
            pytest.skip(f"CLASSICS_DATA has no {name}")
        monkeypatch.setenv("CLASSICS_DATA", str(REAL_DATA))
        return REAL_DATA / name

    return need


@pytest.fixture
def published():
    """Tests download nothing. .ci/run puts these weights into the hub's cache."""

    def need(repository):
        names = ("model.safetensors", "diffusion_pytorch_model.safetensors")
        if not any(isinstance(try_to_load_from_cache(repository, name), str) for name in names):
            pytest.skip(f"{repository} is not in the Hugging Face cache")
        return f"hf:{repository}"

    return need


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(capsys, tmp_path):
    """The command in this process, with each run in a real process of its own."""

    def call(*words, code=0):
        forget_modules_under(tmp_path)
        capsys.readouterr()
        outcome = Outcome(run([str(word) for word in words]), *capsys.readouterr())
        logs = "".join(path.read_text()[-2000:] for path in tmp_path.rglob("log.txt")) * (outcome.code != code)
        assert code in (None, outcome.code), outcome.out + outcome.err + logs
        return outcome

    return call


class Switch:
    """Stands in for a process's signal handling."""

    requested = work_at_stake = False

    def on_signals(self):
        pass


@contextmanager
def _inline_runs(monkeypatch, switch):
    def supervise(job, should_stop, environment, preloaded):
        if not should_stop():
            job.folder.mkdir(parents=True, exist_ok=True)
            with (job.folder / "log.txt").open("a") as log, redirect_stderr(log):
                worker.work(job, switch())

    with monkeypatch.context() as patch:
        patch.setattr(launch, "supervise", supervise)
        patch.setattr("classics.console.monitor.POLL_SECONDS", 60)  # it would print into the run's log
        yield


@pytest.fixture
def inline(cli, monkeypatch):
    """The command with its runs in this process too, which saves importing torch for each."""

    def call(*words, **expected):
        with _inline_runs(monkeypatch, lambda: call.switch()):
            return cli(*words, **expected)

    call.switch = Switch
    return call


@pytest.fixture
def runs_inline(monkeypatch):
    """Likewise for the Python functions."""
    with _inline_runs(monkeypatch, Switch):
        yield
