import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from classics.inequality import Inequality
from classics.report import table
from classics.report.statistics import Estimate


@given(st.integers(0, 10_000), st.integers(2, 9), st.integers(2, 9))
def test_the_test_and_the_interval_are_scipys_welch(seed, m, n):
    random = np.random.default_rng(seed)
    a, b = random.normal(1, 1, m).tolist(), random.normal(0, 3, n).tolist()
    estimate = Estimate.of([(1, a), (-1, b)])
    assert estimate.p_above_zero == pytest.approx(stats.ttest_ind(a, b, equal_var=False, alternative="greater").pvalue)
    assert estimate.interval == pytest.approx(tuple(stats.ttest_ind(a, b, equal_var=False).confidence_interval()))
    against_bound = stats.ttest_1samp(a, 0.5, alternative="greater").pvalue
    assert Estimate.of([(1, a)], -0.5).p_above_zero == pytest.approx(against_bound)


def test_an_inequality_becomes_weights():
    parsed = Inequality.parse("ResNet-56 A - b < 0.5 * plain 4% - 2 * b + -3")
    assert parsed == Inequality({"ResNet-56 A": -1, "b": -1, "plain 4%": 0.5}, -3)


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        ([9, 10, 11], [1, 2, 3], "reproduced"),
        ([1, 2, 3], [9, 10, 11], "contradicted"),
        ([1, 5, 9], [2, 4, 8], "inconclusive"),
        ([5, 5, 5], [5, 5, 5], "inconclusive"),
        ([6, 6, 6], [5, 5, 5], "reproduced"),
        ([90, 91], [1, 2], "inconclusive"),
        ([9, 10, 11, "diverged"], [1, 2, 3], "inconclusive"),
        ([None, None, None], [1, 2, 3], "not run"),
    ],
)
def test_orderings(folder, a, b, verdict):
    folder.add("a", a), folder.add("b", b)
    assert folder.judged({"holds": ["a > b"]}).verdict == verdict


def test_one_contradicted_part_sinks_a_claim_and_a_missing_one_withholds_it(folder):
    folder.add("a", [9, 10, 11]), folder.add("b", [1, 2, 3])
    assert folder.judged({"holds": ["a > b", "a < 5", "c > a"]}, c={}).verdict == "contradicted"
    assert folder.judged({"holds": ["a > b", "c > a"]}, c={}).verdict == "not run"


@pytest.mark.parametrize(
    ("errors", "conditions", "verdict"),
    [
        ([8.5, 9.0, 9.4], {}, "reproduced"),
        ([9.35], {}, "reproduced"),
        ([9.4, 9.5, 9.6], {}, "contradicted"),
        ([7.0, 7.1, 7.2], {}, "contradicted"),
        ([8.75] * 3, {"budget": "short"}, "not run"),
        ([8.75] * 3, {"official": False}, "not run"),
        ([8.75] * 3, {"changes": {"steps": 100}}, "not run"),
    ],
)
def test_a_printed_number_is_matched_only_under_the_papers_conditions(folder, errors, conditions, verdict):
    folder.add("a", errors, **conditions)
    claim = folder.judged({"matches": ["a"], "tolerance": 0.6}, a={"paper": {"test/error": 8.75}})
    assert claim.verdict == verdict


@pytest.mark.parametrize(("budget", "verdict"), [("smoke", "not run"), ("demo", "not run"), ("short", "reproduced")])
def test_a_claim_waits_for_its_least_budget(folder, budget, verdict):
    folder.add("a", [9, 10, 11], budget)
    assert folder.judged({"holds": ["a > 1"], "least_budget": "short"}).verdict == verdict


def test_a_row_names_every_seed_that_is_missing_from_its_mean(folder):
    folder.add("a", [4, "diverged", 6, None])
    folder.experiment()
    (row,) = table.rows(folder.read())
    assert (row["seeds"], row["status"]) == (2, "seed 1 diverged at step 12; seed 3 unfinished")
    assert row["metrics"]["test/error"] == {"mean": 5, "std": pytest.approx(2**0.5), "values": [4, 6]}


@pytest.mark.parametrize(
    ("holds", "verdict"),
    [("fast < never", "reproduced"), ("never > 3 * fast", "inconclusive"), ("never < 4", "inconclusive")],
)
def test_a_level_that_was_never_reached_decides_only_what_a_longer_run_could_not_overturn(folder, holds, verdict):
    folder.add("fast", [10, 10, 10])
    folder.add("never", [70, 70, 70])
    for path in folder.path.glob(f"{folder.rows['never']['setting']}-*/metrics.csv"):
        path.write_text("step,train/error\n1,90\n3,70\n")
    assert folder.judged({"metric": "train/error<55", "holds": [holds]}).verdict == verdict
