"""Gives each claim its verdict, with the evidence in a sentence."""

import re
import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from classics.experiment.claim import Claim
from classics.inequality import Inequality
from classics.report.group import Group
from classics.report.statistics import LEVEL, MIN_SEEDS, Estimate
from classics.report.wording import Names, nets, number, p_value, seeds

Verdict = Literal["reproduced", "contradicted", "inconclusive", "not run"]


@dataclass(frozen=True)
class Finding:
    """The verdict on one inequality, or on one row's match with the paper."""

    verdict: Verdict
    evidence: str
    row: str | None = None


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    findings: list[Finding]
    metric_name: str

    @property
    def text(self) -> str:
        return self.claim.text

    @property
    def verdict(self) -> Verdict:
        return weakest(finding.verdict for finding in self.findings)

    @property
    def evidence(self) -> list[str]:
        lines = list(dict.fromkeys(finding.evidence for finding in self.findings))
        judged = any(finding.verdict != "not run" for finding in self.findings)
        return [f"{self.metric_name}:", *lines] if judged else lines


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """Combine the verdicts of a claim's parts. One contradicted part sinks it, and only all together reproduce it."""
    order: list[Verdict] = ["contradicted", "not run", "inconclusive", "reproduced"]
    return min(verdicts, key=order.index)


def judge(claim: Claim, groups: Mapping[str, Group], names: Names) -> Judgement:
    findings = [_match(claim, groups[label], groups) for label in claim.matches]
    findings += [_inequality(claim, text, groups) for text in claim.holds]
    return Judgement(claim, findings, names(claim.metric))


def _obstacle(claim: Claim, needed: list[Group], groups: Mapping[str, Group]) -> tuple[Verdict, str] | None:
    started = [group for group in needed if group.runs] or [group for group in groups.values() if group.runs][:1]
    for group in started:
        if reason := group.shortfall(claim.least_budget):
            return "not run", reason
    for group in needed:
        if group.trained_on_test:
            return "not run", f"{group.label} was trained on {group.trained_on_test:,} of its test images."
    for group in needed:
        if group.broken:  # the seeds that are left are not a fair sample
            return "inconclusive", f"{group.label}: {group.status}."
    if missing := [group.label for group in needed if not group.values(claim.metric)]:
        return "not run", f"No finished run of {' or '.join(missing)} has {claim.metric}."
    for group in needed:
        if (count := group.seeds_with(claim.metric)) < len(group.results):
            return "inconclusive", f"{group.label} has {claim.metric} for only {count} of {len(group.results)} seeds."
    return None


def _match(claim: Claim, group: Group, groups: Mapping[str, Group]) -> Finding:
    if obstacle := _obstacle(claim, [group], groups):
        return Finding(*obstacle, row=group.label)
    values, paper = group.values(claim.metric), group.row.published(claim.metric)
    assert paper is not None and claim.tolerance is not None
    ours = statistics.fmean(values)
    close = round(abs(ours - paper), 9) <= claim.margin(paper)
    count = seeds(len(values)) if len(values) == len(group.results) else nets(len(values))
    evidence = (
        f"{group.label}: {number(ours, claim.metric)} ({count}) is {'within' if close else 'more than'} "
        f"{claim.margin(paper):g} {'of' if close else 'from'} the paper's {paper:g}."
    )
    return Finding("reproduced" if close else "contradicted", evidence, group.label)


def _inequality(claim: Claim, text: str, groups: Mapping[str, Group]) -> Finding:
    inequality = Inequality.parse(text)
    if obstacle := _obstacle(claim, [groups[label] for label in inequality.rows], groups):
        return Finding(*obstacle)
    take = Group.values if claim.over == "seeds" else Group.sample
    samples = {label: take(groups[label], claim.metric) for label in inequality.rows}
    if not all(samples.values()):
        return Finding("not run", f"{claim.metric} has no values by {claim.over}.")
    means = {label: f"{label} ({number(statistics.fmean(each), claim.metric)})" for label, each in samples.items()}
    seen = "".join(means.get(part, part) for part in re.split(r"( [<>+*-] )", text))
    if (fewest := min(map(len, samples.values()))) < MIN_SEEDS:
        evidence = f"{seen}: a test needs {MIN_SEEDS} {claim.over}, and this has {fewest}."
        for group in (groups[label] for label in samples if claim.over == "seeds"):
            if len(group.nets) < len(group.results):
                evidence += f" The {len(group.results)} seeds of {group.label} are {nets(len(group.nets))}."
        return Finding("inconclusive", evidence)
    if claim.over != "seeds":
        seen += f", over {fewest} {claim.over}"
    terms = [(weight, samples[label]) for label, weight in inequality.weights.items()]
    estimate = Estimate.of(terms, inequality.constant)
    p = estimate.p_above_zero
    for label, weight in inequality.weights.items():  # a value that is only a lower bound can decide one way only
        if groups[label].falls_short(claim.metric) and (p > 1 - LEVEL if weight > 0 else p < LEVEL):
            return Finding("inconclusive", f"{seen}: {label} never got there, so its true value is higher.")
    untested = "" if estimate.error else f"with the same values in all {claim.over}"  # a t-test needs some spread
    if p < LEVEL:
        return Finding("reproduced", f"{seen}: yes, {untested or p_value(p)}.")
    if p > 1 - LEVEL:
        return Finding("contradicted", f"{seen}: no, the opposite holds, {untested or p_value(1 - p)}.")
    if untested:
        return Finding("inconclusive", f"{seen}: the two sides are equal, {untested}.")
    return Finding("inconclusive", f"{seen}: the {claim.over} vary too much to tell, {p_value(p)}.")
