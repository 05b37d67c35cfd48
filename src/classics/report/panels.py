"""The kinds of panel. A line or a mark is the mean over seeds; its band or bar spans them all."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import is_color_like
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, FuncFormatter, LogLocator, NullLocator, StrMethodFormatter
from PIL import Image

from classics.experiment.figure import Panel
from classics.report.group import Group
from classics.report.wording import Names, is_number

MAX_LEGEND = 12
MAX_CELLS = 4096  # along a side of a heat map
COMPACT = FuncFormatter(lambda value, _: f"{value:g}" if value < 1e4 else f"{value:.0e}".replace("e+0", "e"))

Legend = dict[str, Line2D]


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


def _curves(ax: Axes, panel: Panel, groups: Mapping[str, Group], names: Names) -> Legend:
    lines = _Lines()
    for index, label in enumerate(panel.rows):
        group = groups[label]
        runs = [run for run in group.runs if run.result] or group.runs
        for metric in panel.metrics:
            thin = len(panel.metrics) > 1 and metric.startswith("train/")
            curves = [run.curve(metric, by_examples=panel.x == "examples") for run in runs]
            lines.add(label, curves, _color(group, index), thin or label in panel.dashed, 1.0 if thin else 2.2)
    ax.set(xlabel=names(panel.x or "Step"), ylabel=names.axis(panel.metrics))
    if panel.log_x and lines.lines:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        ax.xaxis.set_major_formatter(COMPACT)
        ax.tick_params(axis="x", which="minor", labelbottom=False)
    else:
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        ax.locator_params(axis="x", nbins=7)
    return lines.draw(ax)


def _layers(ax: Axes, panel: Panel, groups: Mapping[str, Group], names: Names) -> Legend:
    lines = _Lines()
    for index, label in enumerate(panel.rows):
        series = [result.get("by_layer", {}).get(panel.metrics[0], []) for result in groups[label].results]
        if panel.sorted:
            series = [sorted((value for value in values if value is not None), reverse=True) for values in series]
        by_seed = [{float(layer): value for layer, value in enumerate(values, 1)} for values in series]
        lines.add(label, by_seed, _color(groups[label], index), label in panel.dashed, 1.6)
    ax.set_xlabel("Layer, sorted by size" if panel.sorted else "Layer, from input to output")
    ax.set_ylabel(names.axis(panel.metrics))
    return lines.draw(ax)


def _points(ax: Axes, panel: Panel, groups: Mapping[str, Group], names: Names) -> Legend:
    metric, legend = panel.metrics[0], {}
    places: set[float] = set()
    for index, (name, labels) in enumerate(list(panel.lines.items())[: 2 * MAX_LEGEND]):
        color = f"C{index % 10}"
        members = [groups[label] for label in labels if groups[label].values(metric)]
        members = [group for group in members if is_number(group.fact(panel.x))]
        if not members:
            continue
        members.sort(key=lambda group: group.fact(panel.x))
        x = [float(group.fact(panel.x)) for group in members]
        values = [group.values(metric) for group in members]
        (legend[name],) = ax.plot(x, [np.mean(sample) for sample in values], "o-", color=color)
        ax.vlines(x, [min(sample) for sample in values], [max(sample) for sample in values], color)
        paper = [group.row.published(metric) for group in members]
        if any(value is not None for value in paper):
            y = np.array(paper, dtype=float)
            (legend[f"{name}, paper"],) = ax.plot(x, y, "o:", color=color, markerfacecolor="white")
        places.update(x)
        if all(len(line) == 1 for line in panel.lines.values()):  # a legend's marks would pass for data
            ax.annotate(name, (x[0], max(values[0])), (0, 6), textcoords="offset points", ha="center", size=9)
            ax.margins(0.15)
            del legend[name]
    if places and min(places) > 0 and max(places) >= 10 * min(places):
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
    if panel.x == "year":
        ax.locator_params(axis="x", integer=True, nbins=6)
    elif panel.x in ("params", "multiply_adds"):
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    else:
        if len(places) <= 8:
            ax.set_xticks(sorted(places))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    if len(panel.lines) > 2 * MAX_LEGEND:
        ax.set_title(f"The first {2 * MAX_LEGEND} of {len(panel.lines)} lines", loc="right", fontsize=9)
    ax.set(xlabel=names(panel.x), ylabel=names(metric))
    return legend


def _bars(ax: Axes, panel: Panel, groups: Mapping[str, Group], names: Names) -> Legend:
    """Draw several metrics of each row, side by side."""
    legend = {}
    for index, label in enumerate(panel.rows):
        values = [groups[label].values(metric) for metric in panel.metrics]
        if all(values):
            width, color = 0.8 / len(panel.rows), _color(groups[label], index)
            x = np.arange(len(values)) - 0.4 + width * (index + 0.5)
            ax.bar(x, [np.mean(each) for each in values], width, color=color)
            ax.vlines(x, list(map(min, values)), list(map(max, values)), "black")
            legend[label] = Line2D([], [], color=color, linewidth=8)
    ax.set_xticks(range(len(panel.metrics)), [textwrap.fill(names(name), 14) for name in panel.metrics])
    ax.set_ylabel(names(panel.metrics[0].partition("/")[0]))
    return legend


def _image(ax: Axes, panel: Panel, groups: Mapping[str, Group], names: Names) -> Legend:
    """Show an image that the first row's first finished seed has saved."""
    paths = (run.folder / f"{panel.metrics[0]}.png" for run in groups[panel.rows[0]].runs if run.result)
    if path := next((path for path in paths if path.is_file()), None):
        with Image.open(path, formats=["PNG"]) as image:
            ax.imshow(np.asarray(image), cmap="gray", vmin=0, vmax=255, interpolation="nearest")
    ax.set_axis_off()
    return {}


def _scatter(ax: Axes, panel: Panel, groups: Mapping[str, Group], names: Names) -> Legend:
    """Draw the first finished seed's latent codes by class, with the circle that holds 95% of the prior."""
    if not (points := _first_points(groups[panel.rows[0]], panel.metrics[0], 3)):
        return {}
    x, y, classes = np.array(points, dtype=float).T
    ax.scatter(x, y, s=7, c=[f"C{int(label) % 10}" for label in classes], linewidths=0)
    angles, radius = np.linspace(0, 2 * np.pi), np.sqrt(-2 * np.log(0.05))
    ax.plot(radius * np.cos(angles), radius * np.sin(angles), color="black", linewidth=1)
    ax.set_aspect("equal", adjustable="datalim")
    ax.grid(False)
    return {
        f"{label:.0f}": Line2D([], [], color=f"C{int(label) % 10}", marker="o", linestyle="")
        for label in np.unique(classes)
    }


def _series(ax: Axes, panel: Panel, groups: Mapping[str, Group], names: Names) -> Legend:
    """Draw the first row's measured series as lines (as dots if an x repeats), and published points as hollow marks."""
    legend = {}
    for index, metric in enumerate(panel.metrics):
        if points := _first_points(groups[panel.rows[0]], metric, 2):
            has_repeats = len({x for x, _ in points}) < len(points)
            (legend[names(metric)],) = ax.plot(
                *np.array(points, float).T, "." if has_repeats else ".-", color=f"C{index}"
            )
    for index, (name, published) in enumerate(panel.reference.items()):
        color = "black" if legend else f"C{index}"
        (legend[name],) = ax.plot(*zip(*published, strict=True), "o:", color=color, markerfacecolor="white")
    if panel.log_x and legend:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(COMPACT)
    elif ax.dataLim.width > 2:
        ax.locator_params(axis="x", integer=True)
    ax.set(xlabel=names(panel.x), ylabel=panel.y)
    return legend


def _heat(ax: Axes, panel: Panel, groups: Mapping[str, Group], names: Names) -> Legend:
    """Draw a heat map from points that hold x, y and a value from 0 to 1."""
    points = _first_points(groups[panel.rows[0]], panel.metrics[0], 3)
    if points := [[x, y, value] for x, y, value in points if 1 <= x <= MAX_CELLS and 0 <= y <= MAX_CELLS]:
        x, y, values = np.array(points, dtype=float).T
        cells = np.full((int(y.max()) + 1, int(x.max())), np.nan)
        cells[y.astype(int), x.astype(int) - 1] = values
        ax.figure.colorbar(
            ax.imshow(cells, "turbo", vmin=0, vmax=1, extent=(0.5, x.max() + 0.5, y.max() + 0.5, -0.5)), shrink=0.7
        )
        ax.locator_params(integer=True)
    ax.set(xlabel=panel.x, ylabel=panel.y)
    ax.grid(False)
    return {}


def _first_points(group: Group, metric: str, width: int) -> list[list[float]]:
    """Return the first finished seed's points that have `width` numbers."""
    points = group.results[0].get("points", {}).get(metric, []) if group.results else []
    return [point for point in points if len(point) == width and None not in point]


KINDS: dict[str, Callable[[Axes, Panel, Mapping[str, Group], Names], Legend]] = {
    "curves": _curves,
    "layers": _layers,
    "points": _points,
    "bars": _bars,
    "image": _image,
    "scatter": _scatter,
    "series": _series,
    "heat": _heat,
}
