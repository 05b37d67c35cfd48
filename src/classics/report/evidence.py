"""Puts the numbers behind a verdict into a sentence that gives the size of the effect."""

from collections.abc import Mapping
from dataclasses import dataclass

from classics.experiment.claim import Claim
from classics.inequality import Inequality, Sum
from classics.report.group import Group
from classics.report.wording import Names, count_of, number, plain, rounded

AS_RATIO = 2  # from this factor on, a gap is told as "3.1 times as high"


@dataclass(frozen=True)
class Evidence:
    claim: Claim
    groups: Mapping[str, Group]
    names: Names

    def of_inequality(self, inequality: Inequality) -> str:
        """Describe the rows' means, and the gap that the claim is about. A row that only diverged has no mean."""
        rows = [row for row in inequality.rows if self.groups[row].values(self.claim.metric)]
        weights = list(inequality.weights.values())
        if len(rows) < len(weights):
            return self._sentence(", ".join(map(self._mean_of, rows))) if rows else ""
        if len(rows) == 1:
            bound = self._amount(-inequality.constant / weights[0], exact=True)
            return self._sentence(f"{self._mean_of(rows[0])}, where the claim needs {_more(weights[0])} than {bound}")
        if len(rows) == 2 and weights[0] == -weights[1]:
            return self._of_gap(rows[0], rows[1], self._needed_gap(-inequality.constant / weights[0], weights[0]))
        if len(rows) == 2 and weights[0] * weights[1] < 0 and not inequality.constant and self._mean(rows[1]) > 0:
            ratio = f"{_times(self._mean(rows[0]) / self._mean(rows[1]))} as high"
            needs = f"{_more(weights[0])} than {_times(-weights[1] / weights[0])}"
            return self._sentence(f"{self._against(*rows)}, which is {ratio}, where the claim needs {needs}")
        return self._of_sums(inequality)

    def of_equality(self, first: str, other: str) -> str:
        return self._of_gap(other, first, f"allows {self._gap(self.claim.margin(), exact=True)} either way")

    def of_match(self, group: Group, error: float | None) -> str:
        """Describe a row's distance from the paper's number. `error` is that of testing on only some images."""
        metric = self.claim.metric
        paper, count = group.row.published(metric) or 0.0, len(group.values(metric))
        gap, margin = self._mean(group.label) - paper, self.claim.margin(paper)
        sample = count_of(count, "seed" if count == len(group.results) and group.is_trained else "net")
        if error is not None:
            sample = f"standard error {number(error, metric)}, on part of the test set"
        ours = self._mean_of(group.label) + ("" if self.claim.counted else f" ({sample})")
        printed = f"the paper's {self._amount(paper, exact=True)}"
        distance = f"{self._gap(abs(gap))} {'above' if gap > 0 else 'below'} {printed}" if gap else f"exactly {printed}"
        return self._sentence(f"{ours}, which is {distance}. The claim allows {self._gap(margin, exact=True)}")

    def _of_gap(self, first: str, second: str, needs: str) -> str:
        one, other = self._mean(first), self._mean(second)
        size = f"{self._gap(abs(one - other))} {'higher' if one > other else 'lower'}" if one != other else "the same"
        if not needs and min(one, other) > 0 and self._unit != "%":
            if one >= AS_RATIO * other:
                size = f"{_times(one / other)} as high"
            elif other >= AS_RATIO * one:
                size = f"lower by a factor of {_times(other / one).removesuffix(' times')}"
        return self._sentence(
            f"{self._against(first, second)}, which is {size}{needs and f', where the claim {needs}'}"
        )

    def _needed_gap(self, bound: float, weight: float) -> str:
        if not bound:
            return ""
        gap = f"{self._gap(abs(bound), exact=True)} {'higher' if bound > 0 else 'lower'}"
        return f"needs more than {gap}" if bound * weight > 0 else f"allows up to {gap}"

    def _of_sums(self, inequality: Inequality) -> str:
        assert inequality.written
        left, operator, right = inequality.written
        means = {row: self._mean(row) for row in inequality.rows}
        factors = {abs(weight) for weight in right.weights.values()}
        factor = (factors.pop() if len(factors) == 1 and not right.constant else 1) or 1
        right = Sum({row: weight / factor for row, weight in right.weights.items()}, right.constant)
        needs = f"{_more(1 if operator == '>' else -1)} than"
        first = f"{_in_words(left)} is {self._gap(left.value(means))}"
        if not right.weights:
            return self._sentence(f"{first}, where the claim needs {needs} {self._gap(right.constant, exact=True)}")
        second = f"{_in_words(right)} is {self._gap(right.value(means))}"
        share = "" if factor == 1 else "half " if factor == 0.5 else f"{_times(factor)} "
        return self._sentence(f"{first}, and {second}. The claim needs the first to be {needs} {share}the second")

    def _sentence(self, body: str) -> str:
        return f"{self.names(self.claim.metric).removesuffix(' (%)')}: {body}."

    @property
    def _unit(self) -> str:
        return self.names.unit(self.claim.metric)

    def _mean(self, row: str) -> float:
        return self.groups[row].mean(self.claim.metric) or 0.0

    def _mean_of(self, row: str) -> str:
        group = self.groups[row]
        which = f"the finished seeds of {row}" if group.broken else row
        return f"{'over ' * group.falls_short(self.claim.metric)}{self._amount(self._mean(row))} for {which}"

    def _against(self, first: str, second: str) -> str:
        return f"{self._mean_of(first)} against {self._mean_of(second)}"

    def _amount(self, value: float, exact: bool = False) -> str:
        return (plain(value) if exact else number(value, self.claim.metric)) + self._unit

    def _gap(self, value: float, exact: bool = False) -> str:
        """Write a difference. One between percentages is in points."""
        amount = self._amount(value, exact)
        return "1 point" if amount == "1%" else amount.replace("%", " points")


def _more(sign: float) -> str:
    return "more" if sign > 0 else "less"


def _times(ratio: float) -> str:
    return f"{rounded(ratio)} times"


def _in_words(side: Sum) -> str:
    terms = [
        (weight, row if abs(weight) == 1 else f"{_times(abs(weight))} {row}") for row, weight in side.weights.items()
    ]
    if side.constant or not terms:
        terms.append((side.constant, plain(abs(side.constant))))
    return " ".join(f"{'minus' if sign < 0 else 'plus'} {term}" for sign, term in terms).removeprefix("plus ")
