"""The table of a report: as data for report.json and table.csv, and as cells for a reader."""

import csv
import io
from collections.abc import Sequence
from typing import Any

from classics.files import inert
from classics.records import flatten
from classics.report.assemble import Report
from classics.report.group import Group
from classics.report.statistics import Estimate
from classics.report.wording import metric_name, number

ONE_SEED = " (one seed)"
MOST_ACROSS = 4  # a single row with more metrics than this gets a line for each


def rows(report: Report) -> list[dict[str, Any]]:
    verdicts = {finding.row: finding.verdict for claim in report.claims for finding in claim.findings}
    measured = (metric for group in report.groups.values() for each in group.results for metric in each["metrics"])
    metrics = list(dict.fromkeys([*report.experiment.columns, *measured]))
    return [
        {
            "label": group.label,
            "swept": group.swept,
            "status": group.status,
            "seeds": len(group.results),
            "params": group.fact("params"),
            "verdict": verdicts.get(group.label),
            "baseline": group.row.baseline,
            "metrics": {metric: _summary(group, metric, report) for metric in metrics},
            "runs": [run.folder.name for run in group.runs],
        }
        for group in report.groups.values()
    ]


def _summary(group: Group, metric: str, report: Report) -> dict[str, Any]:
    summary = {"mean": group.mean(metric), "std": group.std(metric), "values": group.values(metric)}
    if metric in group.row.paper:
        summary |= {
            "paper": group.row.published(metric),
            "paper_read_off_plot": isinstance(group.row.paper[metric], str),
        }
    if group.row.baseline:
        baseline = report.groups[group.row.baseline]
        mean, baseline_mean = group.mean(metric), baseline.mean(metric)
        if mean is not None and baseline_mean is not None:
            summary["difference"] = mean - baseline_mean
            ours, theirs = group.values(metric), baseline.values(metric)
            if min(len(ours), len(theirs)) > 1:
                summary["ci_low"], summary["ci_high"] = Estimate.of([(1, ours), (-1, theirs)]).interval
    return summary


def as_csv(rows: Sequence[dict[str, Any]]) -> str:
    flat = []
    for row in rows:
        cells = {"label": row["label"]} | row["swept"] | {k: row[k] for k in row if k not in ("swept", "metrics")}
        cells |= flatten(row["metrics"])
        flat.append({key: value for key, value in cells.items() if key != "runs" and not key.endswith(".values")})
    columns = list({key: None for row in flat for key in row})
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(inert, columns))
    writer.writerows([inert(row.get(key)) for key in columns] for row in flat)
    return text.getvalue()


def as_cells(rows: Sequence[dict[str, Any]], metrics: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Columns, each with its heading. Those that would be empty are left out."""
    if len(rows) == 1 and len(metrics) > MOST_ACROSS:
        return _metric_by_line(rows[0], metrics)
    columns = [("Net", [row["label"] for row in rows])]
    columns.append(("Parameters", [f"{row['params']:,}" if row["params"] else "" for row in rows]))
    for metric in metrics:
        summaries = [row["metrics"][metric] for row in rows]
        columns.append((metric_name(metric), [_ours(summary, metric) for summary in summaries]))
        columns.append(("Paper", [_paper(summary) for summary in summaries]))
        if metric == metrics[0]:
            columns.append(("Matches", [_match(row) for row in rows]))
            columns.append(("Against baseline (95% CI)", [_difference(row, metric) for row in rows]))
    columns.append(("Seeds", [str(row["seeds"]) if row["status"] != "not run" else "" for row in rows]))
    columns.append(("Status", ["" if row["status"] == "finished" else row["status"] for row in rows]))
    return [(heading, cells) for heading, cells in columns if any(cells)]


def _metric_by_line(row: dict[str, Any], metrics: Sequence[str]) -> list[tuple[str, list[str]]]:
    status = "" if row["status"] == "finished" else row["status"]
    ours = [_ours(row["metrics"][metric], metric).removesuffix(ONE_SEED) or status for metric in metrics]
    columns = [
        ("Measure", [metric_name(metric) for metric in metrics]),
        (row["label"] + ONE_SEED * (row["seeds"] == 1), ours),
        ("Paper", [_paper(row["metrics"][metric]) for metric in metrics]),
    ]
    return [(heading, cells) for heading, cells in columns if any(cells)]


def _ours(summary: dict[str, Any], metric: str) -> str:
    if summary["mean"] is None:
        return ""
    spread = ONE_SEED if summary["std"] is None else f" ± {number(summary['std'], metric, summary['mean'])}"
    return number(summary["mean"], metric) + spread


def _paper(summary: dict[str, Any]) -> str:
    return f"{'≈' * summary['paper_read_off_plot']}{summary['paper']:g}" if "paper" in summary else ""


def _match(row: dict[str, Any]) -> str:
    if row["verdict"] == "not run":
        return "not judged" if row["seeds"] else ""
    return row["verdict"] or ""


def _difference(row: dict[str, Any], metric: str) -> str:
    summary = row["metrics"][metric]
    if "difference" not in summary:
        return ""
    interval = f"{summary['ci_low']:+.2f} to {summary['ci_high']:+.2f}" if "ci_low" in summary else "needs two seeds"
    return f"{summary['difference']:+.2f} ({interval}) from {row['baseline']}"
