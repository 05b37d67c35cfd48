"""The table of a report: as data for report.json and table.csv, and as cells for a reader."""

import csv
import io
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from classics.files import inert
from classics.report.ad_hoc import letters_of
from classics.report.assemble import Report
from classics.report.claims import weakest
from classics.report.comparison import Verdict
from classics.report.group import Group
from classics.report.selection import best_rows
from classics.report.statistics import Estimate
from classics.report.wording import COUNTS, Names, config_value, count_of, number, plain, shortened
from classics.run_identity import flatten

ONE_SEED = " (one seed)"
MOST_ACROSS = 4  # a single row with more metrics than this gets a line for each


Columns = list[tuple[str, list[str]]]  # each with its heading


def rows(report: Report) -> list[dict[str, Any]]:
    verdicts: dict[str | None, dict[str, list[Verdict]]] = defaultdict(lambda: defaultdict(list))  # by row and metric
    for judged in report.claims:
        for finding in judged.findings:
            verdicts[finding.row][judged.claim.metric].append(finding.verdict)
    measured = (metric for group in report.groups.values() for each in group.results for metric in each["metrics"])
    matched = (judged.claim.metric for judged in report.claims if judged.claim.matches)
    metrics = list(dict.fromkeys([*report.columns, *measured, *matched]))
    best = best_rows(report.groups.values())
    return [
        _row(group, metrics, verdicts[group.label], report) | ({"best": group.label in best} if best else {})
        for group in report.groups.values()
    ]


def _row(group: Group, metrics: list[str], verdicts: dict[str, list[Verdict]], report: Report) -> dict[str, Any]:
    row: dict[str, Any] = {
        "label": group.label,
        "swept": group.swept,
        "status": group.status,
        "seeds": len(group.results),
        "params": group.results[0].get("params") if group.results else None,
        "verdict": weakest(map(weakest, verdicts.values())) if verdicts else None,
        "baseline": group.row.baseline,
        "metrics": {metric: _summary(group, metric, report) for metric in metrics},
        "runs": [run.folder.name for run in group.runs],
    }
    for metric, found in verdicts.items():
        row["metrics"][metric]["verdict"] = weakest(found)
    if group.results and not group.is_trained and (group.has_given_weights or group.fact("steps") == 0):
        row["trained"] = False
    if len(group.nets) < len(group.results):
        row["nets"] = len(group.nets)
    caveats = [f"trained on {group.trained_on_test:,} of its test images"] if group.trained_on_test else []
    if len(group.precisions) > 1:
        caveats.append(f"trained in {' and '.join(group.precisions)}")
    return row | ({"caveat": "; ".join(caveats)} if caveats else {})


def _summary(group: Group, metric: str, report: Report) -> dict[str, Any]:
    summary = {"mean": group.mean(metric), "std": group.std(metric), "values": group.values(metric)}
    if 0 < (seeds := group.seeds_with(metric)) < len(group.results):
        summary["seeds"] = seeds
    if group.falls_short(metric):
        summary["lower_bound"] = True
    if metric in group.row.paper:
        summary |= {
            "paper": group.row.published(metric),
            "paper_read_off_plot": isinstance(group.row.paper[metric], str),
        }
    if group.row.baseline and group.row.baseline != group.label:
        baseline = report.groups[group.row.baseline]
        mean, baseline_mean = group.mean(metric), baseline.mean(metric)
        if mean is not None and baseline_mean is not None:
            summary["difference"] = mean - baseline_mean
            ours, theirs = group.values(metric), baseline.values(metric)
            if min(len(ours), len(theirs)) > 1 and (estimate := Estimate.of([(1, ours), (-1, theirs)])).error:
                summary["ci_low"], summary["ci_high"] = estimate.interval
    return summary


def flat(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """Return the rows as table.csv has them, with one value in each cell."""
    lines = []
    for row in rows:
        cells = {"label": row["label"]} | row["swept"] | {k: row[k] for k in row if k not in ("swept", "metrics")}
        cells |= flatten(row["metrics"])
        lines.append({key: value for key, value in cells.items() if key != "runs" and not key.endswith(".values")})
    return lines


def as_csv(rows: Sequence[dict[str, Any]]) -> str:
    lines = flat(rows)
    columns = list({key: None for row in lines for key in row})
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(inert, columns))
    writer.writerows([inert(row.get(key)) for key in columns] for row in lines)
    return text.getvalue()


def as_cells(rows: Sequence[dict[str, Any]], metrics: Sequence[str], names: Names) -> Columns:
    """Lay the rows out for a reader. Columns that would be empty are left out."""
    if len(rows) == 1 and len(metrics) > MOST_ACROSS:
        return _metric_by_line(rows[0], metrics, names)
    labels = [row["label"] for row in rows]
    columns = [("Net", shortened(labels) if differences(rows) else labels)]
    if "params" not in metrics:
        columns.append(("Parameters", [f"{row['params']:,}" if row["params"] else "" for row in rows]))
    for metric in metrics:
        if not any(ours := [_ours(row, metric) for row in rows]):
            continue
        columns.append((names(metric), ours))
        columns.append(("Paper", [_paper(row["metrics"][metric]) for row in rows]))
        columns.append(("Matches", [_match(row, metric) for row in rows]))
        if metric == metrics[0]:
            columns.append(("Against baseline (95% CI)", [_difference(row, metric, rows) for row in rows]))
    if any(row.get("trained", True) or row["seeds"] > 1 for row in rows):
        columns.append(("Seeds", [str(row["seeds"]) if row["status"] != "not run" else "" for row in rows]))
    columns.append(("Status", list(map(_status, rows))))
    return [(heading, cells) for heading, cells in columns if any(cells)]


def differences(rows: Sequence[dict[str, Any]]) -> Columns:
    """Lay out what sets the rows of an ad-hoc report apart, if their labels are too long to say it."""
    if not rows[0]["swept"] or not (letters := letters_of([row["label"] for row in rows])):
        return []
    keys = list(rows[0]["swept"])
    if len(keys) > len(rows):  # the longer side runs down the page
        return [
            ("Key", keys),
            *((letters[row["label"]], list(map(config_value, row["swept"].values()))) for row in rows),
        ]
    return [
        ("Net", list(letters.values())),
        *((key, [config_value(row["swept"][key]) for row in rows]) for key in keys),
    ]


def _metric_by_line(row: dict[str, Any], metrics: Sequence[str], names: Names) -> Columns:
    status = _status(row)
    ours = [_ours(row, metric).removesuffix(ONE_SEED) for metric in metrics]
    heading = row["label"] + _one_seed(row)
    if status and any(ours):
        heading += f": {status}"
    columns = [
        ("Measure", list(map(names, metrics))),
        (heading, ours if any(ours) else [status] * len(ours)),
        ("Paper", [_paper(row["metrics"][metric]) for metric in metrics]),
        ("Matches", [_match(row, metric) for metric in metrics]),
    ]
    return [(heading, cells) for heading, cells in columns if any(cells)]


def _one_seed(row: dict[str, Any]) -> str:
    return ONE_SEED * (row["seeds"] == 1 and row.get("trained", True))


def _status(row: dict[str, Any]) -> str:
    best = "best by validation" if row.get("best") else None
    return "; ".join(part for part in (best, row["status"], row.get("caveat")) if part not in (None, "finished"))


def _ours(row: dict[str, Any], metric: str) -> str:
    summary = row["metrics"][metric]
    if summary["mean"] is None:
        return ""
    cell = number(summary["mean"], metric)
    if "lower_bound" in summary:
        cell = f"> {cell}"
    elif summary["std"] is not None and (summary["std"] or metric not in COUNTS):
        cell += f" ± {number(summary['std'], metric, summary['mean'])}"
    notes = [f"{summary['seeds']} of {row['seeds']} seeds"] if "seeds" in summary else []
    if "nets" in row:
        notes.append(count_of(len(summary["values"]), "net"))
    return f"{cell} ({', '.join(notes)})" if notes else cell + _one_seed(row)


def _paper(summary: dict[str, Any]) -> str:
    return f"{'≈' * summary['paper_read_off_plot']}{plain(summary['paper'])}" if "paper" in summary else ""


def _match(row: dict[str, Any], metric: str) -> str:
    verdict = row["metrics"][metric].get("verdict", "")
    return "" if verdict == "not run" else verdict


def _difference(row: dict[str, Any], metric: str, rows: Sequence[dict[str, Any]]) -> str:
    summary = row["metrics"][metric]
    if "difference" not in summary:
        return ""
    if "ci_low" in summary:
        interval = f"{summary['ci_low']:+.2f} to {summary['ci_high']:+.2f}"
    else:
        baseline = next(each for each in rows if each["label"] == row["baseline"])["metrics"][metric]
        interval = "needs two seeds" if None in (summary["std"], baseline["std"]) else "no spread over seeds"
    return f"{summary['difference']:+.2f} ({interval}) from {row['baseline']}"
