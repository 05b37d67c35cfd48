import pytest
import torch

from classics.config.compose import Composer
from classics.config.overrides import keyed
from classics.tasks.schedules import Staircase, WarmUp
from classics.training import build


def rates(*overrides):
    config = Composer("train").config(keyed(overrides))
    return lambda step: pytest.approx(config.optimizer["lr"] * build.schedule(config)(step))


def test_the_paper_recipe_drops_at_32k_and_48k():
    rate = rates("model.depth=56")
    assert [rate(step) for step in (0, 31_999, 32_000, 47_999, 48_000, 63_999)] == [0.1, 0.1, 0.01, 0.01, 1e-3, 1e-3]


@pytest.mark.parametrize("depth", [110, 1202])
def test_the_deepest_nets_warm_up_and_then_leave_the_warm_up(depth):
    rate = rates(f"model.depth={depth}")
    assert [rate(step) for step in (0, 399, 400, 31_999, 32_000)] == [0.01, 0.01, 0.1, 0.1, 0.01]


def test_the_short_budget_ramps_up_instead():
    rate = rates("budget=short", "model.depth=110")
    assert [rate(step) for step in (0, 199, 399, 799, 800, 1200)] == [0.1 / 400, 0.05, 0.1, 0.1, 0.01, 1e-3]


def test_googlenets_rate_falls_by_four_percent_every_eight_epochs():
    schedule = Staircase(steps=250 * 100, factor=0.96, every=0.032)
    assert [schedule(step) for step in (0, 799, 800, 1600)] == pytest.approx([1, 1, 0.96, 0.96**2])


def test_a_warm_up_and_cosine_are_torchs():
    optimizer = torch.optim.SGD([torch.zeros(1)], 1)
    theirs, ours = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 20), WarmUp(25, 5, "cosine")
    assert [ours(step) for step in range(5)] == pytest.approx([0.2, 0.4, 0.6, 0.8, 1])
    for step in range(5, 25):
        assert ours(step) == pytest.approx(theirs.get_last_lr()[0])
        optimizer.step(), theirs.step()
