import numpy as np
import pytest
import torch
from sklearn import metrics
from torch import nn

from classics.analysis.confusion import SHOWN, confusion, tally
from classics.data.digits import Digits


def test_it_agrees_with_scikit_learn_and_with_sorting_all_mistakes():
    torch.manual_seed(0)
    net, data = nn.Sequential(nn.Flatten(), nn.Linear(64, 10)).requires_grad_(False), Digits()
    test = data.test[data.test.labels != 3]
    images, labels = next(data.unaltered_batches(test, size=500))
    confidence, answers = net(images).softmax(1).max(1)

    counts, mistakes = tally(net, data.unaltered_batches(test, size=37), 10)
    assert np.array_equal(counts, metrics.confusion_matrix(labels, answers, labels=range(10)))
    worst = (confidence * (answers != labels)).topk(SHOWN)
    assert torch.equal(mistakes.images, images[worst.indices]) and torch.equal(mistakes.labels, labels[worst.indices])
    torch.testing.assert_close(mistakes.margins.sigmoid(), worst.values)

    found = confusion(net, data.unaltered_batches(test, size=37), data)
    errors = 100 * (1 - metrics.recall_score(labels, answers, labels=labels.unique(), average=None))
    assert [found.summary[f"error_of_{k}"] for k in labels.unique().tolist()] == pytest.approx(errors)
    assert (found.summary["balanced_error"], found.summary["worst_error"]) == pytest.approx(
        (errors.mean(), max(errors))
    )
    assert "error_of_3" not in found.summary and found.image.shape[2] == 3


def test_a_net_that_is_never_wrong_has_a_picture_too():
    batch = torch.eye(10).view(10, 1, 1, 10), torch.arange(10)
    data = Digits()
    data.normalisation = type(data.normalisation)(torch.zeros(()), torch.ones(()))
    found = confusion(nn.Flatten(), [batch], data)
    assert found.summary["worst_error"] == 0 and found.image.std() > 0
