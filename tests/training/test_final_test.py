"""The final test: what it records of each image, and how it goes on after an interruption."""

import base64
from pathlib import Path

import numpy as np
import pytest
import torch
from support import only_run, result

import classics
from classics.tasks.ddpm import Denoising
from classics.training.resumable_test import SavedScores
from classics.training.stopping import Stopped


def mistakes(folder):
    found = result(folder)
    packed = np.frombuffer(base64.b64decode(found["mistakes"]["test/error"]), np.uint8)
    return np.unpackbits(packed, count=found["examples_evaluated"]).astype(bool)


def test_the_mistakes_are_those_of_the_saved_net_on_any_number_of_ranks(inline, cli):
    words = ["budget=smoke", "model.depth=8", "steps=40", "optimizer.lr=0.1", "data.test_size=101"]
    inline("train", *words)
    task, data = classics.build(*words)
    task.load_state_dict(torch.load(only_run() / "last.ckpt")["state_dict"])
    images, labels = (torch.cat(each) for each in zip(*data.test_dataloader(), strict=True))
    wrong = (task.eval()(images).argmax(1) != labels).numpy()
    assert 0 < wrong.sum() < 101
    assert (mistakes(only_run()) == wrong).all()
    assert result(only_run())["chance_error"] == pytest.approx(100 - 100 * labels.bincount().max().item() / 101)
    cli("evaluate", f"weights={only_run()}", "data.test_size=101", "machine.devices=2", "out=ranks")
    assert (mistakes(only_run("ranks")) == wrong).all()


def test_an_interrupted_test_goes_on_to_the_same_result(inline, monkeypatch):
    words = "train recipe=ddpm_cifar budget=smoke data.test_size=10 eval.batch_size=2 machine.checkpoint_seconds=0"
    inline(*words.split(), "out=whole")
    tested = []

    def stop_at_the_fourth(self, batch, index):
        if any(isinstance(each, SavedScores) for each in self.trainer.callbacks):  # and so not the probe
            tested.append(index)
            if len(tested) == 4:
                raise Stopped

    monkeypatch.setattr(Denoising, "on_test_batch_start", stop_at_the_fourth)
    inline(*words.split(), code=None)
    assert not (only_run() / "result.json").exists()
    inline(*words.split())
    assert len(tested) == 6  # the five batches, and the one that was cut off
    assert result(only_run())["metrics"] == result(only_run("whole"))["metrics"]
    assert not list(Path("runs").glob("*/.test-progress*"))
