"""DDP with real gloo ranks."""

import socket
import sys
from pathlib import Path

import pytest
import torch
from support import (
    OWN,
    assert_same_run,
    finish,
    only_run,
    photos,
    processes_here,
    result,
    saved,
    spawn,
    wait_for_step,
    wait_until,
    workers,
    write_nets,
)

from classics.training.callbacks.seeding import seed_noise

NO_NORM = ["budget=smoke", "model.depth=8", "model.batch_norm=false", "machine.precision=fp32", "data.test_size=101"]


def assert_same_update(ranks, alone):
    torch.testing.assert_close(saved(ranks)["state_dict"], saved(alone)["state_dict"], rtol=1e-4, atol=1e-6)
    assert result(ranks)["metrics"] == pytest.approx(result(alone)["metrics"], rel=1e-4)
    assert result(ranks)["examples_evaluated"] == 101
    assert result(ranks)["hardware"]["devices"] == 2


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return str(probe.getsockname()[1])


def test_in_a_multirun_two_ranks_give_one_ranks_update(cli):
    cli("train", "-m", *NO_NORM, "machine.devices=1,2", "machine.micro_batch=8", "seed=0,1", "jobs=2")
    assert not processes_here()
    runs = sorted(
        Path("runs").iterdir(), key=lambda run: (run.name.split("seed")[1][0], result(run)["hardware"]["devices"])
    )
    assert len(runs) == 4
    for alone, ranks in (runs[:2], runs[2:]):
        assert_same_update(ranks, alone)


def test_torchrun_around_a_sweep(inline):
    inline("train", *NO_NORM, "seed=1", "out=alone")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1"]
    output = finish(spawn("train", "-m", *NO_NORM, "seed=0,1", through=[*torchrun, f"--master-port={free_port()}"]))
    assert output.count("done ") == 2
    assert len(list(Path("runs").iterdir())) == 2
    assert_same_update(next(Path("runs").glob("*seed1*")), only_run("alone"))


@pytest.mark.parametrize("starter", ["hand", "srun"])
def test_two_nodes(inline, starter):
    inline("train", *NO_NORM, "out=alone")
    meeting = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": free_port()}

    def node(rank):
        if starter == "hand":
            return meeting | {"NODE_RANK": rank}
        slurm = {"NTASKS": "2", "STEP_NUM_TASKS": "2", "NTASKS_PER_NODE": "1", "NNODES": "2", "LOCALID": "0"}
        slurm |= {"PROCID": rank, "NODEID": rank, "JOB_ID": "7"}
        return meeting | {f"SLURM_{name}": value for name, value in slurm.items()}

    commands = [spawn("train", *NO_NORM, "machine.nodes=2", env=node(rank)) for rank in "01"]
    assert ["done " in finish(command) for command in commands] == [True, False]
    assert_same_update(only_run(), only_run("alone"))


def test_three_ranks_resume_exactly_and_count_each_example_once_even_when_one_has_none(cli, inline):
    write_nets()
    command = ["train", *OWN, "steps=40", "batch_size=30", "machine.devices=3", "data.test_size=2"]
    cli(*command, "out=straight")
    Path("slow").touch()
    process = spawn(*command)
    wait_for_step(2)
    next(worker for worker in workers() if worker.environ().get("LOCAL_RANK") == "2").terminate()
    finish(process, 1)
    assert 0 < saved(only_run())["global_step"] < 40
    wait_until(lambda: not processes_here(), 30)
    Path("slow").unlink()
    cli(*command)
    assert_same_run(only_run(), only_run("straight"))

    # One rank, given the saved weights, must find what three did with their own batch-norm statistics.
    inline("evaluate", f"weights={only_run()}", "model._target_=nets.Net", "data.test_size=2", "out=tested")
    assert result(only_run())["examples_evaluated"] == 2
    assert result(only_run("tested"))["metrics"]["test/loss"] == pytest.approx(
        result(only_run())["metrics"]["test/loss"], rel=1e-5
    )


def test_evaluate_on_three_ranks_counts_101_examples(cli, inline):
    inline("train", "budget=smoke", "model.depth=8", "data.test_size=101")
    cli("evaluate", f"weights={only_run()}", "data.test_size=101", "machine.devices=3", "out=tested")
    tested = result(only_run("tested"))
    assert tested["examples_evaluated"] == 101
    assert tested["metrics"]["test/error"] == result(only_run())["metrics"]["test/error"]


def test_a_nan_ends_all_ranks(cli):
    write_nets()
    assert "step 3" in cli("train", *OWN, "+model.nan_from=3", "machine.devices=2", code=1).err
    wait_until(lambda: not processes_here(), 30, healthy=False)


def test_noise_differs_between_seeds_steps_and_ranks_and_nothing_else():
    def noise(*key):
        seed_noise(*key, torch.device("cpu"))
        return torch.rand(()).item()

    assert len({noise(*key) for key in [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (0, 0, 0)]}) == 4


def test_two_ranks_make_one_ranks_update_on_photos_and_average_it_alike(cli, inline):
    command = [
        "train",
        "recipe=googlenet_imagenet",
        "budget=smoke",
        "data=folder",
        f"data.root={photos(red=8, blue=5)}",
    ]
    command += ["model.width=0.05", "model.auxiliary=false", "model.dropout=0", "machine.precision=fp32"]
    command += ["eval.crops=10", "data.test_size=3"]
    inline(*command, "out=alone")
    cli(*command, "machine.devices=2", "out=ranks")
    torch.testing.assert_close(
        *(saved(only_run(out))["state_dict"] for out in ("ranks", "alone")), rtol=1e-3, atol=1e-5
    )
    assert result(only_run("ranks"))["metrics"] == pytest.approx(result(only_run("alone"))["metrics"], rel=1e-3)
