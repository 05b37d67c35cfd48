"""A GPU that cannot be used, that is too small, or that several runs can share."""

import pretend_gpu
import pytest
from support import finish, only_run, result, spawn

from classics.machine import nvidia

PLACEMENT = """
from classics.sweep import launch
def show(sweep, on_end):
    print("placed", sweep.at_once, sweep.jobs[0].config.machine.accelerator)
patch("classics.sweep.launch.Sweep.run", show)
patch("classics.machine.system.cores", lambda: 16)
patch("classics.machine.system.memory", lambda: 64e9)
patch("classics.sweep.estimate._core_flops", lambda precision: 5e10)
"""
SMALL_GPU = 'patch("classics.machine.nvidia.memory", lambda: 8e8)'
TOO_MUCH = """
import torch
from unittest.mock import Mock
patch("classics.training.run.Throughput.after_step", Mock(side_effect=torch.OutOfMemoryError))
"""


def test_an_old_driver_gives_one_line_and_the_run_goes_on_on_the_cpu():
    output = finish(spawn("train", "budget=smoke", "model.depth=8", env=pretend_gpu.environment(old_driver=True)))
    (line,) = [line for line in output.splitlines() if "driver" in line]
    assert "Running on the CPU" in line and "CUDA 12.4" in line and "whl/cu126" in line
    assert "Pretend" not in result(only_run())["hardware"]["device"]


@pytest.mark.parametrize(
    ("card", "wheel"), [((6, 1), "cu126"), ((7, 5), None), ((8, 9), None), ((12, 0), "--upgrade torch")]
)
def test_a_card_without_kernels_is_told_its_wheel(monkeypatch, card, wheel):
    answers = {"device_count": 1, "init": None, "get_arch_list": ["sm_75", "sm_86", "sm_90"]}
    for name, answer in (answers | {"get_device_capability": card, "get_device_name": "card"}).items():
        monkeypatch.setattr(f"torch.cuda.{name}", lambda *_, answer=answer: answer)
    found = nvidia._diagnosis()
    assert wheel in found if wheel else found is None


def test_memory_and_placement(tmp_path):
    seeds = "train -m data=digits seed=range(16)"
    outcomes = pretend_gpu.run_commands(
        {
            "large": (PLACEMENT + SMALL_GPU, "train data=digits model.depth=110 batch_size=1024"),
            "full": (TOO_MUCH, "train budget=smoke model.depth=8"),
            "eager": (PLACEMENT, f"{seeds} model.depth=8 machine.compile=false"),
            "tiny": (PLACEMENT, f"{seeds} recipe=vae_mnist model.hidden=20 machine.compile=false"),
            "chosen": (PLACEMENT, f"{seeds} recipe=vae_mnist model.hidden=20 machine.accelerator=cuda jobs=3"),
        },
        tmp_path,
        gigabytes=2,
    )
    said = {name: each["output"] for name, each in outcomes.items()}
    assert "the GPU has 0.8. If it runs out, add machine.micro_batch=" in said["large"]
    assert "The GPU ran out of memory. Try machine.micro_batch=16" in said["full"]
    assert "placed 2 auto" in said["eager"]  # as many as fit its memory
    assert "placed 16 cpu" in said["tiny"]
    assert "placed 3 cuda" in said["chosen"]
