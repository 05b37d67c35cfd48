"""Puts an experiment's rows in the order that settles its claims soonest."""

from collections.abc import Mapping, Sequence
from itertools import count

from classics.experiment import Claim


def by_claims(claims: Sequence[Claim], seconds: Mapping[str, float]) -> dict[str, int]:
    """Return each row's turn, from 0, given the `seconds` that it takes.

    Each turn adds the rows of one claim: that which settles the most claims for its time. Rows of no claim come last.
    """
    turns: dict[str, int] = {}
    needs = [set(claim.rows) for claim in claims if set(claim.rows) <= seconds.keys()]
    for turn in count():
        needs = [missing for rows in needs if (missing := rows - turns.keys())]
        if not needs:
            break
        worth = [sum(other <= rows for other in needs) / sum(seconds[row] for row in rows) for rows in needs]
        turns |= dict.fromkeys(needs[worth.index(max(worth))], turn)
    return dict.fromkeys(seconds, turn) | turns
