"""Decides one inequality, by the test that suits its claim and its records."""

import math
import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from classics.experiment.claim import Claim
from classics.inequality import Inequality
from classics.report.group import Group
from classics.report.statistics import LEVEL, MIN_SEEDS, Estimate, p_by_images, p_by_ranks
from classics.report.wording import count_of, higher_is_better, p_value

Verdict = Literal["reproduced", "contradicted", "inconclusive", "not run"]
Test = Literal["welch", "ranks", "images", "items", "effect", "count", "match"]
Rows = Mapping[str, Group]


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    support: str  # a sentence on what the verdict rests on
    test: Test | None = None
    p: float = 0.0


def compare(inequality: Inequality, claim: Claim, rows: Rows) -> Outcome:
    """Judge an inequality on `rows`, which have values, and no seed that ended early unless the claim expects it."""
    if claim.counted:
        return _by_count(inequality, claim, rows)
    if any(group.broken for group in rows.values()):
        return _with_divergence(inequality, claim, rows)
    has_seeds = all(len(group.values(claim.metric)) >= MIN_SEEDS for group in rows.values())
    if claim.over == "seeds" and has_seeds:
        by_ranks = len(rows) == 2 and rows.keys() & claim.fails and math.prod(inequality.weights.values()) < 0
        return (_by_ranks if by_ranks else _over_seeds)(inequality, claim, rows)
    if claim.over in ("seeds", "images") and all(group.mistakes(claim.metric) for group in rows.values()):
        return _paired_over_images(inequality, claim, rows)
    return _too_few_seeds(claim, rows) if claim.over == "seeds" else _over_items(inequality, claim, rows)


def _tested(test: Test, p_for: float, p_against: float, on: str, doubt: str) -> Outcome:
    if p_for <= LEVEL:
        return Outcome("reproduced", f"That holds {on} ({p_value(p_for)}).", test, p_for)
    if p_against <= LEVEL:
        return Outcome("contradicted", f"The opposite of the claim holds {on} ({p_value(p_against)}).", test, p_against)
    return Outcome("inconclusive", f"{doubt} ({p_value(p_for)}).", test, p_for)


def _by_sign(test: Test, value: float, on: str) -> Outcome:
    if value > 0:
        return Outcome("reproduced", f"That holds {on}.", test)
    if value < 0:
        return Outcome("contradicted", f"The opposite of the claim holds {on}.", test)
    return Outcome("inconclusive", f"The two sides are equal, {on}.", test)


def _by_estimate(test: Test, estimate: Estimate, on: str, items: str) -> Outcome:
    if not estimate.error:  # a t-test needs some spread
        return _by_sign(test, estimate.value, f"with the same values in all {items}")
    p = estimate.p_above_zero
    return _tested(test, p, 1 - p, on, f"The {items} vary too much to tell, {on}")


def _seeds(claim: Claim, rows: Rows) -> str:
    counts = [str(len(group.values(claim.metric)) + len(group.broken)) for group in rows.values()]
    if len(set(counts)) > 1:
        return f"over {', '.join(counts[:-1])} and {counts[-1]} seeds"
    return f"over {counts[0]} seeds{' each' * (len(rows) > 1)}"


def _over_seeds(inequality: Inequality, claim: Claim, rows: Rows) -> Outcome:
    terms = [(weight, rows[label].values(claim.metric)) for label, weight in inequality.weights.items()]
    return _by_estimate("welch", Estimate.of(terms, inequality.constant), _seeds(claim, rows), "seeds")


def _by_ranks(inequality: Inequality, claim: Claim, rows: Rows) -> Outcome:
    """Compare two rows seed by seed. A diverged seed lies as far on the claim's side as a value can."""

    def side(label: str, sign: int) -> list[float]:
        weighted = [sign * inequality.weights[label] * value for value in rows[label].values(claim.metric)]
        return weighted + [sign * math.inf] * len(rows[label].broken)

    first, second = inequality.rows
    higher, lower = [value + inequality.constant for value in side(first, 1)], side(second, -1)
    seeds = _seeds(claim, rows)
    on = f"for every pair of seeds, {seeds}" if min(higher) > max(lower) else f"by ranks, {seeds}"
    doubt = f"The seeds overlap too much to tell, {seeds}"
    return _tested("ranks", p_by_ranks(higher, lower), p_by_ranks(lower, higher), on, doubt)


def _with_divergence(inequality: Inequality, claim: Claim, rows: Rows) -> Outcome:
    """Judge a claim of failure on rows that diverged, which speaks for it and never against it."""
    diverged = {label: group for label, group in rows.items() if group.broken}
    sizes = {label: len(group.values(claim.metric)) + len(group.broken) for label, group in rows.items()}
    what = " ".join(
        f"{label} diverged in {len(each.broken)} of {sizes[label]} seeds." for label, each in diverged.items()
    )
    better = higher_is_better(claim.metric)
    claimed_good = any(better == (inequality.weights[label] > 0) for label in diverged)
    if claimed_good or len(diverged) > 1:
        return Outcome("inconclusive", what)
    if min(sizes.values()) < MIN_SEEDS:
        return Outcome("inconclusive", f"{what} A test needs {MIN_SEEDS} seeds of each row.")
    (group,) = diverged.values()
    if len(rows) == 2 and math.prod(inequality.weights.values()) < 0:
        outcome = _by_ranks(inequality, claim, rows)
        return Outcome(outcome.verdict, f"{what} {outcome.support}", outcome.test, outcome.p)
    if not (survivors := group.values(claim.metric)):
        return Outcome("reproduced", what, "ranks")
    if len(survivors) >= MIN_SEEDS and (outcome := _over_seeds(inequality, claim, rows)).verdict == "reproduced":
        return Outcome("reproduced", f"{what} The others alone bear it out ({p_value(outcome.p)}).", "welch", outcome.p)
    return Outcome("inconclusive", f"{what} The others do not settle it.")


def _paired_over_images(inequality: Inequality, claim: Claim, rows: Rows) -> Outcome:
    """Compare single nets by the images that they get wrong. Of a row with several, the least favourable net counts."""
    if len({run.test_images for group in rows.values() for run in group.runs if run.result}) > 1:
        reason = f"A test needs {MIN_SEEDS} seeds of each row, or nets that were tested on the same images."
        return Outcome("inconclusive", reason)
    wrong = {label: sorted(group.mistakes(claim.metric), key=np.sum) for label, group in rows.items()}

    def p_above_zero(sign: int) -> float:
        weights = {label: sign * weight for label, weight in inequality.weights.items()}
        terms = [(weight, wrong[label][0 if weight > 0 else -1]) for label, weight in weights.items()]
        return p_by_images(terms, sign * inequality.constant)

    nets, images = sum(map(len, wrong.values())), len(next(iter(wrong.values()))[0])
    these = "this one net" if nets == 1 else f"these {nets} nets"
    over = f"{'paired ' * (len(rows) > 1)}over {images:,} test images"
    over += " with each row's least favourable net" * (nets > len(rows))
    on = f"for {these}, {over}, and says nothing of other seeds"
    return _tested("images", p_above_zero(1), p_above_zero(-1), on, f"Too close to tell for {these}, {over}")


def _too_few_seeds(claim: Claim, rows: Rows) -> Outcome:
    fewest = min(rows.values(), key=lambda group: len(group.values(claim.metric)))
    reason = f"A test needs {MIN_SEEDS} seeds, and {fewest.label} has {len(fewest.values(claim.metric))}."
    for label, group in rows.items():
        if len(group.nets) < len(group.results):
            reason += f" The {len(group.results)} seeds of {label} are {count_of(len(group.nets), 'net')}."
    return Outcome("inconclusive", reason)


def _over_items(inequality: Inequality, claim: Claim, rows: Rows) -> Outcome:
    """Judge by the values that a measurement gives for each image or the like, paired if the rows have as many."""
    samples = [
        (weight, np.array(rows[label].sample(claim.metric), float)) for label, weight in inequality.weights.items()
    ]
    if len({len(sample) for _, sample in samples}) == 1:
        samples = [(1.0, np.sum([weight * sample for weight, sample in samples], axis=0))]
    terms = [(weight, sample[np.isfinite(sample)].tolist()) for weight, sample in samples]
    count = min(len(sample) for _, sample in terms)
    if not count:
        return Outcome("not run", f"{claim.metric} has no values by {claim.over}.")
    these = "this one net" if len(rows) == 1 else f"these {len(rows)} nets"
    if claim.dependent:
        gap = inequality.constant + sum(weight * statistics.fmean(sample) for weight, sample in terms)
        on = f"on average over {count:,} {claim.over} of {these}"
        if len(terms) == 1:
            on += f", and in {sum(gap * (value + inequality.constant) > 0 for value in terms[0][1]):,} of them"
        return _by_sign("effect", gap, f"{on}. They depend on each other, so there is no p-value")
    if count < MIN_SEEDS:
        return Outcome("inconclusive", f"A test needs {MIN_SEEDS} {claim.over}, and this has {count}.")
    on = f"for {these}, over {count:,} {claim.over}"
    return _by_estimate("items", Estimate.of(terms, inequality.constant), on, claim.over)


def _by_count(inequality: Inequality, claim: Claim, rows: Rows) -> Outcome:
    gap = inequality.value({label: group.values(claim.metric)[0] for label, group in rows.items()})
    holds = gap > 0 or (gap == 0 and bool(claim.equals))
    return Outcome("reproduced" if holds else "contradicted", "", "count")
