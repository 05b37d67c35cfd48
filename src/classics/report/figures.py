"""Lays panels out as one PNG."""

import io
import math
from collections.abc import Mapping
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import LogLocator, NullLocator
from PIL import Image

from classics.experiment.figure import Figure, Panel
from classics.records import Record
from classics.report.group import Group
from classics.report.panels import COMPACT, KINDS, MAX_LEGEND
from classics.report.wording import Names, headline, shortened

DPI = 130
STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's label is a dollar
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "grid.linestyle": ":",
    "legend.frameon": False,
    "font.size": 10.5,
}


def draw(figure: Figure, groups: Mapping[str, Group], names: Names) -> bytes | None:
    """Return the figure as a PNG, or nothing if none of the figure's rows has data."""
    columns = min(figure.columns or len(figure.panels), len(figure.panels))
    rows = math.ceil(len(figure.panels) / columns)
    errors = all(
        panel.kind == "curves" and not panel.log and metric.endswith("/error")
        for panel in figure.panels
        for metric in panel.metrics
    )
    with mpl.rc_context(STYLE):
        height = {1: 3.9, 2: 3.9 + 1.2 * (figure.panels[0].kind == "image")}.get(columns, 3.0)
        canvas = Canvas(figsize=(6.4 if columns == 1 else 10.4, height * rows), layout="constrained")
        axes = list(canvas.subplots(rows, columns, squeeze=False, sharey=errors).flat)
        for ax, panel in zip(axes, figure.panels, strict=False):
            _draw_panel(ax, panel, groups, names)
        for unused in axes[len(figure.panels) :]:
            unused.remove()
        if not any(ax.has_data() for ax in axes):
            return None
        if errors:  # like the paper, cut off the first steep fall so that the final gaps can be seen
            ends = [
                groups[row].mean(metric) for panel in figure.panels for row in panel.rows for metric in panel.metrics
            ]
            axes[0].set_ylim(0, min(100, max(20, 1.5 * max(filter(None, ends), default=100))))
        png = io.BytesIO()
        only_pictures = all(panel.kind == "image" for panel in figure.panels)
        canvas.savefig(
            png, format="png", dpi=DPI, metadata={"Software": None}, bbox_inches="tight" if only_pictures else None
        )
    is_grey = all(len(image.get_shape()) == 2 for ax in axes for image in ax.images)
    if only_pictures and is_grey:  # a palette makes these a third of the size
        pictures, png = Image.open(png).convert("RGB").quantize(), io.BytesIO()
        pictures.save(png, "png", optimize=True)
    return png.getvalue()


def _draw_panel(ax: Axes, panel: Panel, groups: Mapping[str, Group], names: Names) -> None:
    legend = KINDS[panel.kind](ax, panel, groups, names)
    if panel.log and legend:
        ax.set_yscale("log")
        if ax.dataLim.y1 < 100 * ax.dataLim.y0:
            ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        ax.yaxis.set_major_formatter(COMPACT)
        ax.yaxis.set_minor_locator(NullLocator())
    ax.autoscale_view()
    if panel.y_min is not None and ax.dataLim.y0 < panel.y_min < ax.dataLim.y1:
        top = ax.dataLim.y1
        ax.set_ylim(panel.y_min, top + 0.05 * abs(top - panel.y_min))
    if not ax.has_data():
        ax.set_axis_off()
        ax.text(0.5, 0.5, "not run", ha="center", color="grey", transform=ax.transAxes)
    ax.set_title(panel.title)
    ax.tick_params(labelleft=True)
    if 0 < len(legend) <= MAX_LEGEND:
        ax.legend(list(legend.values()), shortened(list(legend)), fontsize=9)


def figures_of_run(run: Record) -> dict[str, Image.Image]:
    label, result = f"seed {run.seed}", run.result or {}
    panels = {"curves": Panel(kind="curves", metrics=headline(result.get("metrics", ()))[::-1], rows=[label])}
    for kind, field in (("layers", "by_layer"), ("scatter", "points"), ("image", "images")):
        for name in filter(str.isidentifier, result.get(field, ())):
            panels[name] = Panel.model_validate({"kind": kind, "metrics": [name], "rows": [label]})
    for name, points in result.get("points", {}).items():
        if not name.isidentifier() and points:
            panels[name] = Panel(kind="series" if len(points[0]) == 2 else "heat", metrics=[name], rows=[label])
    groups, names = {label: Group(label, [run])}, Names.of([run])
    drawn = {name: draw(Figure(caption=name, panels=[panel]), groups, names) for name, panel in panels.items()}
    return {name: Image.open(io.BytesIO(png)) for name, png in drawn.items() if png}
