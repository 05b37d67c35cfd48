from pathlib import Path

from classics.config.compose import Composer
from classics.config.overrides import expand, keyed


def test_a_shared_composition_equals_hydras_own():
    Path("recipe").mkdir()
    Path("recipe/mine.yaml").write_text(
        "# @package _global_\ndefaults: [resnet_cifar, _self_]\noptimizer: {dampening: '${.momentum}'}"
    )
    shared, words = Composer("train", [Path()]), ["recipe=mine", "eval.every=${batch_size}"]
    first = keyed([*words, "model.depth=20", "optimizer.lr=0.1", "optimizer.momentum=0.9", "batch_size=8", "seed=0"])
    others = [
        "optimizer.lr=1e-3,2,0.50,-0.0,1_0,007",
        "seed=3",
        "model.depth=110",
        "optimizer.momentum=0.5",
        "batch_size=4",
    ]
    shared.config(first)
    for overrides in (first | each for word in others for each in expand([word])):
        content = shared.resolved(shared.raw(overrides))
        config = shared.config(overrides).model_dump()
        assert all(repr(config[key]) == repr(content[key]) for key in ("optimizer", "schedule", "seed", "model"))
        assert config["eval"]["every"] == content["batch_size"]


def test_a_sweep_over_a_plain_number_is_composed_once(monkeypatch):
    composer = Composer("train")
    composer.config(keyed(["optimizer.lr=0.5", "seed=1"]))
    monkeypatch.setattr(composer, "loader", None)
    assert composer.config(keyed(["optimizer.lr=0.25", "seed=2"])).optimizer["lr"] == 0.25
