from pathlib import Path

from support import (
    NETS,
    OWN,
    assert_same_run,
    finish,
    only_run,
    processes_here,
    result,
    spawn,
    wait_for_step,
    workers,
    write_nets,
)

WITNESS = """
with open("loaded", "a") as file:
    print(os.getppid(), os.getpid(), file=file)
"""
WITNESS_OF_TORCH = WITNESS.replace("os.getppid(), os.getpid()", "os.getpid(), id(torch)")  # a copy keeps its addresses


def test_runs_share_a_fork_server_but_no_process_and_no_state(cli):
    Path("nets.py").write_text(NETS + WITNESS)
    cli("train", "-m", *OWN, "seed=0,1", "jobs=1")
    _, (parent, first), (same_parent, second) = map(str.split, Path("loaded").read_text().splitlines())
    assert parent == same_parent and first != second
    finish(spawn("train", *OWN, "seed=1", "out=alone"))
    assert_same_run(next(Path("runs").glob("*seed1*")), only_run("alone"))


def test_each_run_gets_its_own_threads_and_todays_source(cli):
    write_nets()
    cli("train", *OWN, "machine.threads=2", "out=first")
    Path("nets.py").write_text(NETS.replace("8 * 64, num_classes", "8 * 64, num_classes, bias=False"))
    cli("train", *OWN, "machine.threads=1", "out=second")
    first, second = (result(only_run(out)) for out in ("first", "second"))
    assert (first["hardware"]["threads"], second["hardware"]["threads"]) == (2, 1)
    assert first["params"] - second["params"] == 10


def test_a_sweep_outlives_a_fork_server_that_is_killed():
    write_nets()
    Path("slow").touch()
    process = spawn("train", "-m", *OWN, "steps=60", "seed=0,1", "jobs=1")
    folder = wait_for_step(2)
    workers()[0].parent().kill()
    Path("slow").unlink()
    process.communicate(timeout=150)
    assert (folder / "last.ckpt").exists()
    assert result(next(Path("runs").glob("*seed1*")))["steps"] == 60


def test_a_commands_runs_are_forked_from_it_and_load_no_library_again():
    Path("nets.py").write_text(NETS + WITNESS_OF_TORCH)
    finish(spawn("train", "-m", *OWN, "seed=0,1"))
    (planner, torch_at), *runs = map(str.split, Path("loaded").read_text().splitlines())
    assert len(runs) == 2 and all(pid != planner and at == torch_at for pid, at in runs)
    assert not processes_here()
