"""Draws the three kinds of panel. A line is the mean over seeds; its band or bar spans them all."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator, StrMethodFormatter
from PIL import Image

from classics.experiment import Figure, Panel
from classics.records import Record
from classics.report.group import Group
from classics.report.wording import metric_name

MAX_LEGEND = 12
STYLE: Any = {
    "text.parse_math": False,  # a $ in a user's label is a dollar
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "grid.linestyle": ":",
    "legend.frameon": False,
    "font.size": 10.5,
}

Legend = dict[str, Line2D]


def draw(figure: Figure, groups: Mapping[str, Group]) -> bytes | None:
    """A PNG, or nothing if none of the figure's rows has data."""
    with mpl.rc_context(STYLE):
        count = len(figure.panels)
        canvas = Canvas(figsize=(5.2 * count if count > 1 else 6.4, 3.9), layout="constrained")
        shared = all(panel.kind == "curves" for panel in figure.panels)
        axes = canvas.subplots(1, count, squeeze=False, sharey=shared)[0]
        for ax, panel in zip(axes, figure.panels, strict=True):
            legend = _KINDS[panel.kind](ax, panel, groups)
            if panel.log and legend:
                ax.set_yscale("log")
                ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
                ax.yaxis.set_minor_locator(NullLocator())
            ax.autoscale_view()
            ax.set_title(panel.title)
            ax.set_ylabel(_axis_name(panel.metrics))
            ax.tick_params(labelleft=True)
            if 0 < len(legend) <= MAX_LEGEND:
                labels = [label if len(label) <= 48 else f"{label[:47]}…" for label in legend]
                ax.legend(list(legend.values()), labels, fontsize=9)
        if not any(ax.has_data() for ax in axes):
            return None
        if shared and not any(panel.log for panel in figure.panels):
            _frame_the_end(axes[0], figure, groups)
        png = io.BytesIO()
        canvas.savefig(png, format="png", dpi=130, metadata={"Software": None})
    return png.getvalue()


def figures_of_run(run: Record) -> dict[str, Image.Image]:
    label = f"seed {run.seed}"
    panels = {"curves": Panel(kind="curves", metrics=["train/error", "test/error"], rows=[label])}
    for name in (run.result or {}).get("by_layer", {}):
        panels[name] = Panel(kind="layers", metrics=[name], rows=[label])
    groups = {label: Group(label, [run])}
    drawn = {name: draw(Figure(caption=name, panels=[panel]), groups) for name, panel in panels.items()}
    return {name: Image.open(io.BytesIO(png)) for name, png in drawn.items() if png}


def _axis_name(metrics: Sequence[str]) -> str:
    if len(metrics) > 1 and all(metric.endswith("/error") for metric in metrics):
        return "Error (%)"
    return ", ".join(map(metric_name, metrics))


def _color(group: Group, index: int) -> str:
    return group.row.color if group.row.color and is_color_like(group.row.color) else f"C{index % 10}"


class _Lines:
    """Collects lines and draws them as two artists, so that a thousand rows cost little more than ten."""

    def __init__(self) -> None:
        self.lines: list[tuple[np.ndarray, str, str, float]] = []
        self.bands: list[np.ndarray] = []
        self.legend: Legend = {}

    def add(self, label: str, by_seed: Sequence[Mapping[float, float]], color: str, dashed: bool, width: float) -> None:
        by_seed = [curve for curve in by_seed if curve]
        x = sorted(set.intersection(*map(set, by_seed))) if by_seed else []
        if not x:
            return
        y = np.array([[curve[at] for at in x] for curve in by_seed], dtype=float)
        style: Any = "--" if dashed else "-"
        self.lines.append((np.column_stack([x, y.mean(0)]), color, style, width))
        self.bands.append(np.column_stack([[*x, *reversed(x)], [*y.min(0), *y.max(0)[::-1]]]))
        self.legend[label] = Line2D([], [], color=color, linestyle=style, linewidth=width)

    def draw(self, ax: Axes) -> Legend:
        if self.lines:
            points, colors, styles, widths = zip(*self.lines, strict=True)
            ax.add_collection(PolyCollection(self.bands, facecolors=colors, alpha=0.15, linewidths=0))
            ax.add_collection(LineCollection(points, colors=colors, linestyles=list(styles), linewidths=widths))
        return self.legend


def _curves(ax: Axes, panel: Panel, groups: Mapping[str, Group]) -> Legend:
    lines = _Lines()
    for index, label in enumerate(panel.rows):
        group = groups[label]
        runs = [run for run in group.runs if run.result] or group.runs
        for metric in panel.metrics:
            thin = len(panel.metrics) > 1 and metric.startswith("train/")
            curves = [run.curve(metric) for run in runs]
            lines.add(label, curves, _color(group, index), thin or label in panel.dashed, 1.0 if thin else 2.2)
    ax.set_xlabel("Step")
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    ax.locator_params(axis="x", nbins=7)
    return lines.draw(ax)


def _frame_the_end(ax: Axes, figure: Figure, groups: Mapping[str, Group]) -> None:
    """Like the paper, cut off the first steep fall so that the final gaps can be seen."""
    ends = [groups[label].mean(metric) for panel in figure.panels for label in panel.rows for metric in panel.metrics]
    if all(metric.endswith("/error") for panel in figure.panels for metric in panel.metrics):
        ax.set_ylim(0, min(100, max(20, 1.5 * max(filter(None, ends), default=100))))


def _layers(ax: Axes, panel: Panel, groups: Mapping[str, Group]) -> Legend:
    lines = _Lines()
    for index, label in enumerate(panel.rows):
        series = [result.get("by_layer", {}).get(panel.metrics[0], []) for result in groups[label].results]
        if panel.sorted:
            series = [sorted((value for value in values if value is not None), reverse=True) for values in series]
        by_seed = [{float(layer): value for layer, value in enumerate(values, 1)} for values in series]
        lines.add(label, by_seed, _color(groups[label], index), label in panel.dashed, 1.6)
    ax.set_xlabel("Layer, sorted by size" if panel.sorted else "Layer, from input to output")
    return lines.draw(ax)


def _points(ax: Axes, panel: Panel, groups: Mapping[str, Group]) -> Legend:
    metric, legend = panel.metrics[0], {}
    places: set[float] = set()
    for index, (name, labels) in enumerate(list(panel.lines.items())[: 2 * MAX_LEGEND]):
        color = f"C{index % 10}"
        members = [groups[label] for label in labels if groups[label].values(metric)]
        members = [group for group in members if type(group.fact(panel.x)) in (int, float)]
        if not members:
            continue
        members.sort(key=lambda group: group.fact(panel.x))
        x = [group.fact(panel.x) for group in members]
        values = [group.values(metric) for group in members]
        (legend[name],) = ax.plot(x, [np.mean(sample) for sample in values], "o-", color=color)
        ax.vlines(x, [min(sample) for sample in values], [max(sample) for sample in values], color)
        paper = [group.row.published(metric) for group in members]
        if any(value is not None for value in paper):
            y = np.array(paper, dtype=float)
            (legend[f"{name}, paper"],) = ax.plot(x, y, "o:", color=color, markerfacecolor="white")
        places.update(x)
    if places and min(places) > 0 and max(places) >= 10 * min(places):
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
    if len(places) <= 8:
        ax.set_xticks(sorted(places))
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    if len(panel.lines) > 2 * MAX_LEGEND:
        ax.set_title(f"The first {2 * MAX_LEGEND} of {len(panel.lines)} lines", loc="right", fontsize=9)
    ax.set_xlabel(metric_name(panel.x))
    return legend


_KINDS: dict[str, Callable[[Axes, Panel, Mapping[str, Group]], Legend]] = {
    "curves": _curves,
    "layers": _layers,
    "points": _points,
}
