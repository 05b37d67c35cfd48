"""`also_on` in a file with `extends`: repeats the user's comparison on further data sets."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from classics.errors import UserError
from classics.experiment.claim import Claim

if TYPE_CHECKING:
    from classics.experiment import Experiment, Extension


def repeated(extension: Extension, whole: Experiment) -> Extension:
    """Return `extension` with a copy of its rows, their baselines and its claims for each data set of `also_on`.

    `whole` is the experiment with the extension added. A claim on a published number is not repeated.
    """
    sets = extension.also_on
    sets = {name: [f"data={name}"] for name in sets} if isinstance(sets, list) else sets
    repeatable = [claim for claim in extension.claims if not claim.matches]
    labels = _needed(extension, repeatable, whole)
    if not labels:
        raise UserError("also_on repeats your rows and claims on other data, and this file has none.")
    rows, claims = dict(extension.rows), list(extension.claims)
    for name, overrides in sets.items():
        renamed = {label: f"{label} on {name}" for label in labels}
        if taken := rows.keys() & renamed.values():
            raise UserError(f"also_on would add a row '{min(taken)}', which the file has already.")
        for label, copy in renamed.items():
            row = whole.rows[label]
            changes = {
                "set": [*row.set, *overrides],
                "weights": [renamed[source] for source in row.weights],
                "baseline": renamed.get(row.baseline or "", copy),  # a baseline's copy is compared with nothing
            }
            rows[copy] = row.model_copy(update=changes | {"paper": {}, "color": None, "note": ""})
        claims += [_on(name, claim, renamed) for claim in repeatable]
    return extension.model_copy(update={"rows": rows, "claims": claims, "also_on": []})


def _needed(extension: Extension, claims: list[Claim], whole: Experiment) -> list[str]:
    """Return the rows of the comparison, and those that they take weights from, in the experiment's order."""
    labels = {*extension.rows, *(row for claim in claims for row in claim.rows)}
    labels |= {whole.rows[label].baseline or label for label in extension.rows}
    for label in reversed(whole.rows):
        if label in labels:
            labels.update(whole.rows[label].weights)
    return [label for label in whole.rows if label in labels]


def _on(name: str, claim: Claim, renamed: dict[str, str]) -> Claim:
    def inequality(text: str) -> str:
        return "".join(renamed.get(part.strip(), part) for part in re.split(r"( [<>+*-] )", text))

    changes = {
        "text": f"On {name}: {claim.text}",
        "holds": list(map(inequality, claim.holds)),
        "equals": [renamed[label] for label in claim.equals],
        "fails": [renamed[label] for label in claim.fails],
        "answer": "",
    }
    return claim.model_copy(update=changes)
