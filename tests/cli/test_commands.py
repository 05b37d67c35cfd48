import json
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import finish, only_run, result, spawn, write_nets

from classics import experiment as experiments
from classics.cli.main import COMMANDS


def configs(cli, *words):
    return list(yaml.safe_load_all(cli(*words, "--cfg", "job").out))


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("trian", "'train'"),
        ("reproduce resnet-cfar", "'resnet-cifar'"),
        ("reproduce mine.yaml", "no file mine.yaml"),
        ("reproduce resnet-cifar budget=shrot", "'short'"),
        ("reproduce resnet-cifar budget=smoke model.depth=21", "20 and 26"),
        ("train model.dpeth=56", "'model.depth'"),
        ("train depth=56", "'model.depth'"),
        ("train budget=smoke +model.dpeth=56", "'model.depth'"),
        ("train +stpes=3", "'steps'"),
        ("train machine.precison=bf16", "'machine.precision'"),
        ("train machine.precision=bf17", "'bf16'"),
        ("train recipe=resnet_cfar", "'resnet_cifar'"),
        ("train data=cifar", "'cifar10'"),
        ("train model.depth=50.5", "model.depth=50.5"),
        ("train model.depth=30", "26 and 32"),
        ("train model.shortcut=a", "'A'"),
        ("train -m budget=smoke model.depth=20,21", "20 and 26"),
        ("train seed=0,1", "-m"),
        ("train -m seed=range(100000000)", "10,000"),
        ("train steps=-1", "steps=-1"),
        ("train steps", "key=value"),
        ("train steps=3 epochs=2", "one of them"),
        ("train budget=smoke +model.a=" + "[" * 2000 + "]" * 2000, "nested"),
        ("train -m budget=smoke data.train_size=0.5,1", "1.0"),
        ("train budget=smoke model=custom model._target_=nets.Flat measure=[kernels]", "convolution"),
        ("train machine.devices=3", "does not divide"),
        ("train machine.micro_batch=60", "64"),
        ("train budget=smoke machine.nodes=2", "torchrun"),
        ("train budget=smoke machine.accelerator=cuda", "0 are visible"),
        ("train budget=smoke data.train_size=5000", "1297"),
        ("train budget=smoke optimizer.lr=fast", "optimizer"),
        ("train budget=smoke schedule.drops=[32000]", "shares of the run"),
        ("train budget=smoke model=custom", "model._target_"),
        ("train budget=smoke model=custom model._target_=nets.Nett", "'nets.Net'"),
        ("train budget=smoke model=custom model._target_=gone.Net", "current folder"),
        ("train budget=smoke model=custom model._target_=torch.nn.Flatten", "(2, 10)"),
        ("train data.mirrors=[]", "make demo"),
        ("train recipe=vae_mnist budget=smoke model.latent=0", "model.latent"),
        ("train recipe=vae_mnist budget=smoke task=mcem", "not reliable with 20"),
        ("train recipe=vae_mnist budget=smoke task=wakesleep", "'wake_sleep'"),
        ("train recipe=vae_mnist budget=smoke task.estimator=b", "'B'"),
        ("train recipe=vae_mnist budget=smoke measure=[manifld]", "'manifold'"),
        ("train recipe=vae_mnist budget=smoke measure=[responses]", "for a classifier"),
        ("train recipe=vae_mnist samples=many", "steps"),
        ("train budget=smoke task=aevb", "shape"),
        ("train weights=somewhere", "finished run"),
        ("train model=vgg model.configuration=F", "model.configuration"),
        ("train model=densenet model.depth=41", "6n + 4"),
        ("train model=vit budget=smoke model.patch=3", "must divide"),
        ("train recipe=resnet_imagenet", "data.root=FOLDER"),
        ("train recipe=resnet_imagenet data=folder", "where the images are"),
        ("train recipe=resnet_imagenet data=digits eval.scales=[100]", "224 pixels"),
        ("train recipe=alexnet_imagenet data=digits model.width=0.02 eval.crops=dense", "one size only"),
        ("train budget=smoke augment.jitter=0.4", "augment.crop"),
        ("train recipe=ddpm_cifar budget=smoke model.variance=learned", "task.loss=bound"),
        ("train recipe=ddpm_cifar budget=smoke model.timesteps=10", "from 25"),
        ("train recipe=ddpm_cifar budget=smoke measure=[rollout]", "for a ViT"),
        ("train recipe=finetune data=digits", "weights="),
        ("predict weights=x", "images="),
        ("predict weights=hf:nobody/nothing images=nets.py", "could not be had"),
        ("send weights=x image=gone.png", "no file gone.png"),
        ("data check data.root=nowhere", "no folder"),
        ("train -m hydra/sweeper=optuna", "nothing to vary"),
        ("sample", "weights="),
        ("sample weights=x n=0", "n=0"),
        ("evaluate", "weights="),
        ("evaluate weights=nowhere", "finished run"),
        ("report nowhere", "no folder"),
    ],
    ids=lambda words: words[:80],
)
def test_a_mistake_gets_one_line_before_anything_starts(cli, words, hint):
    write_nets()
    outcome = cli(*words.split(), code=2)
    assert hint in outcome.err
    assert (outcome.out, outcome.err.count("\n")) == ("", 1)
    assert not Path("runs").exists()


def test_help_and_list_load_no_heavy_library():
    calls = [["--help"], ["list"], ["reproduce", "typo"], *([command, "--help"] for command in COMMANDS)]
    script = f"""
import contextlib, sys
from classics.cli.main import run
for words in {calls}:
    with contextlib.suppress(SystemExit):
        run(words)
assert not {{"torch", "hydra", "matplotlib"}} & sys.modules.keys()
"""
    listing = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True, text=True).stdout
    assert all(f"{name}\n" in listing for name in experiments.available())


def test_the_recipe_is_the_papers(cli):
    (config,) = configs(cli, "train", "recipe=resnet_cifar")
    assert (config["steps"], config["batch_size"]) == (64_000, 128)
    assert {key: value for key, value in config["augment"].items() if value is not None} == {"pad": 4, "mirror": True}
    assert config["optimizer"] == {"_target_": "torch.optim.SGD", "lr": 0.1, "momentum": 0.9, "weight_decay": 1e-4}


def test_a_multirun_is_the_product_and_overrides_beat_the_budget(cli):
    found = configs(cli, "train", "-m", "budget=demo", "steps=5", "model.depth=8,14", "seed=range(2)")
    assert [(c["model"]["depth"], c["seed"], c["steps"]) for c in found] == [
        (8, 0, 5),
        (8, 1, 5),
        (14, 0, 5),
        (14, 1, 5),
    ]


def test_a_recipe_of_ones_own_comes_from_config_dir(cli):
    Path("mine/recipe").mkdir(parents=True)
    Path("mine/recipe/gentle.yaml").write_text(
        "# @package _global_\ndefaults: [resnet_cifar, _self_]\nbatch_size: 64\n"
    )
    (config,) = configs(cli, "train", "--config-dir", "mine", "recipe=gentle", "budget=short")
    assert (config["recipe"], config["batch_size"], config["steps"]) == ("gentle", 64, 1600)


def test_only_our_own_lines_reach_the_terminal():
    lines = finish(spawn("train", "budget=smoke", "out=my runs (é)")).splitlines()
    assert [line.split()[0] for line in lines] == ["resnet_cifar", "done", "Run"]
    assert len(list(Path("my runs (é)").glob("*/result.json"))) == 1


@pytest.mark.parametrize(
    ("overrides", "rows"),
    [
        (["model.depth=110"], ["plain-110", "ResNet-110"]),
        (["model.depth=20,26", "model.shortcut=A"], ["ResNet-20", "shortcut=A depth=26"]),
        (["model.depth=20", "model.shortcut=A", "optimizer.lr=0.1,0.2"], ["ResNet-20, lr=0.1", "ResNet-20, lr=0.2"]),
    ],
)
def test_overrides_pick_or_add_rows(cli, overrides, rows):
    found = configs(cli, "reproduce", "resnet-cifar", "budget=smoke", *overrides)
    assert sorted(config["origin"]["row"] for config in found) == sorted(rows)


def test_partial_commands_add_up_to_one_report_which_declares_a_changed_recipe(inline):
    command = ["reproduce", "resnet-shortcuts", "budget=smoke", "model.depth=8", "steps=2"]
    inline(*command, "model.shortcut=A")
    inline(*command, "model.shortcut=B", "seed=0,1")
    report = json.loads(Path("runs/resnet-shortcuts/report.json").read_text())
    assert [row["seeds"] for row in report["rows"]] == [0, 1, 2, 0]
    assert len(report["commands"]) == 2
    assert "steps=2" in report["departures"][0] and "model.depth=8" in report["departures"][0]


def test_with_no_budget_a_cpu_gets_short_and_a_cluster_gets_paper(cli):
    command = ["reproduce", "resnet-shortcuts", "data=digits", "seed=0", "model.shortcut=A"]
    assert configs(cli, *command)[0]["budget"] == "short"
    assert configs(cli, *command, "hydra/launcher=submitit_slurm")[0]["budget"] == "paper"


@pytest.mark.parametrize(
    ("words", "recipe", "rate"),
    [
        ("model=alexnet", "lineage_cifar", 0.01),
        ("model=resnet", "lineage_cifar", 0.1),
        ("model=vgg data=imagenet", "vgg_imagenet", 0.01),
        ("model=vit", "vit_cifar", 2e-3),
        ("model=unet", "ddpm_cifar", 2e-4),
    ],
)
def test_a_model_named_alone_brings_a_recipe_that_suits_it(cli, words, recipe, rate):
    (config,) = configs(cli, "train", *words.split())
    assert (config["recipe"], config["optimizer"]["lr"]) == (recipe, rate)


def test_epochs_count_the_data_that_is_used(inline):
    inline("train", "budget=smoke", "model=lenet", "data.train_size=20", "epochs=2")
    assert result(only_run())["steps"] == 5


def test_runs_that_differ_only_in_their_machine_are_told_apart(inline):
    out = inline("train", "-m", "budget=smoke", "model.depth=8", "machine.precision=bf16,fp32", "jobs=1").out
    assert "precision=bf16 seed=0" in out and "precision=fp32 seed=0" in out
