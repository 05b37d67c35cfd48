"""What schedulers, containers, notebooks and locales do to a process."""

import getpass
import os
from pathlib import Path
from unittest.mock import patch

import pytest
from lightning.pytorch.plugins.environments import SLURMEnvironment
from support import finish, only_run, photos, result, spawn

from classics.machine import cluster, environment, system, threads

SRUN = {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
TORCHRUN = {"TORCHELASTIC_RUN_ID": "none", "RANK": "0"}


@pytest.fixture(autouse=True)
def own_environment(isolated):
    with patch.dict(os.environ):
        yield


def test_a_plain_command_in_an_ascii_locale_under_a_notebook_with_no_home(monkeypatch):
    Path("übung").mkdir()
    Path("file").touch()
    monkeypatch.chdir("übung")
    variables = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "MPLBACKEND": "a_notebooks_own"}
    variables |= dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(Path("../file/home").resolve()))
    data = ["data=folder", f"data.root={photos(red=6, green=6)}", "batch_size=4"]
    finish(spawn("train", "budget=smoke", "model.depth=8", *data, env=variables))
    assert result(only_run())["steps"] == 8


def test_a_user_without_a_name_gets_one(monkeypatch):
    for name in ("LOGNAME", "USER", "LNAME", "USERNAME"):
        os.environ.pop(name, None)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    environment.settle()
    assert getpass.getuser()


@pytest.mark.parametrize(
    ("variables", "cores", "expected"),
    [
        ({}, 32, 8),
        ({"OMP_NUM_THREADS": "8"}, 32, 2),
        (TORCHRUN | {"OMP_NUM_THREADS": "1"}, 32, 8),
        (TORCHRUN | {"OMP_NUM_THREADS": "6"}, 32, 6),
        (TORCHRUN | {"SLURM_CPUS_PER_TASK": "32"}, 32, 8),
        (SRUN | {"SLURM_CPUS_PER_TASK": "8"}, 8, 8),  # bound to its own cores
        (SRUN | {"SLURM_CPUS_PER_TASK": "8", "OMP_NUM_THREADS": "8"}, 64, 8),
        (SRUN | {"SLURM_CPUS_ON_NODE": "32"}, 8, 8),
        (SRUN | {"SLURM_CPUS_ON_NODE": "32"}, 32, 8),
        (SRUN, 2, 1),
    ],
)
def test_four_ranks_divide_the_cores_once(monkeypatch, variables, cores, expected):
    del os.environ["OMP_NUM_THREADS"]
    os.environ.update(variables)
    monkeypatch.setattr(system, "allowed_cores", lambda: cores)
    cluster.settle()
    assert threads.per_rank(devices=4) == expected


def test_lightning_accepts_ranks_that_srun_started_with_ntasks():
    os.environ.update(SRUN, SLURM_NTASKS="4", SLURM_NNODES="8", SLURM_STEP_NUM_NODES="2")
    cluster.settle()
    SLURMEnvironment().validate_settings(num_devices=2, num_nodes=2)


def test_a_command_without_srun_is_no_rank_of_its_allocation():
    os.environ.update(SLURM_NTASKS="4", SLURM_JOB_NAME="job")
    cluster.settle()
    assert not SLURMEnvironment.detect()


@pytest.mark.parametrize(
    ("groups", "limits"),
    [
        ("0::/", {"memory.max": 2000}),
        ("0::/slurm/job/step", {"slurm/job/memory.max": 2000, "slurm/job/step/memory.max": "max"}),
        ("4:memory:/docker/1f", {"memory/memory.limit_in_bytes": 2000}),
        ("4:memory:/job\n3:cpu:/other", {"memory/job/memory.limit_in_bytes": 2000, "other/memory.max": 1}),
    ],
)
def test_memory_is_the_tightest_limit_of_the_groups_around_the_process(monkeypatch, groups, limits):
    for name, limit in limits.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"{limit}\n")
    Path("own").write_text(groups)
    monkeypatch.setattr(system, "CGROUPS", Path())
    monkeypatch.setattr(system, "OWN_CGROUPS", Path("own"))
    assert system.memory() == 2000
