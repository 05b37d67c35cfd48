import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from support import OWN, only_run, result, saved, write_nets

from classics.data.digits import Digits
from classics.data.settings import Augment
from classics.data.split import Split
from classics.machine import hardware
from classics.models.resnet import CifarResNet
from classics.records import Record


def test_the_runner_makes_the_updates_of_a_plain_loop(inline):
    inline("train", "budget=smoke", "model.depth=8", "machine.precision=fp32", "seed=3", "optimizer.weight_decay=0.01")
    torch.manual_seed(3)
    net = CifarResNet(8, in_channels=1)
    kernels, others = ([each for each in net.parameters() if (each.ndim > 1) == decays] for decays in (True, False))
    optimizer = torch.optim.SGD([{"params": kernels, "weight_decay": 0.01}, {"params": others}], 0.01, momentum=0.9)
    schedule = torch.optim.lr_scheduler.MultiStepLR(optimizer, [4, 6])
    losses = []
    for images, labels in Digits(seed=3, steps=8, batch_size=32, augment=Augment(pad=1)).train_batches():
        optimizer.zero_grad()
        losses.append(F.cross_entropy(net(images), labels))
        losses[-1].backward()
        optimizer.step()
        schedule.step()
    torch.testing.assert_close(load_file(only_run() / "weights.safetensors"), net.state_dict(), rtol=1e-3, atol=1e-4)
    curve = Record.read(only_run()).curve("train/loss")
    assert list(curve.values()) == pytest.approx([loss.item() for loss in losses], rel=1e-4)


def test_a_run_leaves_the_files_and_fields_of_the_contract(inline):
    inline("train", "budget=smoke", "data.test_size=101", "machine.micro_batch=16")
    files = {"config.yaml", "metrics.csv", "last.ckpt", "weights.safetensors", "result.json"}
    assert files <= {path.name for path in only_run().iterdir()}
    record = result(only_run())
    assert (record["format"], record["steps"], record["examples_evaluated"]) == (1, 8, 101)
    assert record["params"] == 269_722 - 2 * 16 * 9  # one input channel, not three
    assert record["examples_per_second"] > 0
    assert record["hardware"]["batch_norm_batch"] == 16
    assert {"test/error", "train/error"} <= record["metrics"].keys()
    assert {"data_digest", "commit", "versions"} <= record.keys()


def test_test_labels_have_no_say_in_the_weights(inline, monkeypatch):
    inline("train", "budget=smoke", "model.depth=8", "out=true")
    whole = Digits().read()
    other = dataclasses.replace(whole, test=Split(whole.test.images, np.roll(whole.test.labels, 1)))
    monkeypatch.setattr(Digits, "read", lambda _: other)
    inline("train", "budget=smoke", "model.depth=8", "out=scrambled")
    true, scrambled = only_run("true"), only_run("scrambled")
    assert (true / "weights.safetensors").read_bytes() == (scrambled / "weights.safetensors").read_bytes()
    assert true.name != scrambled.name


def test_accumulation_makes_the_same_update_without_batch_norm(inline):
    command = ["train", "budget=smoke", "model.depth=8", "model.batch_norm=false", "machine.precision=fp32"]
    inline(*command, "out=whole")
    inline(*command, "machine.micro_batch=8", "out=parts")
    whole, parts = (saved(only_run(out))["state_dict"] for out in ("whole", "parts"))
    torch.testing.assert_close(whole, parts, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("precision", ["bf16", "fp16", "fp32"])
def test_each_precision_is_really_used_and_learns(inline, precision):
    write_nets()
    seen = set()

    def note(module, _inputs, output):
        if isinstance(module, torch.nn.Conv2d) and module.training and len(output) == 32:  # not the probe's
            seen.add(output.dtype)

    with torch.nn.modules.module.register_module_forward_hook(note):
        inline("train", *OWN, "steps=120", "optimizer.lr=0.03", f"machine.precision={precision}")
    assert seen == {hardware.DTYPES[precision]}
    assert result(only_run())["metrics"]["test/error"] < 30
    assert bool(saved(only_run())["loss_scaler"]) == (precision == "fp16")


def test_a_nan_stops_the_run_at_its_step_and_keeps_the_last_good_checkpoint(inline):
    write_nets()
    outcome = inline("train", *OWN, "steps=400", "+model.nan_from=13", "machine.checkpoint_seconds=0", code=1)
    assert "diverged" in outcome.err
    assert "step 13" in outcome.err
    state = saved(only_run())
    assert state["global_step"] == 12
    assert all(tensor.isfinite().all() for tensor in state["state_dict"].values())
    assert not (only_run() / "result.json").exists()


def test_a_nan_between_checks_still_gets_its_own_step(inline):
    write_nets()
    assert "step 13" in inline("train", *OWN, "steps=4000", "+model.nan_from=13", code=1).err


def test_a_failed_job_is_shown_first_while_the_sweep_goes_on_and_its_row_says_so(inline):
    write_nets()
    outcome = inline("train", "-m", *OWN, "+model.raise_from=3,null", code=1)
    assert "a bug in the model" in outcome.err
    assert outcome.out.count("done ") == 1
    inline("report", "runs")
    rows = json.loads(Path("runs/report.json").read_text())["rows"]
    assert [row["status"] for row in rows] == ["seed 0 failed", "finished"]


@pytest.mark.parametrize("precision", ["fp32", "fp16"])
def test_a_clipped_step_moves_the_weights_by_the_rate_times_the_limit(inline, precision):
    command = ["train", "budget=smoke", "model=lenet", "optimizer.lr=1", "optimizer.weight_decay=0", "schedule.ramp=0"]
    inline(*command, "steps=0", "out=before")
    inline(*command, "steps=1", "schedule.drops=[]", "task.clip=0.01", f"machine.precision={precision}", "out=after")
    before, after = (load_file(only_run(out) / "weights.safetensors") for out in ("before", "after"))
    moved = torch.cat([(after[key] - before[key]).flatten() for key in before]).norm()
    assert moved.item() == pytest.approx(0.01, rel=1e-2)
