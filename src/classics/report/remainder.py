"""The commands that would run what a report still lacks."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from classics.experiment import Experiment, Scale
from classics.experiment.claim import Claim
from classics.report.group import Group
from classics.report.manifest import Manifest, words_of
from classics.schema import BUDGETS, Budget

MOST_NAMED = 12  # rows in one command; more than that, and it runs the whole budget


@dataclass(frozen=True)
class Remainder:
    sweep: Manifest
    experiment: Experiment
    groups: Mapping[str, Group]

    def for_claim(self, claim: Claim) -> str:
        """Return the command that gives a claim its rows at a large enough budget, with the recipe unchanged."""
        is_small = BUDGETS.index(self.sweep.budget) < BUDGETS.index(claim.least_budget)
        missing = [label for label in dict.fromkeys(claim.rows) if not self.groups[label].results]
        is_changed = any(group.is_changed for group in self.groups.values())
        if missing and not is_small and not (is_changed and claim.least_budget == "paper"):
            return self.for_rows(missing)
        budget = least_budget(self.experiment, claim, self.sweep.budget)
        rows = list(dict.fromkeys(claim.rows))
        return command(self._file(rows, claim), budget, beyond_budget(self.experiment, budget, rows))

    def for_rows(self, rows: Sequence[str]) -> str:
        """Return the command that adds these rows to the report as it stands."""
        budget = self.sweep.budget
        named = rows if len(rows) <= MOST_NAMED else beyond_budget(self.experiment, budget, rows)
        places = [word for word in self.sweep.words if word.startswith(("data.root=", "out="))]
        return command(self._file(rows), budget, named, [*self.sweep.overrides, *places])

    def _file(self, rows: Sequence[str], claim: Claim | None = None) -> str:
        """Return the experiment's name or the user's file, as it was typed."""
        for addition in self.sweep.additions.values():
            if addition.extension.rows.keys() & rows or claim in addition.extension.claims:
                return next(iter(words_of(addition.command)), self.experiment.name)
        return self.experiment.name if self.sweep.is_shipped else next(iter(self.sweep.words), self.experiment.name)


def least_budget(experiment: Experiment, claim: Claim, at_least: Budget = "smoke") -> Budget:
    """Return the smallest budget that can judge a claim, and that runs its rows if any does."""
    enough = BUDGETS[max(BUDGETS.index(claim.least_budget), BUDGETS.index(at_least)) :]
    possible = [budget for budget in enough if not experiment.budgets.get(budget, Scale()).instead] or ["paper"]
    return min(possible, key=lambda budget: bool(beyond_budget(experiment, budget, claim.rows)))


def beyond_budget(experiment: Experiment, budget: Budget, rows: Sequence[str]) -> Sequence[str]:
    """Return `rows` if the budget leaves any of them out, since a command then has to name them."""
    own = experiment.budgets.get(budget, Scale()).rows
    return rows if own and not set(rows) <= set(own) else ()


def command(name: str, budget: Budget, rows: Sequence[str] = (), overrides: Sequence[str] = ()) -> str:
    names = (row if re.fullmatch(r"\w[\w.+-]*", row) else json.dumps(row, ensure_ascii=False) for row in rows)
    picked = [f"rows=[{','.join(names)}]"] if rows else []
    return shlex.join(["classics", "reproduce", name, f"budget={budget}", *overrides, *picked])
