"""A key takes effect, or is refused by name."""

import random
import shutil
from pathlib import Path

import pytest
from support import ROOT, only_run, photo, photos, result

from classics import run_identity
from classics.config.compose import Composer
from classics.config.overrides import keyed

PHOTOS = "data=folder data.root=photos image_size=32"
TINY = {  # by a part of the recipe's name
    "alexnet": f"{PHOTOS} model.width=0.03",
    "vgg": f"{PHOTOS} model.width=0.03 model.configuration=A",
    "googlenet": f"{PHOTOS} model.width=0.03 eval.crops=10 eval.scales=[40]",
    "resnet_imagenet": f"{PHOTOS} model.width=0.05 model.depth=18",
    "densenet_imagenet": f"{PHOTOS} model.growth=2 model.depth=10",
    "densenet_cifar": "model.growth=2 model.depth=10",
    "vit_imagenet": f"{PHOTOS} model.size=nano",
    "vit_s16": f"{PHOTOS} model.size=nano",
    "vit_cifar": "model.size=nano",
    "finetune": "data=folder data.root=photos weights=start image_size=32",
    "published": "data=folder data.root=photos weights=start",
    "lineage": "model.width=0.05",
    "resnet_cifar": "model.depth=8 data.test_size=16",
    "ddpm_256": "data=folder data.root=photos image_size=8 eval.scales=[8]",
    "ddpm": "",
    "vae": "model.hidden=4 model.latent=2 samples=8000 data.test_size=150",
}
RECIPES = sorted(path.stem for path in ROOT.glob("conf/recipe/*.yaml"))
# Other values for the keys whose own does not suggest one.
VALUES = {
    "augment.area": [0.9],
    "augment.crop": ["centre", "area"],
    "augment.jitter": [0.9],
    "augment.lighting": [0.9],
    "augment.pixels": ["standard", "signed", "grey"],
    "augment.randaugment": ["[3,20]"],
    "augment.scale": ["[33,34]"],
    "data.holdout": [0.1],
    "data.prepared": [True],
    "data.test_size": [3, 1],
    "data.train_size": [5],
    "data.val_size": [4],
    "epochs": [0.01],
    "eval.crops": [50],
    "eval.curve_size": [7],
    "eval.every": [3],
    "eval.filter": ["bicubic"],
    "eval.images": [3],
    "eval.on_train": [True, False],
    "eval.photo": ["photos/red/0.jpg"],
    "eval.precision": ["bf16"],
    "eval.scales": ["[50]"],
    "eval.shots": [1],
    "eval.spacing": ["log", "even"],
    "eval.square": [True, False],
    "eval.steps": [3],
    "eval.timesteps": [3],
    "image_size": [16],
    "measure": ["[kernels]"],
    "model.activation": ["tanh"],
    "model.attention": ["[0]"],
    "model.inceptions": [2],
    "model.one_tower": [True],
    "model.configuration": ["B"],
    "model.decoder": ["bernoulli", "gaussian"],
    "model.depth": [14, 16, 34],
    "model.groups": [1],
    "model.head": ["linear", "tanh"],
    "model.hybrid": ["[1]"],
    "model.init": ["gaussian"],
    "model.multipliers": ["[1]"],
    "model.pool": ["token", "average"],
    "model.positions": ["2d"],
    "model.predicts": ["mean"],
    "model.shortcut": ["C"],
    "model.size": ["micro"],
    "model.stride_in": ["3x3"],
    "model.variance": ["beta", "posterior"],
    "new_head": [True],
    "schedule.decay": ["linear"],
    "schedule.drops": ["[0.1]"],
    "schedule.every": [0.5],
    "schedule.hold_steps": [2],
    "task.average": [0.01],
    "task.clip": [0.001],
    "task.decay": ["all", "kernels"],
    "task.estimator": ["A"],
    "task.head_rate": [0.5],
    "task.loss": ["bound"],
    "task.mixup": [0.9],
    "task.scores": ["[reconstruction]"],
    "task.smoothing": [0.3],
}
# These change how the work is done and not its result, or have tests of their own.
ELSEWHERE = (
    "recipe",
    "machine.",
    "eval.batch_size",
    "model.save_memory",
    "budget",
    "weights",
    "data.root",
    "data.mirrors",
    "augment.transform",
)
# False asks for nothing on grey pixels, and a classifier's test draws no noise for a seed to decide.
HARMLESS = {("vae_frey", "augment.resample"), ("published", "seed")}


def words_of(recipe):
    tiny = next(words for part, words in TINY.items() if part in recipe)
    length = [] if recipe.startswith(("vae", "published")) else ["steps=4"]
    return keyed([f"recipe={recipe}", "budget=smoke", "machine.precision=fp32", *tiny.split(), *length])


def cases():
    """Every key of every recipe, but once only where recipes agree in all that the key's effect depends on."""
    composer, found = Composer("train"), {}
    for recipe in RECIPES:
        config = composer.config(words_of(recipe))
        values, kind = run_identity.flatten(config.model_dump()), (config.task["_target_"], config.trains)
        for key in composer.keys(words_of(recipe)):
            group = key.partition(".")[0]
            is_setting = key in values and not run_identity.is_incidental(key) and not key.endswith("_target_")
            if (is_setting or key in ("epochs", "eval.photo")) and not key.startswith(ELSEWHERE):
                depends_on = {
                    "model": config.model["_target_"],
                    "augment": (config.augment.crop, bool(config.weights), kind),
                    "eval": (
                        config.eval.crops in (None, "whole") and config.eval.crops,
                        bool(config.augment.crop),
                        kind,
                    ),
                    "data": (config.data["_target_"], config.trains),
                }.get(
                    group, (values.get(f"{group}._target_"), bool(config.weights) and key == "new_head", config.trains)
                )
                found.setdefault((key, depends_on), (recipe, key, values.get(key)))
    by_recipe = {recipe: [] for recipe in RECIPES}
    for recipe, key, value in found.values():
        by_recipe[recipe].append((key, value))
    return {recipe: keys for recipe, keys in by_recipe.items() if keys}


def other_value(key, value, draw):
    if key in VALUES:
        return draw.choice([each for each in VALUES[key] if each != value and (each or value)] or [None])
    assert not isinstance(value, str | list | tuple), f"{key} needs an entry in VALUES"
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return value * 2 or 1
    return round(value * draw.uniform(1.5, 1.9), 9) or 0.5


@pytest.mark.parametrize(("recipe", "keys"), cases().items(), ids=lambda each: each if isinstance(each, str) else "")
def test_every_key_of_every_recipe_changes_the_run_or_is_refused(inline, monkeypatch, recipe, keys):
    monkeypatch.setattr("classics.training.probe.take", lambda *_: {})  # which would double the time
    photos(red=10, green=10)
    if "weights" in words_of(recipe):
        inline("train", *words_of("vit_imagenet").values(), "out=started")
        shutil.copytree(only_run("started"), "start")

    def outcome(words):
        shutil.rmtree("runs", ignore_errors=True)
        said = inline("train", *words.values(), code=None)
        if said.code:
            assert said.code == 2 or "diverged" in said.err, said.err
            return said.err
        files = (only_run() / name for name in ("weights.safetensors", "metrics.csv"))
        tensors = [path.read_bytes().rpartition(b"}}")[2] for path in files if path.exists()]
        return tensors, result(only_run())["metrics"]

    usual, draw, idle = outcome(words_of(recipe)), random.Random(recipe), []
    assert not isinstance(usual, str), usual
    for key, value in keys:
        if (other := other_value(key, value, draw)) is not None:
            words = {name: word for name, word in words_of(recipe).items() if (key, name) != ("epochs", "steps")}
            found = outcome(words | keyed([f"{key}={other}"]))
            if found == usual and (recipe, key) not in HARMLESS:
                idle.append(f"{key}={other}")
    assert not idle


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("train eval.scales=[40]", "eval.scales has no effect"),
        ("train augment.area=0.5", "augment.area has no effect"),
        ("train new_head=true", "new_head has no effect"),
        ("train data.root=photos", "data=folder"),
        ("train data=cifar10 data.root=photos", "data=folder"),
        ("train data=folder data.root=split data.holdout=0.5", "the folder val"),
        ("train recipe=vae_mnist samples=500 steps=3", "samples has no effect"),
        ("train recipe=vae_mnist rates.mcem=0.5", "rates.mcem has no effect"),
        ("train model=vit model.size=nano model.hybrid_width=2", "model.hybrid_width has no effect"),
        ("reproduce resnet-cifar eval.shots=3", "eval.shots has no effect"),
    ],
)
def test_a_key_without_effect_is_named(inline, words, hint):
    photos(red=2, green=2), photos("split/train", red=2, green=2), photo("split/val/red/0.jpg", seed=9)
    assert hint in inline(*words.split(), "budget=smoke", code=2).err
    assert not Path("runs").exists() and len(list(Path("photos").iterdir())) == 2


def test_a_key_that_some_runs_of_a_sweep_use_is_taken(inline):
    inline(
        "train", "-m", "budget=smoke", "model=lenet", "augment.crop=area,centre", "augment.area=0.5", "image_size=16"
    )
    assert len(list(Path("runs").iterdir())) == 2
