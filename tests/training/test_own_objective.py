"""A user's loss, and the line that each part of the wrong shape gets."""

from pathlib import Path

import pytest
import torch
import torch.nn.functional as F
from lightning import Trainer
from support import assert_same_run, only_run, result, stop_after
from torch import nn

import classics
from classics.errors import UserError
from classics.models.from_timm import Timm
from classics.models.registry import is_ours
from classics.records import Record
from classics.tasks.classifier import Classifier
from classics.training.trainer import QUIET

MINE = """
import torch
import torch.nn.functional as F
from lightning import LightningDataModule


class Tempered(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = torch.nn.Parameter(torch.ones(()))

    def forward(self, logits, labels):
        return F.cross_entropy(self.scale * logits, labels)


class Lazy(torch.optim.SGD):
    def step(self):
        pass


def accuracy(logits, labels):
    return (logits.argmax(1) == labels).float().mean()


def loaders():
    return LightningDataModule()


def nothing(params):
    pass
"""


def fitted(*words):
    Path("mine.py").write_text(MINE)
    module, data = classics.build("budget=smoke", "model.depth=8", *words)
    trainer = Trainer(accelerator="cpu", max_steps=2, logger=False, enable_checkpointing=False, **QUIET)
    trainer.fit(module, data)
    trainer.save_checkpoint("own.ckpt")
    return module


def test_a_loss_is_trained_on_and_the_test_keeps_cross_entropy():
    task, x, y = Classifier(nn.Identity(), loss=nn.MultiMarginLoss()), torch.randn(6, 4), torch.arange(6) % 4
    assert task.objective(x, y)["loss"] == F.multi_margin_loss(x, y)
    torch.testing.assert_close(task.test_step((x, y))["loss"].mean(), F.cross_entropy(x, y))


def test_a_losss_parameters_learn_and_a_checkpoint_builds_only_torchs_losses():
    module = fitted("task.loss._target_=mine.Tempered")
    assert module.own_loss.scale != 1
    with pytest.raises(UserError, match=r"loss=\.\.\."):
        Classifier.load_from_checkpoint("own.ckpt", weights_only=True)
    loaded = Classifier.load_from_checkpoint("own.ckpt", weights_only=True, loss=type(module.own_loss)())
    assert loaded.own_loss.scale == module.own_loss.scale
    fitted("task.loss._target_=torch.nn.MultiMarginLoss", "task.loss.margin=2")
    assert Classifier.load_from_checkpoint("own.ckpt", weights_only=True).own_loss.margin == 2


def test_a_timm_net_is_timms_own_sized_for_the_data_and_opens_no_file():
    import timm

    with torch.device("meta"):
        ours = Timm("test_vit", {"depth": 1}, in_channels=1, num_classes=7, image_size=32)
        theirs = timm.create_model("test_vit", depth=1, in_chans=1, num_classes=7, img_size=32)
    assert [each.shape for each in ours.parameters()] == [each.shape for each in theirs.parameters()]
    assert not is_ours({"_target_": "classics.models.from_timm.Timm"})
    for arguments in (["hf-hub:timm/resnet18"], ["resnet18.a1_in1k"], ["resnet18", {"checkpoint_path": "x"}]):
        with pytest.raises(UserError, match="fresh weights"):
            Timm(*arguments)
    with pytest.raises(UserError, match="Did you mean 'resnet10t'"):
        Timm("resnet10tt")


V2 = "augment.transform._target_=torchvision.transforms.v2"


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("task.loss=focal", "task.loss._target_="),
        ("task.loss._target_=mine.accuracy", "has no gradient"),
        ("task.loss._target_=torch.nn.CrossEntropyLoss task.loss.reduction=none", "take the mean"),
        ("task.loss._target_=torch.nn.BCEWithLogitsLoss", "should take logits (N, classes) and labels (N,)"),
        (f"{V2}.CenterCrop augment.transform.size=4", "For (1, 8, 8) it gave (1, 4, 4)"),
        (f"{V2}.Normalize augment.transform.mean=[0] augment.transform.std=[1]", "should take a uint8 tensor"),
        (f"{V2}.ToDtype augment.transform.dtype=null", "augment.transform"),
        ("optimizer._target_=mine.Lazy", "step(self, closure)"),
        ("optimizer._target_=mine.nothing", "give a torch.optim.Optimizer"),
        ("schedule._target_=torch.nn.ReLU", "a function of `step`"),
        ("data=custom data._target_=mine.loaders data.val_size=5", "makes its own loaders"),
    ],
)
def test_a_part_of_the_wrong_shape_gets_one_line(inline, words, hint):
    Path("mine.py").write_text(MINE)
    said = inline("train", "budget=smoke", "model.depth=8", *words.split(), code=2).err
    assert hint in said and said.count("\n") == 1 and not Path("runs").exists()


NOISY = """
import torch
from sklearn.datasets import load_digits


class Digits(torch.utils.data.Dataset):
    def __init__(self, train):
        digits, self.noise = load_digits(), 0.1 * train
        self.x, self.y = (torch.tensor(each[:80] if train else each[80:100]) for each in (digits.images, digits.target))

    def __len__(self):
        return len(self.y)

    def __getitem__(self, index):
        return self.x[index] / 8 - 1 + self.noise * torch.randn(8, 8), self.y[index]
"""


def test_datasets_with_their_own_noise_are_validated_measured_and_resumed_exactly(inline):
    Path("noisy.py").write_text(NOISY)
    data = ["data=custom", "data._target_=noisy.Digits", "data.val_size=10"]
    command = ["train", "budget=smoke", "model.depth=8", "steps=4", "eval.every=2", *data]
    assert "used as they are" in " ".join(inline(*command, "out=straight").out.split())
    usual = stop_after(inline, 3)
    inline(*command, code=1)
    inline.switch = usual
    inline(*command)
    assert_same_run(only_run(), only_run("straight"))
    record = Record.read(only_run())
    assert list(record.curve("val/error")) == list(record.curve("test/error")) == [2, 4]

    inline("evaluate", f"weights={only_run()}", *data, "measure=[confusion]", "out=tested")
    assert result(only_run("tested"))["metrics"]["test/loss"] == pytest.approx(record.result["metrics"]["test/loss"])
    assert "augment.pad has no effect" in inline(*command, "augment.pad=2", code=2).err
