"""What Hydra offers either works or is refused by name."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support import ROOT

from classics.config.compose import Composer
from classics.config.overrides import keyed


def recipe(text, defaults="[resnet_cifar, _self_]"):
    Path("c/recipe").mkdir(parents=True, exist_ok=True)
    Path("c/recipe/mine.yaml").write_text(f"# @package _global_\ndefaults: {defaults}\n{text}\n")
    return ["--config-dir", "c", "recipe=mine", "budget=smoke"]


def configs(cli, *words):
    return list(yaml.safe_load_all(cli(*words, "--cfg", "job").out))


def test_a_sweep_in_a_config_runs_and_the_command_line_wins_over_it(cli):
    words = recipe('hydra: {sweeper: {params: {seed: "0,1,2", model.depth: "8,14"}}}')
    assert len(configs(cli, "train", "-m", *words)) == 6
    assert [each["seed"] for each in configs(cli, "train", "-m", *words, "model.depth=8")] == [0, 1, 2]
    assert "Add -m" in cli("train", *words, code=2).err
    assert "hydra.sweeper.params" in cli("reproduce", "resnet-cifar", *words, code=2).err
    assert len(configs(cli, "train", *recipe('hydra: {mode: MULTIRUN, sweeper: {params: {seed: "range(2)"}}}'))) == 2


def test_a_launcher_in_a_recipe_is_used_with_the_recipes_settings_over_ours(cli):
    slurm = recipe(
        "hydra: {launcher: {timeout_min: 7}}", "[resnet_cifar, _self_, override /hydra/launcher: submitit_slurm]"
    )
    launcher = Composer("train", [Path("c")]).raw(keyed(slurm[2:])).hydra.launcher
    assert (launcher.timeout_min, launcher.max_num_timeout) == (7, 100)
    cli("train", *recipe("", "[resnet_cifar, _self_, override /hydra/launcher: submitit_local]"), "model.depth=8")
    assert list(Path("runs/.hydra").rglob("*_submitted.pkl"))


@pytest.mark.parametrize(
    ("typed", "written", "hint"),
    [
        (["hydra.run.dir=elsewhere"], "", "out="),
        (["hydra.job.chdir=true"], "", "hydra.job.chdir"),
        (["hydra.searchpath=[pkg://this]"], "", "--config-dir"),
        ([], "hydra: {sweep: {dir: elsewhere}}", "out="),
        ([], "hydra: {callbacks: {a: {_target_: os.mkdir}}}", "hydra.callbacks"),
        ([], "stpes: 3", "'steps'"),
        ([], "optimizer: {lr:0.5}", "lr:0.5"),
        ([], "eval: {scales: [64]}", "eval.scales has no effect"),
        (["+fingerprint.data=x"], "", "fingerprint"),
    ],
)
def test_what_would_be_ignored_is_refused(cli, typed, written, hint):
    assert hint in cli("train", *recipe(written), *typed, code=2).err


def test_an_edited_copy_of_a_shipped_file_is_refused_and_a_plain_copy_is_not(cli):
    Path("c/recipe").mkdir(parents=True)
    copy, text = Path("c/recipe/resnet_cifar.yaml"), (ROOT / "conf/recipe/resnet_cifar.yaml").read_text()
    copy.write_text(text)
    assert configs(cli, "train", "-cd", "c")
    copy.write_text(text.replace("batch_size: 128", "batch_size: 64"))
    assert "Rename it" in cli("train", "-cd", "c", code=2).err


@pytest.mark.parametrize(
    ("words", "said", "unsaid"),
    [
        ("recipe=ddpm_mnist budget=demo", "8×8 digits", "MNIST|three levels"),
        ("recipe=ddpm_mnist", "three levels", "digits"),
        ("recipe=vae_mnist budget=smoke", "8×8 digits", "MNIST|shifted"),
        ("model.depth=110", "400 steps", "digits"),
        ("task.decay=null", "fan-out", "400 steps|do not decay"),
        ("budget=demo steps=20", "steps=20", "200 steps"),
    ],
)
def test_a_departure_is_stated_only_while_it_is_true(words, said, unsaid):
    text = " ".join(Composer("train").config(keyed(words.split())).departures.values())
    assert said in text and not any(each in text for each in unsaid.split("|"))


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("classics rep", ["report", "reproduce"]),
        ("classics reproduce vgg", ["vgg-filters", "vgg-imagenet", "vgg-published"]),
        ("classics train recipe=vae", ["recipe=vae_frey", "recipe=vae_mnist"]),
        ("classics train model=vae model.l", ["model.latent="]),
        ("classics reproduce vae-bound model.hi", ["model.hidden="]),
        ("classics sample sam", ["sampler="]),
        ("classics train recipe=nothing mod", []),
    ],
)
def test_the_shell_is_offered_commands_experiments_keys_and_values(cli, monkeypatch, line, offered):
    monkeypatch.setenv("COMP_LINE", line)
    assert cli("--shell-completion", "query=bash").out.split() == offered


def test_bash_completes_a_value():
    script = """eval "$(classics --shell-completion install=bash)"
    COMP_LINE="classics train data=fr"; COMP_POINT=${#COMP_LINE}; _classics classics; echo "${COMPREPLY[@]}" """
    path = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    assert subprocess.run(["bash", "-c", script], env=os.environ | path, capture_output=True).stdout == b"frey\n"
