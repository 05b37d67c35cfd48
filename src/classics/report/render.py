"""Writes a report's files: report.html, report.md, report.json, table.csv and the figures."""

import base64
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import jinja2

from classics import outputs
from classics.errors import UserError, one_line
from classics.files import as_json
from classics.records import FORMAT
from classics.report import conditions, figures, table
from classics.report.assemble import Report
from classics.report.conditions import distinct
from classics.report.recognise import is_report_file, linked_figures
from classics.report.statistics import LEVEL, MIN_SEEDS
from classics.report.wording import NATS

FILES = ("report.json", "table.csv", "report.html", "report.md")


def check(folder: Path, figure_names: Iterable[str] = ()) -> None:
    """Refuse a folder in which a report with these figures would replace a file of the user's."""
    outputs.check((folder / name for name in (*FILES, *(f"{name}.png" for name in figure_names))), is_report_file)


def write(report: Report, folder: Path) -> None:
    """Write all of the report's files or none, and remove the figures that an earlier report has left."""
    check(folder)
    pictures = _pictures(report)
    content = _content(report)
    page = content | _page(report, content, pictures)
    files: dict[str, str | bytes] = {f"{name}.png": png for name, png in pictures.items()}
    files |= {"report.json": as_json(content), "table.csv": table.as_csv(content["rows"])}
    for name, environment in {"report.html": _HTML, "report.md": MARKDOWN}.items():
        files[name] = environment.get_template(f"{name}.jinja").render(page)
    stale = [*linked_figures(folder), *(folder / f"{name}.png" for name in report.experiment.figures)]
    outputs.write({folder / name: each for name, each in files.items()}, is_report_file, stale)


def _pictures(report: Report) -> dict[str, bytes]:
    pictures, names = {}, report.names
    for name, figure in report.experiment.figures.items():
        try:
            if png := figures.draw(figure, report.groups, names):
                pictures[name] = png
        except UserError:
            raise
        except (ValueError, OverflowError) as error:
            raise UserError(f"The figure '{name}' cannot be drawn from these records ({one_line(error)}).") from error
    return pictures


def _content(report: Report) -> dict[str, Any]:
    """Return what report.json holds."""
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
    return {
        "format": FORMAT,
        "experiment": report.experiment.name,
        "title": report.experiment.title,
        "budget": ", ".join(distinct(run.config.get("budget") for run in report.runs)),
        "scope": conditions.scope(report),
        "claims": claims,
        "rows": table.rows(report),
        "departures": conditions.departures(report),
        "commands": report.commands,
        "conditions": conditions.circumstances(report),
    }


def _page(report: Report, content: dict[str, Any], pictures: dict[str, bytes]) -> dict[str, Any]:
    """Return what the templates need besides."""
    experiment, rows, runs = report.experiment, content["rows"], report.runs
    return {
        "about": experiment.about,
        "source": experiment.source,
        "adapted": distinct(run.config.get("departures", {}).get("data") for run in runs),
        "tally": Counter(claim["verdict"] for claim in content["claims"]),
        "results": _by_line(table.as_cells(rows, experiment.columns, report.names)),
        "differences": _by_line(table.differences(rows)),
        "errors": "train/error" in experiment.columns,
        "nats": any(metric.partition("/")[2].partition("@")[0] in NATS for metric in experiment.columns),
        "trained": any(run.steps or "fingerprint.weights" not in run.setting for run in runs) or not runs,
        "by_item": distinct(claim.over for claim in experiment.claims if claim.over != "seeds"),
        "absent": {row["label"] for row in rows if row["status"] == "not run"},
        "has_paper": any(group.row.paper for group in report.groups.values()),
        "notes": {group.label: group.row.note for group in report.groups.values() if group.row.note},
        "failures": {run.folder.name: run.failure.get("message", "") for run in runs if run.failure and not run.result},
        "figures": [
            {
                "file": f"{name}.png",
                "caption": experiment.figures[name].caption,
                "base64": base64.b64encode(png).decode(),
            }
            for name, png in pictures.items()
        ],
        "left_out": report.left_out,
        "level": LEVEL,
        "min_seeds": MIN_SEEDS,
    }


def _by_line(columns: table.Columns) -> list[tuple[str, ...]]:
    """Return a table's lines, the headings first."""
    return list(zip(*([heading, *cells] for heading, cells in columns), strict=True))


def _markdown_text(value: object) -> str:
    """Escape text for Markdown, so that no link, tag, emphasis or table cell can come of it."""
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
