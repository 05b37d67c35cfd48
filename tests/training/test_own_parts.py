"""What a user of Lightning and Hydra brings along: callbacks, flags, loggers, schedulers, modules and measurements."""

import csv
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from support import assert_same_run, only_run, photo, result, saved, stop_after
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from classics.machine import processes
from classics.records import Record

TINY = ["train", "budget=smoke", "model.depth=8"]
MINE = """
import json, os
import torch
import torch.nn.functional as F
from lightning import Callback, LightningDataModule, LightningModule
from lightning.pytorch.loggers import Logger
from sklearn.datasets import load_digits
from torch import nn
from torch.utils.data import DataLoader, TensorDataset, random_split

from classics.data.digits import Digits
from classics.tasks.classifier import Classifier


def note(*values):
    with open("notes", "a") as file:
        print(json.dumps(values), file=file)


class Watch(Callback):
    def __init__(self, word="step"):
        self.word, self.steps = word, 0

    def on_train_batch_end(self, trainer, module, *_):
        self.steps += 1
        note(self.word, trainer.global_step, self.steps, float(trainer.callback_metrics["train/loss"]))

    def on_test_end(self, trainer, module):
        note("tested", float(trainer.callback_metrics["test/error"]))

    def state_dict(self):
        return {"steps": self.steps}

    def load_state_dict(self, state):
        self.steps = state["steps"]


class Notes(Logger):
    name, version = "notes", 0

    def log_hyperparams(self, params):
        note("depth", params["model.depth"])

    def log_metrics(self, metrics, step=None):
        note(step, metrics)


class Module(LightningModule):
    def __init__(self, num_classes, lr=0.01, activation=None):
        super().__init__()
        self.save_hyperparameters()
        activation = activation or nn.ReLU
        self.layers = nn.Sequential(nn.Flatten(), nn.Linear(64, 32), activation(), nn.Linear(32, num_classes))

    def forward(self, x):
        return self.layers(x)

    def training_step(self, batch, batch_idx):
        return F.cross_entropy(self(batch[0]), batch[1])

    def validation_step(self, batch, batch_idx):
        self.log("val_loss", F.cross_entropy(self(batch[0]), batch[1]))

    def test_step(self, batch, batch_idx):
        self.log("test_acc", (self(batch[0]).argmax(1) == batch[1]).float().mean(), batch_size=len(batch[1]))

    def configure_optimizers(self):
        optimizer = torch.optim.Adam(self.parameters(), self.hparams.lr)
        return [optimizer], [torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.5)]  # by epoch


class Wrapper(LightningModule):
    def __init__(self, net, optimizer, scheduler):
        super().__init__()
        self.save_hyperparameters()
        self.net = net

    def training_step(self, batch):
        return F.cross_entropy(self.net(batch[0]), batch[1])

    def configure_optimizers(self):
        optimizer = self.hparams.optimizer(params=self.parameters())
        return [optimizer], [{"scheduler": self.hparams.scheduler(optimizer=optimizer), "interval": "step"}]


class Data(LightningDataModule):
    def __init__(self, batch_size, scale=16):
        super().__init__()
        self.batch_size, self.scale = batch_size, scale

    def setup(self, stage):
        digits = load_digits()
        images, labels = torch.tensor(digits.images / self.scale).float()[:, None], torch.tensor(digits.target)
        self.train, self.val = random_split(TensorDataset(images[:600], labels[:600]), [500, 100])
        self.test = TensorDataset(images[-101:], labels[-101:])

    def train_dataloader(self):
        return DataLoader(self.train, self.batch_size, shuffle=True)

    def val_dataloader(self):
        return DataLoader(self.val, 50)

    def test_dataloader(self):
        return DataLoader(self.test, 50)


class DataWithWorkers(Data):
    def train_dataloader(self):
        collate = lambda items: torch.utils.data.default_collate(items)
        return DataLoader(self.train, self.batch_size, num_workers=1, collate_fn=collate)


class Gentle(Classifier):
    pass


class SomeDigits(Digits):
    def __init__(self, count=100, seed=0, steps=0, batch_size=8):
        super().__init__(seed=seed, steps=steps, batch_size=batch_size)
        self.count = count

    def read(self):
        whole = super().read()
        return type(whole)(whole.train[: self.count], whole.test, whole.classes)


class Stops(nn.Module):
    def __init__(self):
        super().__init__()
        self.fc = nn.Linear(64, 10)

    def forward(self, x):
        breakpoint()
        return self.fc(x.flatten(1))


def flatness(net, images, labels):
    return {"accuracy": (net(images).argmax(1) == labels).float().mean(), "count": len(images)}
"""
OWN_MODULE = ["task=custom", "task._target_=mine.Module"]
OWN_DATA = ["data=custom", "data._target_=mine.Data"]


@pytest.fixture(autouse=True)
def mine():
    Path("mine.py").write_text(MINE)


def notes():
    return [json.loads(line) for line in Path("notes").read_text().splitlines()]


def test_a_callback_sees_every_step_and_the_test_and_keeps_its_state_over_a_resume(inline):
    command = [*TINY, "+callbacks.mine._target_=mine.Watch", "callbacks.mine.word=seen"]
    usual = stop_after(inline, 3)
    inline(*command, code=1)
    inline.switch = usual
    inline(*command)
    *steps, tested = notes()
    assert [each[:3] for each in steps] == [["seen", step, step] for step in range(1, 9)]
    assert [each[3] for each in steps] == pytest.approx(
        list(Record.read(only_run()).curve("train/loss").values()), 1e-5
    )
    assert tested == ["tested", result(only_run())["metrics"]["test/error"]]


def test_early_stopping_watches_validation_and_the_run_records_where_it_stopped(inline):
    command = [*TINY, "steps=400", "eval.every=5", "data.val_size=50", "callbacks=early_stopping"]
    inline(*command, "callbacks.early_stopping.min_delta=100")
    record = Record.read(only_run())
    assert (record.result["steps"], list(record.curve("val/loss"))) == (20, [5, 10, 15, 20])
    assert record.result["train_examples"] == 1247 and "val/error" in record.result["metrics"]

    (only_run() / "result.json").unlink()  # as if it had been killed in its test
    inline(*command, "callbacks.early_stopping.min_delta=100")
    assert result(only_run())["steps"] == 20


def test_a_trainer_flag_takes_effect(cli):
    cli(*TINY, "+trainer.profiler=simple")
    assert "run_training_batch" in (only_run() / "log.txt").read_text()


def test_loggers_get_the_curves_and_a_finished_run_is_sent_without_training_again(inline):
    inline(*TINY, "logger=csv")
    folder = only_run()
    curve, written = Record.read(folder).curve("train/loss"), (folder / "result.json").stat().st_mtime_ns
    with (folder / "csv/version_0/metrics.csv").open() as file:
        logged = {int(row["step"]): float(row["train/loss"]) for row in csv.DictReader(file) if row["train/loss"]}
    assert logged == pytest.approx(curve, rel=1e-5)

    inline(*TINY, "logger=tensorboard")
    events = EventAccumulator(str(folder / "tensorboard/version_0")).Reload()
    assert {each.step: each.value for each in events.Scalars("train/loss")} == pytest.approx(curve, rel=1e-5)
    inline(*TINY, "logger._target_=mine.Notes")
    assert notes()[0] == ["depth", 8] and [step for step, row in notes()[1:] if "train/loss" in row] == [*range(1, 9)]
    assert "finished earlier" in inline(*TINY, "logger=tensorboard").out
    assert (folder / "result.json").stat().st_mtime_ns == written


def test_a_torch_scheduler_and_another_optimiser_replace_the_recipes_with_or_without_partial(inline):
    swap = ["schedule._target_=torch.optim.lr_scheduler.CosineAnnealingLR", "optimizer._target_=torch.optim.AdamW"]
    inline(*TINY, *swap, "out=plain")
    inline(*TINY, *swap, "+schedule._partial_=true", "+optimizer._partial_=true", "+schedule.T_max=8", "out=partial")
    cosine = [0.01 * (1 + torch.tensor(torch.pi * step / 8).cos().item()) / 2 for step in range(8)]
    assert list(Record.read(only_run("plain")).curve("lr").values()) == pytest.approx(cosine, rel=1e-4)
    assert_same_run(only_run("plain"), only_run("partial"))


def test_a_foreign_module_trains_by_its_own_rules_resumes_exactly_and_its_weights_can_be_used(inline):
    nested = ["+task.activation._target_=torch.nn.LeakyReLU", "+task.activation._partial_=true"]
    command = ["train", "budget=smoke", *OWN_MODULE, *nested, "steps=90", "machine.precision=fp32"]
    assert "no test curve" in inline(*command, "out=straight").out
    metrics = result(only_run("straight"))["metrics"]
    assert (
        metrics["test/error"] == pytest.approx(100 * (1 - metrics["test_acc"]), abs=1e-3) and metrics["test_acc"] > 0.7
    )
    assert Record.read(only_run("straight")).curve("lr")[90] == 0.01 / 4  # in its third epoch of 41 steps

    for stop in (41, 20):
        usual = stop_after(inline, stop)
        inline(*command, code=1)
        inline.switch = usual
    assert saved(only_run())["global_step"] == 61
    inline(*command)
    assert_same_run(only_run(), only_run("straight"))

    named = [
        "model._target_=mine.Module",
        "+model.activation._target_=torch.nn.LeakyReLU",
        "+model.activation._partial_=true",
    ]
    inline("evaluate", f"weights={only_run()}", *named, "out=tested")
    assert result(only_run("tested"))["metrics"]["test/error"] == metrics["test/error"]
    inline("report", "runs")


def test_a_foreign_module_can_take_the_recipes_net_optimiser_and_schedule(inline):
    inline(*TINY, "task=custom", "task._target_=mine.Wrapper", "machine.precision=fp32", "out=theirs")
    inline(*TINY, "task.decay=null", "machine.precision=fp32", "out=ours")
    assert result(only_run("theirs"))["metrics"]["test/loss"] == pytest.approx(
        result(only_run("ours"))["metrics"]["test/loss"], rel=1e-3
    )


@pytest.mark.parametrize("task", [["model.depth=8", "measure=[responses,mine.flatness]"], OWN_MODULE])
def test_a_foreign_data_module_is_trained_on_and_says_what_it_cannot_promise(inline, task):
    command = ["train", "budget=smoke", *OWN_DATA, *task, "epochs=6", "batch_size=50"]
    usual = stop_after(inline, 13)
    assert "does not repeat its batches exactly" in inline(*command, code=1).out
    inline.switch = usual
    inline(*command)
    record = result(only_run())
    assert (record["steps"], record["examples_evaluated"], record["train_examples"]) == (60, 101, 500)
    assert record["metrics"]["test/error"] < 70 and any(name.startswith("val") for name in record["metrics"])
    assert "finished earlier" in inline(*command).out


def test_a_measurement_is_one_function_and_editing_it_measures_again_without_training(inline):
    Path("gauges.py").write_text("def size(net):\n    return sum(each.numel() for each in net.parameters())\n")
    command = [*TINY, "measure=[mine.flatness,gauges.size]", "eval.images=500"]
    inline(*command)
    before = result(only_run())
    assert before["metrics"]["flatness/accuracy"] == pytest.approx(1 - before["metrics"]["test/error"] / 100)
    assert before["metrics"]["size/value"] == before["params"]

    Path("gauges.py").write_text("def size(net):\n    return {'layers': net.depth}\n")
    (only_run() / "last.ckpt").unlink()
    inline(*command)
    after = result(only_run())
    assert after["metrics"].pop("size/layers") == 8 and before["metrics"].pop("size/value")
    assert after["metrics"] == before["metrics"] and not (only_run() / "last.ckpt").exists()


def test_a_subclass_of_our_task_still_predicts_and_an_argument_of_ones_own_data_set_can_be_swept(inline):
    inline(*TINY, "task._target_=mine.Gentle")
    assert "%" in inline("predict", f"weights={only_run()}", f"images={photo('a.png')}").out
    inline(*TINY, "-m", "data._target_=mine.SomeDigits", "+data.count=50,70", "out=swept")
    assert sorted(result(path.parent)["train_examples"] for path in Path("swept").glob("*/result.json")) == [50, 70]


def test_a_breakpoint_works_with_debug_and_is_explained_without(cli):
    command = ["train", "budget=smoke", "steps=2", "data.test_size=4", "model=custom", "model._target_=mine.Stops"]
    assert "debug=true" in cli(*command, code=1).err
    typed = "p 'batch', len(x)\n" + "c\n" * 9
    words = [sys.executable, "-m", "classics", *command, "debug=true"]
    session = subprocess.run(words, input=typed, capture_output=True, text=True, env=os.environ, timeout=150)
    assert "('batch', 32)" in session.stdout and session.returncode == 0, session.stderr


def test_a_ninth_classifier_is_one_python_file_and_its_yaml(inline):
    Path("ninth.py").write_text(
        "from torch import nn\n\ndef Net(in_channels, num_classes, image_size, units=4):\n"
        "    pixels = in_channels * image_size**2\n"
        "    return nn.Sequential(nn.Flatten(), nn.Linear(pixels, units), nn.Linear(units, num_classes))\n"
    )
    Path("conf/model").mkdir(parents=True)
    Path("conf/model/ninth.yaml").write_text(
        "# @package _global_\nmodel: {_target_: ninth.Net, units: 4}\n"
        "catalogue: {recipe: vit_cifar, listed: {cifar10: [{units: 2}]}}\n"
    )
    assert inline("train", "-cd", "conf", "model=ninth", "budget=smoke").out.startswith("vit_cifar")
    assert f"{3072 * 2 + 2 + 30:,}" in next(
        line for line in inline("list", "models", "-cd", "conf").out.splitlines() if "model=ninth" in line
    )


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("+trainer.max_epochs=3", "steps= or epochs="),
        ("trainer.gradient_clip_val=1", "task.clip"),
        ("trainer.profler=simple", "'trainer.profiler'"),
        ("trainer.profiler=quick", "Lightning refuses"),
        ("trainer.val_check_interval=2", "data.val_size"),
        ("callbacks=early_stopping", "data.val_size"),
        ("callbacks=early_stopping data.val_size=9 callbacks.early_stopping.monitor=test/error", "test data"),
        ("callbacks.a._target_=torch.nn.ReLU", "should be a Lightning Callback"),
        ("logger._target_=torch.nn.ReLU", "should be a Lightning Logger"),
        ("+model._partial_=true", "model._partial_"),
        ("schedule._target_=torch.optim.lr_scheduler.StepLR", "step_size"),
        ("schedule._target_=torch.optim.lr_scheduler.StepLR +schedule.step_size=2 schedule.ramp=0.5", "schedule.ramp"),
        ("task=custom task._target_=mine.Module optimizer.lr=0.5", "optimizer.lr has no effect"),
        ("task=custom task._target_=mine.Module model.depth=14", "model.depth has no effect"),
        ("task=custom task._target_=mine.Data", "should be a LightningModule"),
        ("data=custom data._target_=mine.Data augment.pad=2", "augment.pad has no effect"),
        ("data=custom data._target_=torch.nn.ReLU", "LightningDataModule"),
        ("measure=[mine.Wrapper]", "'optimizer'"),
        ("debug=true machine.devices=2", "one device"),
    ],
)
def test_what_cannot_work_is_refused_by_name_before_anything_starts(inline, words, hint):
    assert hint in inline("train", "budget=smoke", *words.split(), code=2).err
    assert not Path("runs").exists()


@pytest.mark.skipif(not processes.CAN_FORK, reason="needs fork")
def test_a_loaders_workers_are_forked_so_they_take_what_cannot_be_pickled(cli):
    cli("train", "budget=smoke", *OWN_MODULE, "data=custom", "data._target_=mine.DataWithWorkers")
    assert result(only_run())["metrics"]
