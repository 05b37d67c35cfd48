"""Finds nets that have not learned: those near chance, and those whose error was still falling steeply at the end."""

import statistics

from classics.experiment.claim import Claim
from classics.records import Record
from classics.report.group import Group
from classics.report.wording import is_error, split_metric

NEAR_CHANCE = 0.9  # as a share of the error of always naming the commonest class
STEEP_SHARE, STEEP_POINTS = 0.1, 2.0  # a fall of more than both, between the run's last two tenths
CLASSES = {"CIFAR10": 10, "MNIST": 10, "Digits": 10, "ImageNet": 1000}  # for records without `chance_error`


def lack_of_learning(claim: Claim, group: Group) -> str | None:
    """Say why this row's nets cannot bear the claim, if they cannot."""
    curve, sign, _ = split_metric(claim.metric)
    if group.label in claim.fails or claim.counted or sign == "<" or curve.startswith("initial_"):
        return None
    for run in (run for run in group.runs if run.result):
        was_trained = run.steps or group.sources or (group.has_given_weights and is_error(curve))
        if was_trained and (reason := _near_chance(run, curve)):
            return f"{group.label} has not learned: {reason}."
    if is_error(claim.metric) and not claim.early:
        ends = [end for run in group.runs if run.result and (end := _last_two_tenths(run))]
        before, last = map(statistics.fmean, zip(*ends, strict=True)) if ends else (0.0, 0.0)
        if before - last > max(STEEP_POINTS, STEEP_SHARE * before):
            fall = f"from {before:.1f}% to {last:.1f}% in the last tenth of the run"
            return f"{group.label} was still learning: its training error fell {fall}."
    return None


def _near_chance(run: Record, metric: str) -> str | None:
    result = run.result or {}
    classes = CLASSES.get(run.data_name)
    chance = result.get("chance_error") or (100 - 100 / classes if classes else None)
    split = metric.partition("/")[0]
    names = [f"{split}/error"] if is_error(metric) else ["train/error", "test/error"]
    errors = [result["metrics"][name] for name in names if name in result["metrics"]]
    if chance and errors and min(errors) > NEAR_CHANCE * chance:
        return f"the error of its seed {run.seed} is {min(errors):.1f}%, and guessing gives {chance:.1f}%"
    return None


def _last_two_tenths(run: Record) -> tuple[float, float] | None:
    curve = run.curve("train/error")
    before = [error for step, error in curve.items() if 0.8 * run.steps < step <= 0.9 * run.steps]
    last = [error for step, error in curve.items() if 0.9 * run.steps < step]
    return (statistics.fmean(before), statistics.fmean(last)) if before and last else None
