"""The figures and the runs' own pictures, as a page shows them."""

import base64
import io
import math
import os
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from classics.errors import UserError, one_line
from classics.experiment.figure import Figure
from classics.report import figures
from classics.report.assemble import Report
from classics.report.figures import Drawing

MOST_PICTURES = 12  # rows that show the same measurement's picture
CSS_PIXELS = 0.75  # for each pixel of a figure


@dataclass(frozen=True)
class Illustration:
    file: str  # from the report's folder
    caption: str
    drawing: Drawing

    @property
    def size(self) -> tuple[int, int]:
        return Image.open(io.BytesIO(self.drawing.png), formats=["PNG"]).size

    @property
    def cell(self) -> tuple[float, float]:
        """The width and the height of one panel, in pixels."""
        width, height = self.size
        return width / self.drawing.columns, height / math.ceil(self.drawing.panels / self.drawing.columns)

    @property
    def places(self) -> list[tuple[int, int]]:
        """The row and the column of each panel. A page shows panels one by one, so that a phone can stack them."""
        return [divmod(index, self.drawing.columns) for index in range(self.drawing.panels)]

    @property
    def css_width(self) -> int:
        return max(int(self.cell[0] * CSS_PIXELS), 240)

    def embedded(self, row: int, column: int) -> str:
        """Return one panel as a data URL."""
        png = self.drawing.png
        if self.drawing.panels > 1:
            (width, height), cut = self.cell, io.BytesIO()
            box = (column * width, row * height, (column + 1) * width, (row + 1) * height)
            Image.open(io.BytesIO(png)).crop(box).save(cut, "png")
            png = cut.getvalue()
        return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def of_figures(report: Report, with_pdf: bool = False) -> list[Illustration]:
    """Draw those of the report's figures that have data. The first is the main one."""
    found, names = [], report.names
    for name, figure in report.experiment.figures.items():
        try:
            if drawn := figures.drawing(figure, report.groups, names, with_pdf):
                found.append(Illustration(f"{name}.png", _caption(figure, report), drawn))
        except UserError:
            raise
        except (ValueError, OverflowError) as error:
            raise UserError(f"The figure '{name}' cannot be drawn from these records ({one_line(error)}).") from error
    return found


def _caption(figure: Figure, report: Report) -> str:
    """Add to a caption what its bands or bars mean, if it has any."""
    spread = {
        panel.kind
        for panel in figure.panels
        if not panel.stacked and any(len(report.groups[label].results) > 1 for label in panel.drawn)
    }
    marks = [
        name for name, kinds in (("Bands", {"curves", "layers"}), ("Whiskers", {"points", "bars"})) if kinds & spread
    ]
    key = f"{' and '.join(marks).capitalize()} run from the lowest seed to the highest, around their mean."
    return f"{figure.caption} {key}" if marks else figure.caption


def of_runs(report: Report, folder: Path) -> list[Illustration]:
    """Return the pictures of measurements that no figure shows, from each row's first finished seed."""
    panels = (panel for figure in report.experiment.figures.values() for panel in figure.panels)
    shown = {panel.metrics[0] for panel in panels if panel.kind == "image"}
    saved = (name for group in report.groups.values() for each in group.results for name in each.get("images", ()))
    found, names = [], report.names
    for name in dict.fromkeys(name for name in saved if name.isidentifier() and name not in shown):
        paths = [(label, path) for label, group in report.groups.items() if (path := group.picture(name))]
        for label, path in paths[:MOST_PICTURES]:
            seed = next(run.seed for run in report.groups[label].runs if run.folder == path.parent)
            # The leading "./" tells a run's file from a figure of the report's own, even in the run's folder.
            file = f"./{Path(os.path.relpath(path, folder)).as_posix()}"
            found.append(Illustration(file, f"{names(name)}: {label}, seed {seed}.", Drawing(path.read_bytes())))
    return found
