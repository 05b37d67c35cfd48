from functools import cache
from pathlib import Path

import pytest
import torch
from support import OWN, only_run, result, write_nets

from classics import fastpath
from classics.config.compose import Composer
from classics.config.overrides import keyed
from classics.machine import hardware, system
from classics.sweep.plan import Planner
from classics.training import build, compiling
from classics.training.compiling import should_compile

LONG = ["budget=smoke", "steps=1000000"]


def planned(words):
    planner = Planner(Composer("train"), [Path()], "")
    return planner.job(planner.config(keyed(words), {}), Path("runs"), "")  # as on a login node without a GPU


@pytest.mark.parametrize(
    ("words", "gpus", "compiler", "expected"),
    [
        (["budget=demo"], [], True, False),
        (LONG, [], True, True),
        (LONG, [], False, False),
        ([*LONG, "model=densenet", "model.depth=10"], [], True, True),
        ([*LONG, "model=densenet", "model.depth=10", "model.save_memory=true"], [], True, False),
        ([*LONG, "recipe=vae_mnist"], [], True, True),
        ([*LONG, "recipe=ddpm_cifar"], [], True, False),
        ([*LONG, "machine.compile=false"], [], True, False),
        ([*OWN, "steps=100000000"], [], True, False),
        ([*LONG, "machine.fastpath=false"], [], True, False),
        (LONG, ["0"], True, False),
        ([*LONG, "machine.compile=true"], ["0"], True, True),
    ],
)
def test_only_long_runs_of_our_nets_on_a_cpu_are_compiled_unasked(monkeypatch, words, gpus, compiler, expected):
    write_nets()
    job = planned(words)
    monkeypatch.setattr(fastpath, "enabled", job.config.machine.fastpath)
    monkeypatch.setattr(hardware, "gpus", lambda: gpus)
    monkeypatch.setattr(compiling, "_compiler_works", lambda device: compiler)
    assert should_compile(job, build.parts(job.config, build.data(job.config))) == expected


def test_a_compiler_that_does_not_work_leaves_the_run_eager(inline, monkeypatch):
    def broken(*_, **__):
        raise RuntimeError("no OpenMP")

    monkeypatch.setattr(compiling, "WORK_TO_REPAY_FUSING", 0)
    monkeypatch.setattr(compiling, "_compiler_works", cache(compiling._compiler_works.__wrapped__))
    monkeypatch.setattr(system, "has_compiler", lambda: True)
    monkeypatch.setattr(torch, "compile", broken)
    inline("train", "budget=smoke", "model.depth=8")
    assert result(only_run())["hardware"]["compiled"] is False
    assert "no OpenMP" in (only_run() / "log.txt").read_text()


def test_code_for_another_width_of_vector_is_not_taken_from_the_cache():
    assert torch.compiler.config.cache_key_tag.endswith(torch.backends.cpu.get_cpu_capability())
