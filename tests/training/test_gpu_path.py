"""What a fast GPU step needs, guarded on a CPU, and the checks that need a real GPU."""

from pathlib import Path

import pytest
import torch
from support import only_run, result, saved
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from classics.config.compose import Composer
from classics.config.overrides import keyed
from classics.sweep.plan import Planner
from classics.training import build
from classics.training.run import run

HOST_READS = ("_local_scalar_dense", "nonzero", "equal", "is_nonzero", "item")


class Watch(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.reads, self.devices = 0, set()

    def __torch_dispatch__(self, function, types, arguments=(), keywords=None):
        self.reads += function.overloadpacket.__name__ in HOST_READS
        output = function(*arguments, **keywords or {})
        tensors = (leaf for leaf in tree_leaves((arguments, keywords, output)) if isinstance(leaf, torch.Tensor))
        self.devices |= {tensor.device.type for tensor in tensors}
        return output


def parts(*overrides):
    config = Composer("train").config(keyed(["budget=smoke", "model.depth=8", "augment.mirror=true", *overrides]))
    data = build.data(config)
    return data, build.task(config, build.net(config, data), data)


@pytest.mark.parametrize("shortcut", ["none", "A", "C"])
def test_the_step_compiles_as_one_graph(shortcut):
    data, task = parts(f"model.shortcut={shortcut}")
    batch = next(data.train_batches())
    compiled = torch.compile(task.objective, fullgraph=True, backend="aot_eager")
    torch.testing.assert_close(compiled(*batch), task.objective(*batch))


@pytest.mark.parametrize("shortcut", ["none", "A", "C"])
def test_batch_and_step_stay_on_the_device(shortcut):
    data, task = parts(f"model.shortcut={shortcut}")
    task.to("meta")
    batches = data.train_batches(torch.device("meta"))
    next(batches)  # this one brings the data and an epoch's draws to the device
    with Watch() as watch:
        task.training_step(next(batches))["loss"].backward()
    assert (watch.devices, watch.reads) == ({"meta"}, 0)


@pytest.mark.parametrize(
    "words",
    [
        "model=alexnet model.width=0.1",
        "model=googlenet model.width=0.05",
        "model=densenet model.depth=10",
        "model=vit model.size=nano task.mixup=0.2",
        "recipe=ddpm_cifar",
        "recipe=ddpm_cifar task.loss=bound",
    ],
)
def test_the_other_nets_steps_are_one_graph_and_stay_on_the_device(words):
    config = Composer("train").config(keyed(["budget=smoke", *words.split()]))
    data = build.data(config)
    task = build.task(config, build.net(config, data), data)
    torch.compiler.reset()
    batch = next(data.train_batches())
    task.objective = torch.compile(task.objective, fullgraph=True, backend="eager")
    assert task.training_step(batch)["loss"].isfinite()
    del task.objective
    task.to("meta")
    batch = next(data.train_batches(torch.device("meta")))
    with Watch() as watch:
        task.training_step(batch)["loss"].backward()
        task.update_average(1)
    assert (watch.devices, watch.reads) == ({"meta"}, 0)


def test_more_steps_make_no_more_host_reads(inline):
    def reads(steps):
        planner, own = Planner(Composer("train"), [], ""), keyed(["budget=smoke", "model.depth=8", "eval.every=1000"])
        job = planner.job(planner.config(own | keyed([f"steps={steps}"]), {}), Path("runs"), "")
        job.folder.mkdir(parents=True)
        with Watch() as watch:
            run(job, inline.switch())
        return watch.reads

    assert reads(3) == reads(9) > 0


@pytest.mark.gpu
def test_each_precision_learns_on_a_gpu(cli):
    cli("train", "-m", "budget=demo", "machine.precision=auto,fp16,fp32", "jobs=3")
    results = [result(folder) for folder in Path("runs").iterdir()]
    assert {each["hardware"]["device"] for each in results} == {torch.cuda.get_device_name()}
    assert [each["metrics"]["test/error"] < 15 for each in results] == [True] * 3


@pytest.mark.gpu
def test_crops_and_diffusion_run_on_a_gpu(inline):
    inline("train", "recipe=googlenet_imagenet", "budget=smoke", "data=digits", "model.width=0.1", "out=crops")
    inline("train", "recipe=ddpm_cifar", "budget=smoke", "measure=[generated,rate_distortion,codec]", "out=ddpm")
    inline("sample", f"weights={only_run('ddpm')}", "n=4", "steps=5")
    assert {result(only_run(out))["hardware"]["device"] for out in ("crops", "ddpm")} == {torch.cuda.get_device_name()}


@pytest.mark.gpu
@pytest.mark.parametrize(
    "words",
    [
        "model.depth=8 augment.pad=1 augment.mirror=true",
        "model.depth=8 task.clip=1 machine.precision=fp16",
        "model=vit model.size=nano model.dropout=0.2 task.mixup=0.2 task.average=0.9",
        "recipe=ddpm_cifar eval.timesteps=0 machine.precision=auto",
        "recipe=vae_mnist steps=80",
    ],
)
def test_cuda_graphs_make_the_eager_updates(inline, words):
    command = ["train", "budget=smoke", "steps=8", "machine.precision=fp32", *words.split()]
    inline(*command, "out=eager")
    inline(*command, "machine.compile=true", "out=graph")
    assert result(only_run("graph"))["hardware"]["compiled"], (only_run("graph") / "log.txt").read_text()
    eager, graph = (saved(only_run(out)) for out in ("eager", "graph"))
    torch.testing.assert_close(graph["state_dict"], eager["state_dict"], rtol=0.02, atol=5e-3)
    losses = [each["curves"]["history"]["loss"] for each in (graph, eager)]
    torch.testing.assert_close(*losses, rtol=0.02, atol=0)  # cuDNN's sums have no fixed order


@pytest.mark.gpu
@pytest.mark.skipif(torch.cuda.device_count() < 2, reason="needs two GPUs")
def test_two_gpus_learn_and_count_each_example_once(cli):
    cli("train", "budget=demo", "machine.devices=2", "data.test_size=101")
    assert result(only_run())["examples_evaluated"] == 101
    assert result(only_run())["metrics"]["test/error"] < 15
