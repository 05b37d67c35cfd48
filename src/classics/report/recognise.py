"""Recognises by their content the files of a report that has no ledger (see outputs.py), as early ones had none."""

import base64
import html
import io
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from PIL import Image

from classics import outputs
from classics.files import read_json
from classics.report import table
from classics.report.figures import DPI

FIELDS = {"format", "experiment", "title", "claims", "rows", "departures", "commands", "conditions"}


def is_report_file(path: Path) -> bool:
    """Go by the digests in report.json. An early one has none, but its unedited files repeat each other."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        if path.name != "report.json" and (digests := _digests(path.parent)):
            with path.open("rb") as file:
                return digests.get(path.name) == outputs.digest(file, path.suffix)
        match path.name:
            case "report.json":
                return read_json(path).keys() >= FIELDS
            case "table.csv":
                return _is_table(path)
            case "report.md":
                mine, other = _markdown_words(path), _html_words(path.with_suffix(".html"))
            case "report.html":
                mine, other = _html_words(path), _markdown_words(path.with_suffix(".md"))
            case _:
                return _is_figure(path)
        return bool(mine) and (not other or mine <= other | {"Verdict", "Claim", "Evidence"})
    return False


def _digests(folder: Path) -> dict[str, str]:
    return read_json(path).get("files", {}) if (path := folder / "report.json").exists() else {}


def linked_figures(folder: Path) -> list[Path]:
    """Return the figures that the folder's report.md shows."""
    names = re.findall(r"^!\[.*\]\(([\w%.-]+\.png)\)$", _text(folder / "report.md"), re.MULTILINE)
    return [folder / name for name in map(unquote, names) if Path(name).name == name]


def _text(path: Path) -> str:
    return path.read_text("utf-8", "replace") if path.is_file() else ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", html.unescape(text)))


def _markdown_words(path: Path) -> set[str]:
    text = re.sub(r"(?m)^!\[.*\)$", "", _text(path))
    return _words(text) if text.startswith("# ") and "\n## Make it again\n" in text else set()


def _html_words(path: Path) -> set[str]:
    body = _text(path).partition("<body>")[2]
    text = re.sub(r"<h2>Claims.*|<[^<>]*>", " ", body)  # that heading has a tally, which report.md lacks
    if "<h2>Claims" in body:
        text += " Claims"
    return _words(text) if "<h2>Make it again</h2>" in body else set()


def _is_table(path: Path) -> bool:
    if (data := path.with_name("report.json")).exists():
        return _text(path).splitlines() == table.as_csv(read_json(data)["rows"]).splitlines()
    return bool(re.match(r"label,.*status,seeds,params,verdict,baseline", _text(path)))


def _is_figure(path: Path) -> bool:
    """report.html holds a copy of each figure. One that an earlier report left is known by how we save figures."""
    copies = re.findall(r"data:image/png;base64,([\w+/=]+)", _text(path.with_name("report.html")))
    with Image.open(path, formats=["PNG"]) as image:
        if copies and path in linked_figures(path.parent):
            return any(_pixels(Image.open(io.BytesIO(base64.b64decode(copy)))) == _pixels(image) for copy in copies)
        saved_so = image.info.keys() == {"dpi"} and round(image.info["dpi"][0]) == DPI
    return (saved_so or path in linked_figures(path.parent)) and is_report_file(path.with_name("report.json"))


def _pixels(image: Image.Image) -> bytes:
    return image.convert("RGB").tobytes()
