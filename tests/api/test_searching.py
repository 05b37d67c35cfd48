from pathlib import Path

import pytest
import yaml
from support import OWN, stop_after, write_nets

from classics import records

SEARCH = ["train", "-m", "hydra/sweeper=optuna", *OWN, "steps=3", "data.test_size=20", "data.train_size=100"]
RATES, VALIDATES = "optimizer.lr=tag(log,interval(0.001,0.3))", "data.val_size=50"


@pytest.fixture(autouse=True)
def nets():
    write_nets()


def trials(out):
    return {run.config["optimizer"]["lr"]: run.result for run in records.read_all(Path(out))}


def test_a_search_picks_by_validation_and_an_interrupted_one_makes_the_same_trials(inline, monkeypatch):
    # From the third on, a trial depends on the results before it.
    words = [*SEARCH, RATES, VALIDATES, "objective=val/loss", "hydra.sweeper.sampler.n_startup_trials=2", "jobs=1"]
    out = inline(*words, "hydra.sweeper.n_trials=4", "out=whole").out
    losses = {rate: result["metrics"]["val/loss"] for rate, result in trials("whole").items()}
    best = min(losses, key=losses.get)
    assert len(losses) == 4 and all(0.001 <= rate <= 0.3 for rate in losses)
    assert f"Best of 4 finished trials, by val/loss ({losses[best]:.4g}): optimizer.lr={best}" in out
    assert yaml.safe_load(Path("whole/optimization_results.yaml").read_text())["best_params"] == {"optimizer.lr": best}

    inline(*words, "hydra.sweeper.n_trials=2")
    made = {path: path.stat().st_mtime_ns for path in Path("runs").glob("*/result.json")}
    unstopped = stop_after(inline, 2)
    inline(*words, "hydra.sweeper.n_trials=4", code=None)
    assert None in trials("runs").values()
    inline.switch = unstopped
    inline(*words, "hydra.sweeper.n_trials=4")
    assert {rate: result["metrics"]["val/loss"] for rate, result in trials("runs").items()} == losses
    assert all(path.stat().st_mtime_ns == time for path, time in made.items())


def test_a_diverged_trial_is_the_worst_and_a_failed_one_ends_the_search(inline):
    grid = [*SEARCH, VALIDATES, "hydra/sweeper/sampler=grid"]
    assert "Best of 1 finished trial, by val/error" in inline(*grid, "+model.nan_from=3,100").out
    assert "A trial failed" in inline(*grid, "+model.raise_from=3,100", code=1).err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([RATES], "Add data.val_size"),
        ([RATES, VALIDATES, "objective=test/error"], "nothing is selected on test data"),
        ([RATES, VALIDATES, "objective=confusion/worst_error"], "nothing is selected on test data"),
        ([RATES, VALIDATES, "hydra.sweeper.direction=maximize"], "the worst val/error"),
        ([RATES, VALIDATES, "seed=0,1"], "cannot choose seed"),
        ([RATES, VALIDATES, "hydra.sweeper.storage=sqlite:///study.db"], "The run folders are the study"),
        ([VALIDATES], "nothing to vary"),
        ([VALIDATES, "optimizer.lr=interval(0.3,0.1)"], "Optuna refuses"),
        ([VALIDATES, "optimizer.lrr=interval(0.1,0.3)"], "Did you mean 'optimizer.lr'"),
    ],
)
def test_a_search_is_refused_before_any_training(inline, words, message):
    assert message in inline(*SEARCH, *words, code=2).err
    assert not Path("runs").exists()
