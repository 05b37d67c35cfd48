"""The SLURM launcher, against scripts that stand in for sbatch and sacct."""

import json
import os
import sys
from pathlib import Path

import pytest
import submitit

from classics.sweep import submitted

SLURM = ["hydra/launcher=submitit_slurm", "machine.accelerator=cpu"]
ONE_ROW = ["reproduce", "resnet-cifar", "model.depth=20", "model.shortcut=A"]
REFUSES = 'cp "$1" script; echo "sbatch: error: invalid partition specified: gpus" >&2; exit 1'
# The first job is lost at once. The second is suspended when first asked about, and runs after that.
SACCT = f"""
echo 'JobID|State|NodeList'; echo '7_0|NODE_FAIL|a'
if [ ! -e asked ]; then touch asked; echo '7_1|SUSPENDED|b'; exit; fi
export SUBMITIT_EXECUTOR=slurm SLURM_JOB_ID=8 SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=1
{sys.executable} -m submitit.core._submit "$(echo runs/*/.hydra/*/.submitit)/%j" > job.log 2>&1
echo '7_1|COMPLETED|b'
"""


@pytest.fixture
def cluster(monkeypatch, tmp_path):
    def install(**scripts):
        for name, text in {"srun": "exit 1", **scripts}.items():
            Path("bin", name).write_text(f"#!/bin/sh\n{text}\n")
            Path("bin", name).chmod(0o755)

    Path("bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    monkeypatch.setattr(submitit.Job, "_results_timeout_s", 0)
    monkeypatch.setattr(submitit.SlurmJob, "watcher", type(submitit.SlurmJob.watcher)())
    monkeypatch.setattr(submitted, "PAUSED_POLL_SECONDS", 0)
    return install


def test_a_refused_job_is_one_line(inline, cluster):
    cluster(sbatch=REFUSES)
    last = inline("train", "budget=smoke", "model.depth=8", *SLURM, code=2).err.splitlines()[-1]
    assert last.startswith("Error: ") and "invalid partition" in last
    assert "gpus-per-node" not in Path("script").read_text()


def test_a_launcher_file_that_extends_slurms_is_treated_as_slurm(inline, cluster):
    cluster(sbatch=REFUSES)
    Path("c/hydra/launcher").mkdir(parents=True)
    Path("c/hydra/launcher/ours.yaml").write_text("defaults: [submitit_slurm]\npartition: gpu\n")
    ours = ["--config-dir", "c", "hydra/launcher=ours"]
    assert "budget: paper" in inline(*ONE_ROW, "seed=0", *ours, "--cfg", "job").out
    assert "to SLURM" in inline("train", "budget=smoke", "model.depth=8", "machine.devices=2", *ours, code=2).out
    assert "--gpus-per-node=2" in Path("script").read_text()


def test_a_lost_job_is_named_the_living_one_is_awaited_and_the_report_is_written(cli, cluster):
    cluster(sbatch="echo Submitted batch job 7", sacct=SACCT)
    outcome = cli(*ONE_ROW, "budget=smoke", "seed=0,1", *SLURM, code=1)
    (failure,) = Path("runs").rglob("failure.json")
    assert "seed0" in failure.parent.name and "NODE_FAIL" in json.loads(failure.read_text())["message"]
    assert outcome.err.count("failed ") == outcome.out.count("done ") == 1
    assert Path("runs/resnet-cifar/report.html").exists()
