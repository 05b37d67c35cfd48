"""Marks the best row by its validation score. Test scores never enter."""

from collections import defaultdict
from collections.abc import Iterable

from classics.report.group import Group
from classics.report.wording import higher_is_better, validation_metric

VALIDATION_SET = ("data._target_", "data.val_size", "data.holdout", "fingerprint.data")


def best_rows(groups: Iterable[Group]) -> dict[str, str]:
    """Return the best row on each validation set that two or more rows share, with the metric that decided.

    A row with a diverged or failed seed cannot win. Ties go to the lower validation loss.
    """
    rivals: dict[tuple[str, str], list[Group]] = defaultdict(list)
    for group in groups:
        if group.results and (metric := validation_metric(group.results[0]["metrics"])):
            task = group.fact("task._target_") if metric.endswith("loss") else None  # each task has its own loss
            rivals[metric, repr([task, *map(group.fact, VALIDATION_SET)])].append(group)
    best = {}
    for (metric, _), rows in rivals.items():
        sign = -1 if higher_is_better(metric) else 1
        scores = {
            row.label: (sign * (row.mean(metric) or 0), row.mean("val/loss") or 0) for row in rows if not row.broken
        }
        if len(rows) > 1 and scores:
            best[min(scores, key=scores.__getitem__)] = metric
    return best
