"""Which test decides a claim, what it may conclude, and how the evidence reads."""

import numpy as np
import pytest
from scipy import stats

from classics.errors import UserError
from classics.experiment.claim import Claim
from classics.report import table
from classics.report.statistics import p_by_images
from classics.schema import checked

PUBLISHED = {"config": {"fingerprint": {"weights": "w"}}}


def wrong(start, stop, size=1000):
    return (start <= np.arange(size)) & (np.arange(size) < stop)


@pytest.mark.parametrize(
    ("run", "claim", "setting", "basis"),
    [
        ({}, {}, {}, "paper"),
        ({"budget": "short"}, {}, {}, "scaled down"),
        ({"official": False}, {}, {}, "scaled down"),
        ({"changes": {"steps": 9}}, {}, {}, "scaled down"),
        ({}, {"scaled_down": True}, {}, "scaled down"),
        (PUBLISHED, {}, {}, "published weights"),
        ({"budget": "demo"}, {"counted": True, "metric": "params"}, {}, "counted"),
        (PUBLISHED, {"ours": True}, {}, "extension"),
        ({}, {}, {"file": {"ours": True}}, "extension"),
        ({}, {}, {"manifest": {"shipped": False}}, "extension"),
    ],
)
def test_the_basis_follows_from_the_records(folder, run, claim, setting, basis):
    folder.add("a", [9, 10, 11], **run)
    assert folder.judged({"holds": ["a > 1"]} | claim, **setting).basis == basis


def test_a_claim_that_a_users_file_adds_is_an_extension_even_on_the_papers_rows(folder):
    folder.add("a", [9, 10, 11])
    extension = {"extends": "x", "claims": [{"text": "Mine", "metric": "test/error", "holds": ["a > 2"]}]}
    addition = {"extension": extension, "rows": {}, "command": "", "budget": "paper", "overrides": []}
    folder.experiment({"holds": ["a > 1"]}, manifest={"additions": {"mine.yaml": addition}})
    assert [judged.basis for judged in folder.read().claims] == ["paper", "extension"]


@pytest.mark.parametrize(("only_a", "only_b"), [(12, 3), (3, 0), (40, 41), (0, 5)])
def test_a_plain_difference_of_single_nets_is_mcnemars_exact_test(only_a, only_b):
    a, b = wrong(0, 100 + only_a), wrong(only_a, 100 + only_a + only_b)
    assert p_by_images([(1, a), (-1, b)]) == pytest.approx(
        stats.binomtest(only_a, only_a + only_b, alternative="greater").pvalue
    )


def test_single_nets_are_paired_over_images_and_the_verdict_says_that_it_is_about_them(folder):
    folder.add_nets("a", wrong(0, 100)), folder.add_nets("b", wrong(0, 110))  # unpaired, p would be 0.26
    judged = folder.judged({"holds": ["a < b"]})
    assert (judged.verdict, judged.of_single_nets) == ("reproduced", True)
    assert judged.evidence == [
        "Test error: 10.00% for a against 11.00% for b, which is 1.00 points lower. That holds for these 2 nets, "
        "paired over 1,000 test images, and says nothing of other seeds (p < 0.001)."
    ]
    assert folder.judged({"holds": ["a > b"]}).verdict == "contradicted"


def test_only_nets_that_were_tested_on_the_same_images_are_paired(folder):
    folder.add_nets("a", wrong(0, 100)), folder.add("old", [50])
    folder.add_nets("other", wrong(0, 500), images="others"), folder.add_nets("fewer", wrong(0, 500, size=900))
    for row in ("other", "fewer", "old"):
        assert folder.judged({"holds": [f"a < {row}"]}).verdict == "inconclusive"


def test_every_net_of_a_row_must_bear_out_a_paired_verdict_and_three_seeds_each_get_welchs_test(folder):
    folder.add_nets("one", wrong(0, 150)), folder.add_nets("two", wrong(0, 50), wrong(0, 160))
    assert folder.judged({"holds": ["two < one"]}).verdict == "inconclusive"
    (
        folder.add_nets("a", *(wrong(0, n) for n in (10, 100, 200))),
        folder.add_nets("b", *(wrong(0, n) for n in (220, 300, 900))),
    )
    assert [finding.test for finding in folder.judged({"holds": ["a < b", "one < b"]}).findings] == ["welch", "images"]


@pytest.mark.parametrize(
    ("bad", "holds", "verdict"),
    [
        ([19, 33, 3000], "bad > good + 5", "reproduced"),
        ([19, "diverged", "diverged"], "bad > good + 5", "reproduced"),
        (["diverged"] * 3, "good < bad", "reproduced"),
        (["diverged"] * 3, "bad > 60", "reproduced"),
        ([70, 71, 72, "diverged"], "bad > 60", "reproduced"),
        ([70, "diverged", "diverged"], "bad > 60", "inconclusive"),
        ([9, 33, "diverged"], "bad > good", "inconclusive"),
        (["diverged"], "bad > good", "inconclusive"),
        (["diverged"] * 3, "bad < good", "inconclusive"),
        ([1, 2, 3], "bad > good", "contradicted"),
    ],
)
def test_divergence_or_a_heavy_tail_confirms_a_claim_of_failure_and_no_other(folder, bad, holds, verdict):
    folder.add("good", [10, 11, 12]), folder.add("bad", bad)
    assert folder.judged({"holds": [holds], "fails": ["bad"]}).verdict == verdict
    assert folder.judged({"holds": [holds]}).verdict != "reproduced"


@pytest.mark.parametrize(
    ("b", "verdict"),
    [
        ([10.0, 10.1, 10.2], "reproduced"),
        ([8, 10, 12], "inconclusive"),
        ([20, 21, 22], "contradicted"),
        ([1, 2, 3], "contradicted"),
    ],
)
def test_about_equal_is_two_sided(folder, b, verdict):
    folder.add("a", [9.9, 10, 10.1]), folder.add("b", b)
    assert folder.judged({"equals": ["a", "b"], "tolerance": 0.5}).verdict == verdict


def test_a_net_near_chance_bears_no_verdict_unless_the_claim_is_that_it_fails(folder):
    folder.add("a", [10, 11, 12]), folder.add("b", [70, 75, 88], result={"steps": 3, "chance_error": 90})
    judged = folder.judged({"holds": ["a < b"]})
    assert judged.verdict == "inconclusive" and judged.evidence[0].startswith("b has not learned")
    assert folder.judged({"holds": ["a < b"], "fails": ["b"]}).verdict == "reproduced"


@pytest.mark.parametrize(
    ("ending", "early", "verdict"), [(30, False, "inconclusive"), (30, True, "reproduced"), (39, False, "reproduced")]
)
def test_an_error_that_is_still_falling_steeply_is_not_final(folder, ending, early, verdict):
    folder.add("a", [30, 31, 32], result={"steps": 10})
    for seed in range(3):
        (folder.run("a", seed) / "metrics.csv").write_text(f"step,train/error\n8,50\n9,40\n10,{ending}\n")
    assert folder.judged({"holds": ["a > 20"], "early": early}).verdict == verdict


def test_counts_need_no_seeds_but_do_need_the_experiments_own_nets(folder):
    (
        folder.add("big", [0], "demo", result={"params": 60_965_224}),
        folder.add("small", [0], "demo", result={"params": 5_000_000}),
    )
    folder.add("narrow", [0], changes={"model.width": 0.1})
    counted = {"metric": "params", "counted": True}
    assert folder.judged(counted | {"holds": ["big > 12 * small"]}).evidence == [
        "Parameters: 61.0 million for big against 5.00 million for small, which is 12.2 times as high, "
        "where the claim needs more than 12 times."
    ]
    for tolerance, verdict in (("2%", "reproduced"), ("1%", "contradicted")):
        claim = counted | {"matches": ["big"], "tolerance": tolerance}
        assert folder.judged(claim, big={"paper": {"params": 60e6}}).verdict == verdict
    assert folder.judged(counted | {"holds": ["narrow < big"]}).verdict == "not run"


def test_dependent_items_get_no_p_value_and_independent_ones_are_paired(folder):
    for label, shift in (("a", 0), ("b", 0.1)):
        values = [shift + value + 0.01 * shift * value for value in (-1, 2, 5, 9)]
        folder.add(label, [0], result={"metrics": {"m/x": float(np.mean(values))}, "samples": {"m/x": values}})
    judged = folder.judged({"metric": "m/x", "holds": ["a > 0"], "over": "positions", "dependent": True})
    assert judged.verdict == "reproduced" and "in 3 of them" in judged.evidence[0] and "p =" not in judged.evidence[0]
    assert folder.judged({"metric": "m/x", "holds": ["a < b"], "over": "images"}).verdict == "reproduced"


@pytest.mark.parametrize(
    ("errors", "size", "conditions", "verdict"),
    [
        (105, 1000, PUBLISHED, "reproduced"),
        (130, 1000, PUBLISHED, "inconclusive"),
        (200, 1000, PUBLISHED, "contradicted"),
        (2, 20, PUBLISHED, "inconclusive"),
        (105, 1000, PUBLISHED | {"changes": {"weights": "others"}}, "not run"),
        (105, 1000, {}, "not run"),
    ],
)
def test_published_weights_are_matched_on_part_of_the_test_set_within_its_error(
    folder, errors, size, conditions, verdict
):
    folder.add_nets("a", wrong(0, errors, size), budget="short", **conditions)
    claim = {"matches": ["a"], "tolerance": 2, "least_budget": "short"}
    assert folder.judged(claim, a={"paper": {"test/error": 10}}).verdict == verdict


@pytest.mark.parametrize(
    ("holds", "sentence"),
    [
        ("a < 15", "10.00% for a, where the claim needs less than 15%."),
        ("b > a + 5", "which is 10.00 points higher, where the claim needs more than 5 points higher."),
        ("b < a + 15", "which is 10.00 points higher, where the claim allows up to 15 points higher."),
        ("a < b - 1", "which is 10.00 points lower, where the claim needs more than 1 point lower."),
        ("a < 0.8 * b", "which is 0.5 times as high, where the claim needs less than 0.8 times."),
        ("b - a < 0.5 * c - 0.5 * a", "b minus a is 10.00 points, and c minus a is 40.00 points."),
    ],
)
def test_evidence_gives_the_size_of_the_effect_in_words(folder, holds, sentence):
    folder.add("a", [9, 10, 11]), folder.add("b", [19, 20, 21]), folder.add("c", [49, 50, 51])
    judged = folder.judged({"holds": [holds]})
    assert judged.verdict == "reproduced" and sentence in judged.evidence[0]


def test_a_level_that_was_never_reached_shows_as_a_lower_bound(folder):
    folder.add("a", [70, 70, 70])
    folder.experiment(file={"columns": ["train/error<25"]})
    report = folder.read()
    assert dict(table.as_cells(table.rows(report), report.columns, report.names))["Steps to 25% training error"] == [
        "> 3"
    ]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"equals": ["a", "b"]}, "with a `tolerance`"),
        ({"equals": ["a", "a"], "tolerance": 1}, "different rows"),
        ({"holds": ["a > b"], "fails": ["c"]}, "`fails` may only"),
        ({"holds": ["a > b"], "dependent": True}, "needs `over`"),
        ({"holds": ["a > b"], "counted": True, "over": "images"}, "has no test"),
    ],
)
def test_keys_that_do_not_fit_together_are_refused(keys, cause):
    with pytest.raises(UserError, match=cause):
        checked(Claim, {"text": "A claim", "metric": "m"} | keys)
