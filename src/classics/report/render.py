"""Writes a report's files: report.html, report.md, report.json, table.csv, table.tex and the figures."""

import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from classics import outputs
from classics.files import as_json
from classics.report import illustrations, latex, page, table
from classics.report.assemble import Report
from classics.report.illustrations import Illustration
from classics.report.page import content
from classics.report.recognise import is_report_file, linked_figures

__all__ = ["MARKDOWN", "check", "content", "html", "write"]

FILES = ("report.json", "table.csv", "table.tex", "report.html", "report.md")


def check(folder: Path, figure_names: Iterable[str] = ()) -> None:
    """Refuse a folder in which a report with these figures would replace a file of the user's."""
    outputs.check((folder / name for name in (*FILES, *(f"{name}.png" for name in figure_names))), is_report_file)


def html(report: Report) -> str:
    """Return the page with its figures inside it, and write nothing."""
    near = report.runs[0].folder if report.runs else Path()
    shown = [*illustrations.of_figures(report), *illustrations.of_runs(report, near)]
    return _HTML.get_template("report.html.jinja").render(_context(report, content(report), shown, embed=True))


def write(report: Report, folder: Path, pdf: bool = False, embed: bool = True) -> None:
    """Write all of the report's files or none, and remove the figures that an earlier report has left.

    With `pdf`, or where an earlier report has left PDF figures, those are written too. Without `embed`,
    report.html links to the figures and holds no copy of them.
    """
    check(folder)
    stale = [*linked_figures(folder), *(folder / f"{name}.png" for name in report.experiment.figures)]
    stale += [path.with_suffix(".pdf") for path in stale]
    had_pdf = any(
        path.suffix == ".pdf" and path.exists() and outputs.may_replace(path, is_report_file) for path in stale
    )
    figures = illustrations.of_figures(report, pdf or (had_pdf and embed))
    facts = content(report)
    context = _context(report, facts, [*figures, *illustrations.of_runs(report, folder)], embed)
    files: dict[str, str | bytes] = {each.file: each.drawing.png for each in figures}
    files |= {f"{Path(each.file).stem}.pdf": each.drawing.pdf for each in figures if each.drawing.pdf}
    files["table.csv"] = table.as_csv(facts["rows"])
    files["table.tex"] = latex.tables(context["tables"], context["table_key"])
    for name, environment in {"report.html": _HTML, "report.md": MARKDOWN}.items():
        files[name] = environment.get_template(f"{name}.jinja").render(context)
    digests = {
        name: outputs.digest(io.BytesIO(outputs.as_bytes(each)), Path(name).suffix) for name, each in files.items()
    }
    files["report.json"] = as_json(facts | {"main_figure": figures[0].file if figures else None, "files": digests})
    outputs.write({folder / name: each for name, each in files.items()}, is_report_file, stale)


def _context(report: Report, facts: dict[str, Any], shown: Sequence[Illustration], embed: bool) -> dict[str, Any]:
    return facts | page.context(report, facts) | {"figures": shown, "embed": embed}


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


def _code_block(text: str) -> _Code:
    fence = _fence(text, least=3)
    return _Code(f"{fence}\n{text}\n{fence}")


def _inline_code(text: str) -> _Code:
    fence = _fence(text, least=1)
    return _Code(f"{fence} {' '.join(text.splitlines())} {fence}")


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


_OPTIONS: dict[str, Any] = {
    "loader": jinja2.PackageLoader("classics.report"),
    "undefined": jinja2.StrictUndefined,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "keep_trailing_newline": True,
}
_HTML = jinja2.Environment(autoescape=True, **_OPTIONS)
MARKDOWN = jinja2.Environment(finalize=_markdown_text, **_OPTIONS)
MARKDOWN.filters |= {"code": _code_block, "inline_code": _inline_code, "link": lambda path: _Code(quote(path))}
MARKDOWN.filters["by_line"] = _HTML.filters["by_line"] = _by_line
