"""What a verdict rests on. It follows from the claim's origin and from the records, and no command can set it."""

from collections.abc import Sequence
from typing import Literal, get_args

from classics.experiment import Experiment
from classics.experiment.claim import Claim
from classics.report.group import Group

Basis = Literal["paper", "scaled down", "published weights", "counted", "extension"]
BASES: tuple[Basis, ...] = get_args(Basis)
MEANINGS: dict[Basis, str] = {
    "paper": "the paper's claim, on its own data, recipe and budget",
    "scaled down": "the paper's claim, on less data, a smaller net, fewer steps or a changed recipe",
    "published weights": "the paper's claim, on nets that others trained",
    "counted": "the paper's claim, by exact arithmetic",
    "extension": "a claim that the paper does not make",
}


def basis_of(claim: Claim, experiment: Experiment, rows: Sequence[Group], witnesses: Sequence[Group]) -> Basis:
    """Return the basis of a claim on `rows`. The `witnesses` are those whose records show the conditions."""
    if claim.ours or experiment.ours or not all(row.shipped for row in rows):
        return "extension"
    if claim.counted:
        return "counted"
    if any(row.has_given_weights for row in rows):
        return "published weights"
    in_full = witnesses and not any(row.shortfall("paper") for row in witnesses)
    return "paper" if in_full and not (claim.scaled_down or experiment.scaled_down) else "scaled down"
