"""Gives each claim its verdict, its basis and its evidence."""

import statistics
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from scipy.special import ndtri

from classics.experiment import Experiment
from classics.experiment.claim import Claim
from classics.inequality import Inequality
from classics.report.basis import Basis, basis_of
from classics.report.comparison import Outcome, Test, Verdict, compare
from classics.report.evidence import Evidence
from classics.report.group import Group
from classics.report.learning import lack_of_learning
from classics.report.statistics import LEVEL
from classics.report.wording import Names, listed

VERDICTS: tuple[Verdict, ...] = ("reproduced", "contradicted", "inconclusive", "not run")
WEAKEST_FIRST: tuple[Verdict, ...] = ("contradicted", "not run", "inconclusive", "reproduced")
PART_OF_TEST_SET = {"data.test_size", "eval.images", "eval.timesteps"}  # changes that only make an estimate noisier


@dataclass(frozen=True)
class Finding:
    """The verdict on one part of a claim: an inequality, or a row's match with the paper or with another row."""

    verdict: Verdict
    evidence: str
    row: str | None = None  # the one that is matched with the paper
    test: Test | None = None


@dataclass(frozen=True)
class Judgement:
    claim: Claim
    findings: list[Finding]
    basis: Basis
    command: str = ""  # runs what the claim still lacks

    @property
    def text(self) -> str:
        return self.claim.text

    @property
    def verdict(self) -> Verdict:
        return weakest(finding.verdict for finding in self.findings)

    @property
    def is_begun(self) -> bool:
        """Whether any of its parts has been judged."""
        return any(finding.verdict != "not run" for finding in self.findings)

    @property
    def of_single_nets(self) -> bool:
        """Whether the verdict is about the nets that were tested, and not about the way they were trained."""
        return any(finding.test in ("images", "items", "effect") for finding in self.findings)

    @property
    def evidence(self) -> list[str]:
        judged_first = sorted(self.findings, key=lambda finding: finding.verdict == "not run")
        return list(dict.fromkeys(finding.evidence for finding in judged_first))


def weakest(verdicts: Iterable[Verdict]) -> Verdict:
    """Combine the verdicts of a claim's parts. One contradicted part sinks it, and only all together reproduce it."""
    return min(verdicts, key=WEAKEST_FIRST.index)


def judge(claim: Claim, experiment: Experiment, groups: Mapping[str, Group], names: Names) -> Judgement:
    referee = _Referee(claim, groups, Evidence(claim, groups, names))
    findings = [
        *map(referee.match, claim.matches),
        *(referee.inequality(Inequality.parse(text)) for text in claim.holds),
        *(referee.equality(claim.equals[0], other) for other in claim.equals[1:]),
    ]
    rows = [groups[label] for label in claim.rows]
    return Judgement(claim, findings, basis_of(claim, experiment, rows, referee.witnesses(rows)))


@dataclass(frozen=True)
class _Referee:
    claim: Claim
    groups: Mapping[str, Group]
    evidence: Evidence

    def witnesses(self, rows: list[Group]) -> list[Group]:
        """Return those of `rows` that were started, or else another row, to show the budget."""
        return [row for row in rows if row.runs] or [row for row in self.groups.values() if row.runs][:1]

    def match(self, label: str) -> Finding:
        claim, group = self.claim, self.groups[label]
        if obstacle := self._obstacle([label]):
            return Finding(*obstacle, row=label)
        paper = group.row.published(claim.metric)
        assert paper is not None
        excess = round(abs(statistics.fmean(group.values(claim.metric)) - paper) - claim.margin(paper), 9)
        is_whole = claim.counted or not group.shortfall("paper")
        error = None if is_whole else group.standard_error(claim.metric)
        sentence = self.evidence.of_match(group, error)
        if not is_whole and error is None:
            reason = "That is on part of the test set, with an unknown standard error."
            return Finding("inconclusive", f"{sentence} {reason}", label, "match")
        if error is not None and (error > claim.margin(paper) or 0 < excess < ndtri(1 - LEVEL) * error):
            return Finding("inconclusive", f"{sentence} It takes more test images to tell.", label, "match")
        return Finding(
            "contradicted" if excess > 0 else "reproduced", sentence, label, "count" if claim.counted else "match"
        )

    def inequality(self, inequality: Inequality) -> Finding:
        if obstacle := self._obstacle(inequality.rows):
            return Finding(*obstacle)
        return _finding(self.evidence.of_inequality(inequality), self._outcome(inequality))

    def equality(self, first: str, other: str) -> Finding:
        """Judge that two rows are within the tolerance of each other, by two one-sided tests."""
        if obstacle := self._obstacle([first, other]):
            return Finding(*obstacle)
        outcomes = [self._outcome(Inequality({first: sign, other: -sign}, self.claim.margin())) for sign in (1, -1)]
        weaker = min(outcomes, key=lambda outcome: (WEAKEST_FIRST.index(outcome.verdict), -outcome.p))
        return _finding(self.evidence.of_equality(first, other), weaker)

    def _outcome(self, inequality: Inequality) -> Outcome:
        outcome = compare(inequality, self.claim, {label: self.groups[label] for label in inequality.rows})
        for label, weight in inequality.weights.items():  # a value that is only a lower bound can decide one way only
            could_flip = outcome.verdict == ("contradicted" if weight > 0 else "reproduced")
            if could_flip and self.groups[label].falls_short(self.claim.metric):
                return Outcome("inconclusive", f"{label} never got there, so a longer run could change this.")
        return outcome

    def _obstacle(self, labels: list[str]) -> tuple[Verdict, str] | None:
        """Return the verdict and the reason, if these rows' records do not allow a test."""
        claim, rows = self.claim, [self.groups[label] for label in labels]
        for group in self.witnesses(rows):
            if reason := self._shortfall(group):
                return "not run", reason
        for group in rows:
            if group.trained_on_test:
                return "not run", f"{group.label} was trained on {group.trained_on_test:,} of its test images."
        for group in rows:  # the seeds that are left are not a fair sample
            if any(run.status == "failed" or group.label not in claim.fails for run in group.broken):
                return "inconclusive", f"{group.label}: {group.status}."
        if absent := [group.label for group in rows if not (group.results or group.broken)]:
            return "not run", f"Needs a finished run of {listed(absent)}."
        if missing := [group.label for group in rows if group.results and not group.values(claim.metric)]:
            return "not run", f"No finished run of {listed(missing, 'or')} has {claim.metric}."
        for group in rows:
            if (count := group.seeds_with(claim.metric)) < len(group.results):
                return (
                    "inconclusive",
                    f"{group.label} has {claim.metric} for only {count} of {len(group.results)} seeds.",
                )
            if claim.counted and len(set(group.values(claim.metric))) > 1:
                return "inconclusive", f"{claim.metric} is not a count: it differs between the seeds of {group.label}."
            if reason := lack_of_learning(claim, group):
                return "inconclusive", reason
        return None

    def _shortfall(self, group: Group) -> str | None:
        claim = self.claim
        if claim.counted and (keys := [key for key in group.changes if key.startswith(("model", "image_size"))]):
            return f"Needs the experiment's own nets, and this changes {', '.join(keys)}."
        if claim.matches and not claim.counted:
            is_published = group.has_given_weights and not group.is_trained
            if not is_published or group.changes.keys() - PART_OF_TEST_SET:
                return group.shortfall("paper")
        return group.shortfall(claim.least_budget)


def _finding(numbers: str, outcome: Outcome) -> Finding:
    return Finding(outcome.verdict, f"{numbers} {outcome.support}".strip(), test=outcome.test)
