import math
from functools import partial

import pytest
import torch
from lightning import Trainer
from torch import nn

from classics.data.digits import Digits
from classics.engine.evaluation import evaluate
from classics.models.resnet import CifarResNet
from classics.tasks.classifier import Classifier


def test_the_loss_stays_in_fp32_under_autocast():
    task = Classifier(nn.Linear(4, 10), None)
    nn.init.zeros_(task.net.weight), nn.init.zeros_(task.net.bias)
    with torch.autocast("cpu", torch.bfloat16):
        loss = task.objective(torch.ones(3, 4), torch.arange(3))["loss"]
    assert loss.dtype == torch.float32
    assert loss.item() == pytest.approx(math.log(10), rel=1e-6)


def test_error_is_wrong_over_total_even_with_unbalanced_classes_and_a_ragged_batch():
    net = nn.Sequential(nn.Flatten(), nn.Linear(64, 10))
    nn.init.zeros_(net[1].weight)
    net[1].bias.data = (torch.arange(10) == 3).float()
    data = Digits(test_size=23, batch_size=5)
    metrics, count = evaluate(Classifier(net, None), data, "fp32")
    assert count == 23
    assert metrics["test/error"] == pytest.approx(100 * (data.test.labels != 3).sum() / 23)


def test_the_parts_work_with_a_plain_trainer():
    torch.manual_seed(0)
    task = Classifier(CifarResNet(8, in_channels=1), partial(torch.optim.SGD, lr=0.05, momentum=0.9))
    data = Digits(steps=60, batch_size=64)
    Trainer(accelerator="cpu", max_epochs=1, barebones=True).fit(task, datamodule=data)
    assert evaluate(task, data, "fp32")[0]["test/error"] < 25
