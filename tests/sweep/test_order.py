from types import SimpleNamespace

from classics.sweep import order


def test_the_rows_that_settle_most_claims_for_their_time_come_first():
    claims = [SimpleNamespace(rows=rows) for rows in ("ab", "ab", "cd", "ae", "az")]
    turns = order.by_claims(claims, {"a": 1, "b": 3, "c": 2, "d": 1, "e": 9, "unclaimed": 0.1})
    assert turns == {"a": 0, "b": 0, "c": 1, "d": 1, "e": 2, "unclaimed": 3}
