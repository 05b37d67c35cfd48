"""The step as one CUDA graph, on the pretend GPU, whose graphs go stale as real ones do."""

import re

import pretend_gpu
import pytest
import torch
from pretend_gpu import assert_all_ran
from support import OWN, only_run, result, write_nets

SMALL = "train budget=smoke data.test_size=8 batch_size=8 steps=8 eval.every=4"
# The rate drops at steps 4 and 6.
RESNET = f"{SMALL} model.depth=8 augment.pad=1 augment.mirror=true"
DROPOUT = f"{SMALL} model=vit model.size=nano model.dropout=0.2 task.mixup=0.2 task.clip=1 task.average=0.9"
DDPM = f"{SMALL} recipe=ddpm_cifar steps=5 eval.timesteps=0"
VAE = "train budget=smoke recipe=vae_mnist data.test_size=8 model.hidden=20 model.latent=2 steps=80 eval.every=50"
WATCHED = f"{RESNET} data.val_size=8 callbacks.stop._target_=lightning.pytorch.callbacks.EarlyStopping"
ADAM = 1e-5  # its tolerance: a graph holds the rate in fp32, and its eager step takes it in fp64
GRAPH = "machine.compile=true"
EAGER = "Training goes on without a CUDA graph: "

STOP_AT_3 = """
asked = iter(range(1, 100))
patch("__main__.Switch.requested", property(lambda _: next(asked) >= 3))
"""


def weights(name):
    checkpoint = torch.load(only_run(name) / "last.ckpt", map_location="cpu")
    return checkpoint["state_dict"], checkpoint["optimizer_states"][0]["state"], checkpoint["curves"]["history"]


def facts(name):
    checkpoint = torch.load(only_run(name) / "last.ckpt", map_location="cpu")
    groups = checkpoint["optimizer_states"][0]["param_groups"]
    rows = [(row["step"], row["lr"], list(row)) for row in checkpoint["curves"]["rows"]]
    return checkpoint["global_step"], groups, rows, checkpoint.get("MixedPrecision")


def assert_same_training(name, other, tolerance=0):
    torch.testing.assert_close(
        weights(name), weights(other), rtol=tolerance, atol=tolerance / 10, msg=lambda text: f"{name}: {text}"
    )
    assert facts(name) == facts(other)
    assert result(only_run(name))["metrics"] == pytest.approx(result(only_run(other))["metrics"], rel=tolerance)


def is_graphed(name):
    return result(only_run(name))["hardware"]["compiled"]


def reasons(name):
    return re.findall(f"{EAGER}(.*)", (only_run(name) / "log.txt").read_text())


def test_replays_train_as_eager_steps_do_and_resume(tmp_path):
    cases = {
        "resnet": RESNET,
        "dropout": f"{DROPOUT} optimizer._target_=torch.optim.SGD optimizer.lr=0.1 +optimizer.momentum=0.9",
        "fp16": f"{RESNET} task.clip=1 machine.precision=fp16",
        "ddpm": f"{DDPM} machine.precision=fp32",
        "vae": f"{VAE} machine.micro_batch=50",
        "watched": f"{WATCHED} callbacks.stop.monitor=train/loss callbacks.stop.min_delta=9 callbacks.stop.patience=1 "
        "steps=12",
    }
    commands = {f"{name}-eager": command for name, command in cases.items()}
    commands |= {name: f"{command} {GRAPH}" for name, command in cases.items()}
    commands |= {f"steps-{steps}": f"{RESNET} steps={steps} eval.every=1000 {GRAPH}" for steps in (3, 9)}
    resumed = f"{cases['dropout']} {GRAPH} out=resumed"
    outcomes = pretend_gpu.run_commands(commands | {"stopped": (STOP_AT_3, resumed), "resumed": resumed}, tmp_path)
    stopped = outcomes.pop("stopped")
    assert_all_ran(outcomes)
    for name in cases:
        assert (name, reasons(name), is_graphed(name), is_graphed(f"{name}-eager")) == (name, [], True, False)
        assert_same_training(name, f"{name}-eager", tolerance=ADAM if name == "ddpm" else 0)
    assert facts("watched")[0] == 8
    assert_same_training("resumed", "dropout-eager")
    # In each process the first step is eager, and one replay is the check's. The VAE's last call is a short one.
    assert [outcomes[name]["replays"] for name in ("resnet", "resumed", "vae")] == [8, 5, 3]
    assert stopped["replays"] == 3
    assert is_graphed("resumed")
    assert outcomes["steps-9"]["waits"] == outcomes["steps-3"]["waits"]
    assert outcomes["steps-9"]["launches"] - outcomes["steps-3"]["launches"] <= 6 * 10  # all else is in the graph


def test_every_net_and_task_can_be_recorded(tmp_path):
    nets = ["lenet", "alexnet model.width=0.1", "vgg model.width=0.05", "googlenet model.width=0.05"]
    nets += ["densenet model.depth=10", "bit model.blocks=[1,1] model.width=0.25"]
    cases = {net.split()[0]: f"{SMALL} steps=2 model={net}" for net in nets}
    cases["bound"] = f"{DDPM} steps=2 task.loss=bound model.variance=learned"
    cases |= {task: f"{VAE} steps=50 task={task}" for task in ("wake_sleep", "autoencoder")}
    commands = {name: f"{command} {GRAPH}" for name, command in cases.items()}
    assert_all_ran(pretend_gpu.run_commands(commands, tmp_path, sm=pretend_gpu.T4))
    assert {name: (is_graphed(name), reasons(name)) for name in cases} == {name: (True, []) for name in cases}


# Makes the graph read a tensor that nothing fills, or a number.
STALE = """
from classics.training.cuda_graph import StepGraph
from contextlib import contextmanager
reading_tensors = StepGraph._reading_tensors

@contextmanager
def stale(self):
    rates = [group["lr"] for group in self.scheduled]
    with reading_tensors(self):
        {}
        yield

patch("classics.training.cuda_graph.StepGraph._reading_tensors", stale)
"""
IN_THE_STEP = """
import torch
from classics.tasks.classifier import Classifier
clip = Classifier.on_before_optimizer_step

def faulty(self, optimizer):
    clip(self, optimizer)
    {}

patch("classics.tasks.classifier.Classifier.on_before_optimizer_step", faulty)
"""
HOST_NOISE = """
import torch
patch("torch._standard_gamma", lambda like: torch.stack([like.new_full((), each) for each in torch.rand(2).tolist()]))
"""


def test_a_stale_or_failing_graph_is_caught_and_leaves_no_trace(tmp_path):
    command = f"{RESNET} steps=4 task.clip=1 task.average=0.9 machine.precision=fp16"
    faults = {
        "input": (STALE.format("self.input = self.input.new_empty(self.input.shape)"), "differ"),
        "rate": (STALE.format("self.scheduled[0]['lr'] = rates[0]"), "differ in the net's weights"),
        "average": (STALE.format("self.task.recorded_average_weight = None"), "differ in the average's weights"),
        "read": (IN_THE_STEP.format("next(self.parameters()).sum().item()"), "synchronizing"),
        "error": (IN_THE_STEP.format("assert not torch.cuda.is_current_stream_capturing(), 'halfway'"), "halfway"),
    }
    commands = {name: (setup, f"{command} {GRAPH}") for name, (setup, _) in faults.items()}
    noise = (HOST_NOISE, f"{command} task.mixup=1 {GRAPH}")
    assert_all_ran(pretend_gpu.run_commands(commands | {"eager": command, "noise": noise}, tmp_path))
    for name, (_, expected) in faults.items():
        (reason,) = reasons(name)
        assert expected in reason
        assert not is_graphed(name)
        assert_same_training(name, "eager")
    assert "differ" in reasons("noise")[0]


def test_a_run_that_does_not_suit_a_graph_goes_on_and_says_why(tmp_path):
    write_nets()
    short = f"{RESNET} steps=3"
    cases = {
        "accumulate": f"{short} machine.micro_batch=4",
        "host": "train budget=smoke recipe=resnet_imagenet data=digits model.depth=18 model.width=0.1",
        "model": f"train {' '.join(OWN)} steps=2",
        "MonteCarloEM": f"{VAE} task=mcem steps=2 task.scores=[prior_likelihood] eval.on_train=false",
        "LambdaCallback": f"{short} callbacks.own._target_=lightning.pytorch.callbacks.LambdaCallback",
        "fused": f"{short} +optimizer.dampening=0.1",
        "setting": f"{short} schedule._target_=torch.optim.lr_scheduler.OneCycleLR +schedule.max_lr=0.1",
    }
    assert_all_ran(pretend_gpu.run_commands({name: f"{each} {GRAPH}" for name, each in cases.items()}, tmp_path))
    for name in cases:
        (reason,) = reasons(name)
        assert name in reason
        assert not is_graphed(name)
