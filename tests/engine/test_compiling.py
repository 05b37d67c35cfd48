from pathlib import Path

import pytest
from support import OWN, write_nets

from classics.engine import hardware
from classics.engine.compiling import should_compile
from classics.engine.compose import Composer
from classics.engine.overrides import keyed
from classics.engine.plan import Planner

LONG = ["budget=smoke", "steps=1000000"]


@pytest.mark.parametrize(
    ("words", "gpus", "compiler", "expected"),
    [
        (["budget=demo"], [], True, False),
        (LONG, [], True, True),
        (LONG, [], False, False),
        ([*LONG, "recipe=vae_mnist"], [], True, True),
        ([*LONG, "machine.compile=false"], [], True, False),
        ([*OWN, "steps=100000000"], [], True, False),
        (LONG, ["0"], True, False),
        ([*LONG, "machine.compile=true"], ["0"], True, True),
    ],
)
def test_only_long_runs_of_our_nets_on_a_cpu_are_compiled_unasked(monkeypatch, words, gpus, compiler, expected):
    write_nets()
    planner = Planner(Composer("train"), [Path()], "")
    job = planner.job(planner.config(keyed(words), {}), Path("runs"), "")  # as on a login node without a GPU
    monkeypatch.setattr(hardware, "gpus", lambda: gpus)
    monkeypatch.setattr(hardware, "has_compiler", lambda: compiler)
    assert should_compile(job) == expected
