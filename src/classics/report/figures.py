"""Lays panels out as one figure, in equal cells, each with its legend below it."""

import io
import math
import statistics
import textwrap
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import LogFormatter, LogLocator, NullFormatter, NullLocator
from PIL import Image

from classics.experiment.figure import Figure, Panel
from classics.records import Record
from classics.report.group import Group
from classics.report.legends import LETTERS_PER_INCH, add_legends, name_curves
from classics.report.panels import KINDS
from classics.report.panels.plot import COMPACT, Plot
from classics.report.wording import Names, headline, is_error

DPI = 130
WIDTH, NARROW = 10.4, 5.8  # inches, of several columns and of one
LEGEND_LINE = 0.21  # inches
STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's label is a dollar
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.titlesize": 11.5,
    "grid.color": "#DDDDDD",
    "legend.frameon": False,
    "legend.fontsize": 9.5,
    "legend.columnspacing": 1.4,
    "legend.labelspacing": 0.3,
    "font.size": 10.5,
    "pdf.fonttype": 42,  # publishers refuse the default, Type 3
}


@dataclass(frozen=True)
class Drawing:
    png: bytes
    pdf: bytes | None = None
    columns: int = 1
    panels: int = 1


def draw(figure: Figure, groups: Mapping[str, Group], names: Names) -> bytes | None:
    """Return the figure as a PNG, or nothing if none of the figure's rows has data."""
    return drawn.png if (drawn := drawing(figure, groups, names)) else None


def drawing(figure: Figure, groups: Mapping[str, Group], names: Names, with_pdf: bool = False) -> Drawing | None:
    """Draw the figure's panels that have data."""
    panels = [panel for panel in figure.panels if any(groups[label].runs for label in panel.drawn) or not panel.metrics]
    if not any(groups[label].runs for panel in panels for label in panel.drawn):
        return None
    columns = min(figure.columns or len(panels), len(panels))
    with mpl.rc_context(STYLE):
        canvas = Canvas(layout="constrained")
        cells = canvas.subfigures(math.ceil(len(panels) / columns), columns, squeeze=False, wspace=0, hspace=0)
        plots = [Plot(cell.subplots(), panel, groups, names) for cell, panel in zip(cells.flat, panels, strict=False)]
        for plot in plots:
            KINDS[plot.panel.kind](plot)
        if not any(plot.ax.has_data() for plot in plots):
            return None
        width = WIDTH / columns if columns > 1 else WIDTH if (_shape(plots[0]) or 1) < 0.45 else NARROW
        error_limit = _error_limit(plots)
        for plot in plots:
            _finish(plot, width, error_limit)
        _share_scales(plots)
        height = max(_height(plot, width) for plot in plots) + LEGEND_LINE * add_legends(plots, width)
        canvas.set_size_inches(width * columns, height * len(cells))
        png, pdf = io.BytesIO(), io.BytesIO()
        canvas.savefig(png, format="png", dpi=DPI, metadata={"Software": None})
        if with_pdf:
            canvas.set_layout_engine("none")  # the layout is done, and takes most of the time
            canvas.savefig(pdf, format="pdf", dpi=2 * DPI, metadata={"CreationDate": None})
    if all(len(image.get_shape()) == 2 for plot in plots for image in plot.ax.images):  # a palette: a third of the size
        picture, png = Image.open(png).convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE), io.BytesIO()
        picture.save(png, "png", dpi=(DPI, DPI))
    return Drawing(png.getvalue(), pdf.getvalue() or None, columns, len(panels))


def _shape(plot: Plot) -> float | None:
    """Return the height of a picture over its width."""
    if plot.panel.kind != "image" or not plot.ax.images:
        return None
    height, width = plot.ax.images[0].get_size()
    return height / width


def _height(plot: Plot, width: float) -> float:
    """Return the inches that a panel needs without its legend."""
    panel = plot.panel
    if shape := _shape(plot):
        beside = 0.1 + 0.25 * bool(panel.y) + max(map(len, panel.row_labels), default=0) / LETTERS_PER_INCH
        above = 0.15 + 0.25 * sum(map(bool, (panel.title, panel.x, panel.column_labels)))
        return min(shape * max(width - beside, 1), 6) + above
    if panel.kind == "bars":
        lines = len(plot.ax.get_yticks()) if panel.stacked else len(plot.ax.patches)
        return min(max(1.2 + 0.3 * lines, 2.2), 12)
    return 3.9 if width > 4 else 3.0


def _error_limit(plots: Sequence[Plot]) -> float | None:
    """Return the top of a figure of error curves. It cuts off their first fall, to show the final gaps."""
    panels = [plot.panel for plot in plots]
    if not all(panel.kind == "curves" and not panel.log and all(map(is_error, panel.metrics)) for panel in panels):
        return None
    groups = plots[0].groups
    means = ([groups[row].mean(metric) for row in panel.rows for metric in panel.metrics] for panel in panels)
    by_panel = [[mean for mean in each if mean is not None] for each in means]
    ends = [end for each in by_panel for end in each] or [100]
    # One failure must not flatten the rest, unless it is much of what its panel shows.
    far = max(20, 8 * statistics.median(ends))
    if all(sum(end > far for end in each) <= len(each) / 4 for each in by_panel):
        ends = [end for end in ends if end <= far]
    return min(100, max(20, 1.4 * max(ends)))


def _finish(plot: Plot, width: float, error_limit: float | None) -> None:
    """Set a panel's scale, limits and labels."""
    ax, panel = plot.ax, plot.panel
    ax.set_title(textwrap.fill(panel.title, int(width * 0.8 * LETTERS_PER_INCH)))
    if not ax.has_data():
        ax.set_axis_off()
        ax.text(0.5, 0.5, "not measured", ha="center", color="grey", transform=ax.transAxes)
        return
    ax.set_xlabel(textwrap.fill(ax.get_xlabel(), int(width * 0.75 * LETTERS_PER_INCH)))
    if ax.get_xscale() == "log":  # its own labels are formulas, which these figures would show unparsed
        ax.xaxis.set_minor_formatter(NullFormatter())
        if isinstance(ax.xaxis.get_major_formatter(), LogFormatter):
            ax.xaxis.set_major_formatter(COMPACT)
    if panel.kind == "bars":
        return
    ax.set_ylabel(textwrap.fill(panel.y or ax.get_ylabel(), 40 if width > 4 else 30))
    if panel.log:
        ax.set_yscale("log")
        if ax.dataLim.y1 < 100 * ax.dataLim.y0:
            ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.yaxis.set_major_formatter(COMPACT)
        ax.yaxis.set_minor_locator(NullLocator())
    ax.autoscale_view()
    low, high = ax.dataLim.intervaly
    if error_limit:
        ax.set_ylim(0, error_limit)
        ax.locator_params(axis="y", steps=[1, 2, 5, 10])
    # A limit that was chosen for long runs must not hide what short ones have reached.
    reached = statistics.median_low([end for _, end in plot.ends.values()] or [high])
    if panel.y_min is not None and low < panel.y_min < reached:
        ax.set_ylim(panel.y_min, high + 0.05 * abs(high - panel.y_min))
    if panel.y_max is not None and (reached if plot.ends else low) < panel.y_max < high:
        bottom = ax.get_ylim()[0] if panel.log else max(ax.get_ylim()[0], low - 0.05 * (panel.y_max - low))
        ax.set_ylim(0 if error_limit and panel.y_min is None else bottom, panel.y_max)
    if panel.kind == "curves":
        name_curves(plot, width)


def _share_scales(plots: Sequence[Plot]) -> None:
    """Give one scale to panels that show the same measurement by layer, so that their heights compare."""
    alike = defaultdict(list)
    for plot in plots:
        panel = plot.panel
        if panel.kind == "layers" and plot.ax.has_data():
            alike[panel.metrics[0], panel.log, panel.y_min, panel.y_max].append(plot.ax)
    for axes in alike.values():
        limits = [limit for ax in axes for limit in ax.get_ylim()]
        for ax in axes:
            ax.set_ylim(min(limits), max(limits))


def figures_of_run(run: Record) -> dict[str, Image.Image]:
    label, result = f"seed {run.seed}", run.result or {}
    panels = {"curves": Panel(kind="curves", metrics=headline(result.get("metrics", ()))[::-1], rows=[label])}
    for kind, field in (("layers", "by_layer"), ("scatter", "points"), ("image", "images")):
        for name in filter(str.isidentifier, result.get(field, ())):
            panels[name] = Panel.model_validate({"kind": kind, "metrics": [name], "rows": [label]})
    for name, points in result.get("points", {}).items():
        if not name.isidentifier() and points:
            kind = {2: "series", 4: "arrows"}.get(len(points[0]), "heat")
            panels[name] = Panel.model_validate({"kind": kind, "metrics": [name], "rows": [label]})
    groups, names = {label: Group(label, [run])}, Names.of([run])
    drawn = {name: draw(Figure(caption=name, panels=[panel]), groups, names) for name, panel in panels.items()}
    return {name: Image.open(io.BytesIO(png)) for name, png in drawn.items() if png}
