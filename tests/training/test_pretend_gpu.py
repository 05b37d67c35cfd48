"""Every command, task and measurement on cuda tensors, on a pretend H100 (bf16) and a pretend T4 (fp16)."""

import re
from pathlib import Path

import pretend_gpu
import pytest
import sklearn.datasets
import torch
from pretend_gpu import assert_all_ran
from support import ROOT, finish, only_run, result, spawn

from classics.training.measure import shipped

SMOKE, PHOTO = "train budget=smoke", Path(sklearn.datasets.__file__).parent / "images/china.jpg"
CASES = {
    "resnet": f"{SMOKE} model.depth=8 model.shortcut=C "
    "measure=[responses,gradients,kernels,few_shot,confusion,identity,layer_sizes]",
    "resnet-accumulate": f"{SMOKE} model.depth=8 machine.micro_batch=8 task.average=0.9 task.clip=1",
    "lenet": f"{SMOKE} model=lenet",
    "alexnet": f"{SMOKE} model=alexnet model.width=0.1",
    "vgg": f"{SMOKE} model=vgg model.width=0.05 measure=[stacks]",
    "googlenet": f"{SMOKE} model=googlenet model.width=0.05 measure=[branch_work]",
    "densenet": f"{SMOKE} model=densenet model.depth=16 model.save_memory=true measure=[reuse]",
    "bit": f"{SMOKE} model=bit model.blocks=[1,1] model.width=0.25",
    "vit": f"{SMOKE} model=vit model.size=nano task.mixup=0.2 model.dropout=0.1 "
    "measure=[patch_filters,positions,attention_distance,rollout,few_shot]",
    "crops-10": f"{SMOKE} recipe=resnet_imagenet data=digits model.depth=18 model.width=0.1",
    "crops-144": f"{SMOKE} recipe=googlenet_imagenet data=digits model.width=0.05 data.test_size=1",
    "crops-dense": f"{SMOKE} recipe=vgg_imagenet data=digits model.width=0.05",
    "randaugment": f"{SMOKE} recipe=vit_s16 data=digits model.size=nano",
    "aevb": f"{SMOKE} recipe=vae_mnist model.latent=2 "
    "task.scores=[bound,likelihood,importance,reconstruction,prior_likelihood] samples=300 model.hidden=20 "
    "eval.every=3 measure=[manifold,samples,reconstructions,codes,gradient_variance,kl_by_dimension]",
    "aevb-gaussian": f"{SMOKE} recipe=vae_frey task.estimator=score model.latent=2 "
    "task.scores=[bound,prior_likelihood] machine.micro_batch=50",
    "wake_sleep": f"{SMOKE} recipe=vae_mnist task=wake_sleep",
    "autoencoder": f"{SMOKE} recipe=vae_mnist task=autoencoder samples=300",
    "mcem": f"{SMOKE} recipe=vae_mnist task=mcem model.latent=3 model.hidden=20 samples=2000 eval.on_train=false "
    "eval.every=2",
    "ddpm": f"{SMOKE} recipe=ddpm_cifar "
    "measure=[generated,rate_distortion,codec,coarse_to_fine,shared_latents,interpolation] eval.precision=auto",
    "ddpm-bound": f"{SMOKE} recipe=ddpm_cifar task.loss=bound model.variance=learned model.predicts=mean",
    "points": f"{SMOKE} recipe=ddpm_points measure=[score,langevin] eval.steps=3 eval.images=20",
    "finetune": f"{SMOKE} weights=@crops-10 data=digits",
    "evaluate": "evaluate weights=@resnet",
    "evaluate-ensemble": "evaluate weights=[@resnet,@alexnet] machine.precision=auto",
    "evaluate-vae": "evaluate weights=@wake_sleep data.test_size=20",
    "evaluate-ddpm": "evaluate weights=@ddpm eval.timesteps=2 data.test_size=4",
    "predict": f"predict weights=@crops-10 images={PHOTO} eval.crops=10 out=predict.csv",
    "predict-grey": f"predict weights=@resnet images={PHOTO} out=grey.csv",
    "sample-vae": "sample weights=@aevb n=20",
    "sample-ddpm": "sample weights=@ddpm n=20 steps=3 sampler=ddim",
    "send": f"send weights=@ddpm image={PHOTO} out=a.bits bytes=30",
    "receive": "receive weights=@ddpm bits=a.bits out=a.png",
    "reproduce": "reproduce resnet-cifar budget=smoke model.depth=20 seed=0 steps=2",
    "waits-3": f"{SMOKE} model.depth=8 eval.every=1000 task.clip=1 task.average=0.9 batch_size=8 steps=3",
    "waits-9": f"{SMOKE} model.depth=8 eval.every=1000 task.clip=1 task.average=0.9 batch_size=8 steps=9",
}

# The demo's first 20 steps, at its rates: they rise to 0.03 over 60 steps.
DEMO = "train budget=demo model.depth=56 steps=20 optimizer.lr=0.01 schedule.ramp=1 schedule.drops=[] eval.every=20"
DEEP = {shortcut: f"{DEMO} data.test_size=8 model.shortcut={shortcut}" for shortcut in ("A", "none")}


def test_the_cases_hold_every_task_and_measurement():
    words = set(re.findall(r"\w+", " ".join(CASES.values()))) | set(CASES)
    tasks = {path.stem for path in (ROOT / "conf/task").glob("*.yaml")} - {"custom", "classifier"}  # the default
    assert (tasks | shipped().keys()) - words == {"quality"}  # which would download Inception's weights


def test_the_demos_deepest_nets_start_to_learn_in_fp16(tmp_path):
    assert_all_ran(pretend_gpu.run_commands(DEEP, tmp_path, sm=pretend_gpu.T4))
    for shortcut in DEEP:
        checkpoint = torch.load(only_run(shortcut) / "last.ckpt", map_location="cpu")
        assert checkpoint["global_step"] == 20
        assert checkpoint["curves"]["history"]["loss"].isfinite().all()
        assert checkpoint["MixedPrecision"]["scale"] >= 2 ** (16 - 10)  # it halves for each step that is skipped


# One test for each GPU, so that parallel test processes do not each repeat the commands.
@pytest.mark.parametrize(("sm", "precision"), [(pretend_gpu.H100, "bf16"), (pretend_gpu.T4, "fp16")])
def test_everything_runs_and_more_steps_add_no_waits(tmp_path, sm, precision):
    outcomes = pretend_gpu.run_commands(CASES, tmp_path, sm=sm)
    assert_all_ran(outcomes)
    used = result(only_run("resnet"))["hardware"]
    assert (used["device"], used["precision"]) == (f"Pretend sm_{sm}", precision)
    assert outcomes["waits-9"]["launches"] > outcomes["waits-3"]["launches"]
    assert outcomes["waits-9"]["waits"] == outcomes["waits-3"]["waits"] != {}


def test_nothing_reaches_apples_gpu_that_it_cannot_do(tmp_path):
    as_apple = 'patch("classics.machine.apple.holds", lambda device: device.type == "cuda")'
    precise = 'patch("classics.machine.hardware.precision", lambda *_: "fp32")'
    cases = {name: (f"{as_apple}; {precise}", command) for name, command in CASES.items() if "waits" not in name}
    outcomes = pretend_gpu.run_commands(cases | {"unaware": CASES["aevb"]}, tmp_path, apple=True)
    assert "Apple's GPU has no" in outcomes.pop("unaware")["output"]
    assert_all_ran(outcomes)


def test_two_gpus_count_each_example_once():
    words = ["train", "budget=smoke", "model.depth=8", "machine.devices=2", "data.test_size=21"]
    finish(spawn(*words, env=pretend_gpu.environment(gpus=2)))
    found = result(only_run())
    assert (found["hardware"]["device"], found["hardware"]["devices"]) == ("Pretend sm_90", 2)
    assert found["examples_evaluated"] == 21
