"""With no true difference, the rules say "reproduced" at most 5% of the time. With a large one, they mostly do."""

import base64
import itertools
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from classics.experiment import Experiment
from classics.experiment.claim import Claim
from classics.records import Record
from classics.report.claims import judge
from classics.report.group import Group
from classics.report.statistics import LEVEL, p_by_images
from classics.report.wording import Names

TRIALS = 500


def seeds(values):
    return [{"metrics": {"test/error": value}} if np.isfinite(value) else None for value in values]


def net(wrong):
    bits = {"test/error": base64.b64encode(np.packbits(wrong)).decode()}
    return [{"metrics": {"test/error": 100 * wrong.mean()}, "mistakes": bits, "examples_evaluated": len(wrong)}]


def items(values):
    return [{"metrics": {"test/error": values.mean()}, "samples": {"test/error": values.tolist()}}]


def is_reproduced(claim, *rows):
    """Judge made-up results, in which None is a seed that diverged."""
    groups = {}
    for label, results in zip("ab", rows, strict=True):
        configs = ({"seed": seed, "budget": "paper"} for seed in itertools.count())
        runs = [Record(Path(), next(configs), each, None if each else {"status": "diverged"}) for each in results]
        groups[label] = Group(label, runs)
    return judge(claim, Experiment.model_construct(), groups, Names()).verdict == "reproduced"


def hard_images(random, shift):
    """Two nets that tend to fail on the same images."""
    difficulty = random.beta(0.3, 1.7, 200)
    return net(random.random(200) < difficulty + shift / 20), net(random.random(200) < difficulty)


def sometimes_diverging(random, shift):
    return [seeds(np.where(random.random(3) < 0.1, np.inf, random.normal(mean, 1, 3))) for mean in (shift, 0)]


CASES = {  # each draws two rows, of which the first lies `shift` beyond what the claim would just fail at
    "three seeds": ({"holds": ["a > b"]}, lambda r, shift: map(seeds, (r.normal(shift, 1, 3), r.normal(0, 1, 3)))),
    "unequal spread": ({"holds": ["a > b"]}, lambda r, shift: map(seeds, (r.normal(shift, 1, 3), r.normal(0, 0.5, 3)))),
    "about equal": (
        {"equals": ["a", "b"], "tolerance": 5},
        lambda r, shift: map(seeds, (r.normal(5 - shift, 1, 3), r.normal(0, 1, 3))),
    ),
    "heavy tail": (
        {"holds": ["a > b"], "fails": ["a"]},
        lambda r, shift: map(seeds, (r.lognormal(2 * shift, 2, 4), r.lognormal(0, 2, 4))),
    ),
    "divergence": ({"holds": ["a > b"], "fails": ["a"]}, sometimes_diverging),
    "single nets": ({"holds": ["a > b"]}, hard_images),
    "values by image": (
        {"holds": ["a > b"], "over": "images"},
        lambda r, shift: map(items, r.normal(0, 9, 20) + r.normal([[shift], [0]], 1, (2, 20))),
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_false_claim_is_rarely_reproduced_and_a_clearly_true_one_mostly(case):
    keys, draw = CASES[case]
    claim, random = Claim(text="", metric="test/error", **keys), np.random.default_rng(0)
    false = sum(is_reproduced(claim, *draw(random, 0)) for _ in range(TRIALS))
    assert false <= stats.binom.ppf(0.99, TRIALS, LEVEL)  # 5%, and the simulation's own noise
    assert sum(is_reproduced(claim, *draw(random, 4)) for _ in range(50)) > 28


def test_the_rank_test_of_three_seeds_against_three_passes_one_order_in_twenty():
    claim = Claim(text="", metric="test/error", holds=["a > b"], fails=["a"])
    splits = [(first, set(range(6)) - set(first)) for first in itertools.combinations(range(6), 3)]
    assert sum(is_reproduced(claim, seeds(a), seeds(b)) for a, b in splits) / len(splits) == LEVEL


@pytest.mark.parametrize("images", [30, 100, 400])
@pytest.mark.parametrize(("margin", "others"), [(0.01, 0), (0.01, 0.02), (0.03, 0), (0.03, 0.05)])
def test_a_margin_between_single_nets_keeps_the_level_exactly_even_if_few_images_differ(images, margin, others):
    """Sum the chances of all outcomes in which a net that is worse by just the margin passes for one within it."""
    place, total = np.arange(images), 0.0
    outcomes = np.array([(a, b, images - a - b) for a in range(60) for b in range(45) if a + b <= images])
    chances = stats.multinomial.pmf(outcomes, images, [margin + others, others, 1 - margin - 2 * others])
    for (only_a, only_b, _), chance in zip(outcomes[chances > 1e-5], chances[chances > 1e-5], strict=True):
        a, b = place < only_a, place >= images - only_b
        total += chance * (p_by_images([(-1, a), (1, b)], 100 * margin) <= LEVEL)
    assert chances[chances > 1e-5].sum() > 0.997 and total <= LEVEL
