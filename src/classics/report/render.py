"""Writes a report's files: report.html, report.md, report.json, table.csv and the figures."""

import base64
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from classics.files import replacing, write_json, write_text
from classics.records import FORMAT
from classics.report import figures, table
from classics.report.assemble import Report
from classics.report.statistics import LEVEL, MIN_SEEDS
from classics.report.wording import NATS


def write(report: Report, folder: Path) -> None:
    experiment, rows = report.experiment, table.rows(report)
    drawn = []
    for name, figure in experiment.figures.items():
        if png := figures.draw(figure, report.groups):
            with replacing(folder / f"{name}.png", durable=False) as file:
                file.write(png)
            drawn.append({"file": f"{name}.png", "caption": figure.caption, "base64": base64.b64encode(png).decode()})
        else:
            (folder / f"{name}.png").unlink(missing_ok=True)  # an earlier budget's

    claims = [
        {
            "text": judged.text,
            "verdict": judged.verdict,
            "evidence": judged.evidence,
            "source": judged.claim.source,
            "metric": judged.claim.metric,
            "least_budget": judged.claim.least_budget,
        }
        for judged in report.claims
    ]
    content: dict[str, Any] = {
        "format": FORMAT,
        "experiment": experiment.name,
        "title": experiment.title,
        "budget": ", ".join(_distinct(run.config.get("budget") for run in report.runs)),
        "claims": claims,
        "rows": rows,
        "departures": _departures(report),
        "commands": report.commands,
        "conditions": _conditions(report),
    }
    write_json(folder / "report.json", content)
    write_text(folder / "table.csv", table.as_csv(rows))

    columns = table.as_cells(rows, experiment.columns)
    page = content | {
        "about": experiment.about,
        "source": experiment.source,
        "adapted": _distinct(run.config.get("departures", {}).get("data") for run in report.runs),
        "tally": Counter(claim["verdict"] for claim in claims),
        "headings": [heading for heading, _ in columns],
        "cells": list(zip(*(cells for _, cells in columns), strict=True)),
        "errors": "train/error" in experiment.columns,
        "nats": any(metric.partition("/")[2].partition("@")[0] in NATS for metric in experiment.columns),
        "trained": any(run.config.get("steps") for run in report.runs) or not report.runs,
        "by_item": _distinct(claim.over for claim in experiment.claims if claim.over != "seeds"),
        "absent": {row["label"] for row in rows if row["status"] == "not run"},
        "has_paper": any(group.row.paper for group in report.groups.values()),
        "notes": {group.label: group.row.note for group in report.groups.values() if group.row.note},
        "failures": {
            run.folder.name: run.failure.get("message") for run in report.runs if run.failure and not run.result
        },
        "figures": drawn,
        "left_out": report.left_out,
        "level": LEVEL,
        "min_seeds": MIN_SEEDS,
    }
    for name, environment in {"report.html": _HTML, "report.md": MARKDOWN}.items():
        write_text(folder / name, environment.get_template(f"{name}.jinja").render(page))


def _distinct(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(str(value) for value in values if value))


def _departures(report: Report) -> list[str]:
    found = []
    changed = _distinct(f"{key}={value}" for group in report.groups.values() for key, value in group.changes.items())
    if changed and report.experiment.rows:
        found.append(f"The command changed the recipe: {', '.join(changed)}.")
    results = [run.result for run in report.runs if run.result]
    if not all(result.get("official_data", True) for result in results):
        found.append("The data differs from the official set.")
    found += _distinct(text for run in report.runs for text in run.config.get("departures", {}).values())
    if lower := _distinct(
        {each.get("hardware", {}).get("precision") for each in results if each.get("steps")} - {"fp32"}
    ):
        found.append(f"Training used {' and '.join(sorted(lower))} mixed precision, with the loss in fp32.")
    return found


def _conditions(report: Report) -> dict[str, list[str]]:
    """Every value that occurs among the finished runs."""
    results = [run.result for run in report.runs if run.result]
    machine, training = (
        "{device}: {devices} × {threads} thread(s) per run",
        ", {precision}, batch norm over {batch_norm_batch}",
    )
    machines = (
        (machine + training * bool(result.get("steps"))).format_map(Counter(result["hardware"]))
        for result in results
        if "hardware" in result
    )
    versions = (", ".join(f"{name} {number}" for name, number in r.get("versions", {}).items()) for r in results)
    conditions = {
        "Data": _distinct(str(run.setting.get("data._target_", "")).rpartition(".")[2] for run in report.runs),
        "Steps": _distinct(result.get("steps") for result in results),
        "Test images": _distinct(result.get("examples_evaluated") for result in results),
        "Hardware": _distinct(machines),
        "Software": _distinct(versions),
        "Commit": _distinct(result.get("commit") for result in results),
    }
    return {name: values for name, values in conditions.items() if values}


def _markdown_text(value: object) -> str:
    """Users' text stays text: no link, tag, emphasis or table cell can come of it."""
    if isinstance(value, _Code):
        return value
    text = " ".join(str(value).split()).replace("&", "&amp;").replace("<", "&lt;")
    return re.sub(r"([\\`*_\[\]|$~]|^[#>]|^[+-](?!\d))", r"\\\1", text)


class _Code(str):
    """Markdown that is already safe."""


_OPTIONS: dict[str, Any] = {
    "loader": jinja2.PackageLoader("classics.report"),
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
}
_HTML = jinja2.Environment(autoescape=True, **_OPTIONS)
MARKDOWN = jinja2.Environment(finalize=_markdown_text, **_OPTIONS)
MARKDOWN.filters["code"] = lambda text: _Code("\n".join(f"    {line}" for line in text.splitlines()))
