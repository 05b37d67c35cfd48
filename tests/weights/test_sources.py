import dataclasses
import os
import shutil
from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from support import OWN, only_run, result, write_nets

from classics.models.resnet import CifarResNet
from classics.weights import akamaster, run_weights


def their_state(n):
    """Random weights under that repository's names."""
    state = {"linear.weight": torch.randn(10, 64), "linear.bias": torch.randn(10)}
    layers, inputs = [("", 1, 3, 16)], 16
    for stage, width in enumerate((16, 32, 64), 1):
        for block in range(n):
            layers += [(f"layer{stage}.{block}.", 1, inputs, width), (f"layer{stage}.{block}.", 2, width, width)]
            inputs = width
    for prefix, index, inputs, outputs in layers:
        state[f"{prefix}conv{index}.weight"] = torch.randn(outputs, inputs, 3, 3) / (9 * inputs) ** 0.5
        for name in ("weight", "bias", "running_mean", "running_var"):
            state[f"{prefix}bn{index}.{name}"] = torch.rand(outputs) * 0.5 + 0.3
    return state


def their_logits(state, n, x):
    """Option A with its zero channels split before and after the kept ones."""

    def layer(prefix, index, x, stride=1):
        norm = [state[f"{prefix}bn{index}.{name}"] for name in ("running_mean", "running_var", "weight", "bias")]
        return F.batch_norm(F.conv2d(x, state[f"{prefix}conv{index}.weight"], stride=stride, padding=1), *norm)

    x = layer("", 1, x).relu()
    for stage in (1, 2, 3):
        for block in range(n):
            prefix, widens = f"layer{stage}.{block}.", stage > 1 and block == 0
            y = layer(prefix, 2, layer(prefix, 1, x, 1 + widens).relu())
            margin = x.shape[1] // 2
            x = (y + (F.pad(x[:, :, ::2, ::2], (0, 0, 0, 0, margin, margin)) if widens else x)).relu()
    return F.linear(x.mean((2, 3)), state["linear.weight"], state["linear.bias"])


@pytest.mark.parametrize("depth", [20, 32, 44, 56, 110, 1202])
def test_akamaster_weights_of_every_depth_give_their_logits(depth):
    torch.manual_seed(0)
    n, images = (depth - 2) // 6, torch.randn(2, 3, 8, 8)
    state = their_state(n)
    torch.save({"state_dict": {f"module.{name}": value for name, value in state.items()}, "best_prec1": 9.0}, "net.th")
    trained = akamaster.load(Path("net.th"))
    net = CifarResNet(trained.model["depth"]).eval()
    net.load_state_dict(trained.state)
    with torch.no_grad():
        expected = their_logits(state, n, images)
        torch.testing.assert_close(net(images), expected, rtol=0, atol=1e-4 * expected.abs().max().item())


@pytest.mark.parametrize(("name", "error"), [("resnet20.th", 8.27), ("resnet56.th", 6.61)])
def test_published_checkpoints_give_their_published_errors(inline, real_data, name, error):
    real_data("cifar-10-batches-py")
    outcome = inline("evaluate", f"weights=akamaster:{real_data('resnet-cifar-weights') / name}")
    assert f"{error}%" in outcome.out
    assert result(only_run())["metrics"]["test/error"] == error
    assert result(only_run())["examples_evaluated"] == 10_000


def test_a_run_folder_brings_its_model_data_and_mean_wherever_it_is_moved(inline):
    inline("train", "budget=smoke", "model.depth=8", "model.shortcut=B", "data.train_size=20")
    moved = shutil.move(only_run(), "mes résultats (1), v=2")
    inline("evaluate", f"weights={moved}", "out=tested")
    ours, theirs = result(only_run("tested"))["metrics"], result(Path(moved))["metrics"]
    assert ours == pytest.approx(
        {name: theirs[name] for name in ("test/loss", "test/error", "test/top5_error")}, rel=1e-5
    )


def test_weights_import_no_class_unless_the_user_names_it(inline):
    write_nets()
    inline("train", *OWN)
    folder = only_run()
    assert "model._target_=nets.Net" in inline("evaluate", f"weights={folder}", code=2).err
    inline("evaluate", f"weights={folder}", "model._target_=nets.Net", "out=tested")

    trained, payload = run_weights.load(folder), {"_target_": "os.mkdir", "path": "ran"}
    for model in (payload, trained.model | {"dropout": payload}, trained.model | {"dropout": {"a": [payload]}}):
        run_weights.save(dataclasses.replace(trained, model=model))
        named = ["model._target_=nets.Net"] * (model is not payload)
        assert "os.mkdir" in inline("evaluate", f"weights={folder}", *named, code=2).err
    assert not Path("ran").exists()


def test_a_checkpoint_cannot_run_code(inline):
    class Payload:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    torch.save({"state_dict": Payload()}, "net.th")
    assert "net.th is damaged, or is not" in inline("evaluate", "weights=akamaster:net.th", code=2).err
    assert not Path("ran").exists()
