import math
from functools import partial

import pytest
import torch
from lightning import Trainer
from torch import nn
from torch.nn.functional import cross_entropy, one_hot
from torchmetrics.functional.classification import multiclass_accuracy

from classics.data.digits import Digits
from classics.models.googlenet import GoogLeNet
from classics.tasks.classifier import Classifier


def evaluate(task, data):
    return Trainer(accelerator="cpu", logger=False, enable_progress_bar=False).test(task, data, verbose=False)[0]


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
    metrics = evaluate(Classifier(net, None), data)
    assert metrics["test/error"] == pytest.approx(100 * (data.test.labels != 3).sum() / 23)


@pytest.mark.parametrize("classes", [2, 12])
def test_top_five_agrees_with_torchmetrics_even_with_fewer_classes(classes):
    torch.manual_seed(0)
    logits, labels = torch.randn(200, classes), torch.randint(classes, (200,))
    ours = Classifier(nn.Identity(), None).test_step((logits, labels))["top5_error"].mean()
    theirs = multiclass_accuracy(logits, labels, classes, "micro", top_k=min(5, classes))
    assert ours.item() == pytest.approx(100 * (1 - theirs.item()), abs=1e-4)


def test_views_average_their_softmax_outputs_and_each_group_counts_equally():
    torch.manual_seed(0)
    groups, labels = [3 * torch.randn(2, 4, 6), 3 * torch.randn(5, 4, 6)], torch.arange(4)
    expected = (groups[0].softmax(2).mean(0) + groups[1].softmax(2).mean(0)) / 2
    loss = Classifier(nn.Identity(), None).test_step((groups, labels))["loss"]
    torch.testing.assert_close(loss, -expected[labels, labels].log())


def test_only_a_net_that_declares_auxiliary_logits_has_its_further_outputs_trained():
    outputs, labels, net = tuple(torch.randn(3, 4, 5)), torch.arange(4), nn.Identity()
    main, first, second = (cross_entropy(each, labels) for each in outputs)
    torch.testing.assert_close(Classifier(net).objective(outputs, labels)["loss"], main)
    net.auxiliary_weight = GoogLeNet.auxiliary_weight
    torch.testing.assert_close(Classifier(net).objective(outputs, labels)["loss"], main + 0.3 * (first + second))


def test_mixup_mixes_the_labels_as_it_mixes_the_images():
    torch.manual_seed(1)
    labels, seen = torch.arange(4), []
    (net := nn.Linear(4, 4)).register_forward_hook(lambda _, inputs, output: seen.extend([inputs[0], output]))
    loss = Classifier(net, None, mixup=1.0).objective(one_hot(labels).float(), labels)["loss"]
    assert 0.5 <= seen[0].max() < 1
    torch.testing.assert_close(loss, cross_entropy(seen[1], seen[0]))


def test_only_kernels_decay_when_asked():
    net = nn.Sequential(nn.Linear(3, 3), nn.LayerNorm(3))
    optimizer = Classifier(net, partial(torch.optim.AdamW, weight_decay=0.3), decay="kernels").configure_optimizers()
    assert [(len(each["params"]), each["weight_decay"]) for each in optimizer.param_groups] == [(1, 0.3), (3, 0)]
