"""Panels of lines: training curves, values by layer, and the series that a measurement gives."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, StrMethodFormatter

from classics.records import Record
from classics.report.group import Group
from classics.report.panels.plot import HOLLOW, PAPER, Plot, nth_color
from classics.report.wording import split_metric

Curve = Mapping[float, float]
BOLD, THIN = 2.0, 1.1
DASHES = ("-", "--", ":", "-.")


class _Lines:
    """Collects lines and draws them as two artists, so that a thousand rows cost little more than ten."""

    def __init__(self, plot: Plot) -> None:
        self.plot = plot
        self.lines: list[tuple[np.ndarray, str, str, float]] = []
        self.bands: list[np.ndarray] = []

    def add(self, label: str, by_seed: Sequence[Curve], dashes: Any, width: float) -> bool:
        """Add the mean of a row's curves, and return whether it has any points."""
        by_seed = [curve for curve in by_seed if curve]
        x = sorted(set.intersection(*map(set, by_seed))) if by_seed else []
        if not x:
            return False
        y, color = np.array([[curve[at] for at in x] for curve in by_seed], dtype=float), self.plot.colors[label]
        self.lines.append((np.column_stack([x, y.mean(0)]), color, dashes, width))
        self.bands.append(np.column_stack([[*x, *reversed(x)], [*y.min(0), *y.max(0)[::-1]]]))
        if len(x) == 1:
            self.plot.ax.plot(x, y.mean(0), ".", color=color)
        self.plot.ends.setdefault(label, (x[-1], float(y.mean(0)[-1])))
        own_dashes: Any = "--" if label in self.plot.panel.dashed else "-"
        self.plot.legend[label] = Line2D([], [], color=color, linestyle=own_dashes, linewidth=BOLD)
        return True

    def draw(self) -> None:
        if self.lines:
            points, colors, dashes, widths = map(list, zip(*self.lines, strict=True))
            # Given as a tuple, two colours would be read as one colour and its opacity.
            self.plot.ax.add_collection(PolyCollection(self.bands, facecolors=colors, alpha=0.16, linewidths=0))
            self.plot.ax.add_collection(LineCollection(points, colors=colors, linestyles=dashes, linewidths=widths))
            self.plot.draw_reference(self.plot.panel.rows)


def curves(plot: Plot) -> None:
    ax, panel, lines = plot.ax, plot.panel, _Lines(plot)
    styles = _styles(panel.metrics)
    for label in panel.rows:
        group = plot.groups[label]
        for metric, (dashes, width) in styles.items():
            by_seed = _curves_of(plot, group, metric)
            if lines.add(label, by_seed, "--" if label in panel.dashed and dashes == "-" else dashes, width):
                if len(styles) > 1:
                    plot.explain(plot.names(metric).removesuffix(" (%)"), linestyle=dashes, linewidth=width)
                _mark_published(plot, group, metric, max(max(curve, default=0) for curve in by_seed))
    lines.draw()
    ax.set(xlabel=plot.names(panel.x or "Training step"), ylabel=plot.names.axis(panel.metrics))
    if panel.log_x and lines.lines:
        ax.set_xscale("log")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    else:
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        ax.locator_params(axis="x", nbins=5 if ax.dataLim.x1 > 1e5 else 7, integer=True)


def _styles(metrics: Sequence[str]) -> dict[str, tuple[str, float]]:
    """Give each metric its dashes and width. Beside another split's, the training set's line is thin and dashed."""
    in_order = sorted(metrics, key=lambda metric: (metric.startswith("val/"), metric.startswith("train/")))
    pairs = zip(in_order, cycle(DASHES))
    mixed = not all(metric.startswith("train/") for metric in metrics)
    return {metric: (dashes, THIN if mixed and metric.startswith("train/") else BOLD) for metric, dashes in pairs}


def _curves_of(plot: Plot, group: Group, metric: str) -> list[Curve]:
    """Return each seed's curve. A last point that was measured on more images than the others is drawn apart."""
    runs = [run for run in group.runs if run.result] or group.runs
    by_seed = [run.curve(metric, by_examples=plot.panel.x == "examples") for run in runs]
    if runs and all(
        len(curve) > 2 and _ends_on_more_images(run, metric) for run, curve in zip(runs, by_seed, strict=True)
    ):
        x, y = np.mean([curve.popitem() for curve in by_seed], axis=0)
        style: Any = {"marker": "D", "markersize": 4.5, "linestyle": ""}
        plot.ax.plot(x, y, color=plot.colors[group.label], **style)
        plot.explain("Final, on all images", **style)
    return list(by_seed)


def _ends_on_more_images(run: Record, metric: str) -> bool:
    result = run.result or {}
    during = result.get("curve_examples") or run.setting.get("eval.curve_size")
    is_tested = run.curve(metric).keys() == run.curve(f"test/{metric.partition('/')[2]}").keys()
    is_less = isinstance(during, int) and during < (result.get("examples_evaluated") or 0)
    return is_less and is_tested and metric.startswith(("test/", "train/"))


def _mark_published(plot: Plot, group: Group, metric: str, end: float) -> None:
    """Mark the paper's numbers on a curve, where the run is like the paper's up to that point."""
    for name in group.row.paper:
        curve, sign, examples = split_metric(name)
        if name == metric and not group.shortfall("paper"):
            x = end
        elif (curve, sign, plot.panel.x) == (metric, "@", "examples") and not group.shortfall("short"):
            x = float(examples)
        else:
            continue
        if x <= end:
            style: Any = HOLLOW | {"linestyle": "", "markersize": 6.5, "markeredgewidth": 1.5}
            x *= 1.025 if name == metric and not plot.panel.log_x else 1  # beside the curve's end, not on it
            plot.ax.plot(x, group.row.published(name) or 0, color=plot.colors[group.label], zorder=4, **style)
            plot.explain(PAPER, **style)


def layers(plot: Plot) -> None:
    panel, lines = plot.panel, _Lines(plot)
    for label in panel.rows:
        series = [result.get("by_layer", {}).get(panel.metrics[0], []) for result in plot.groups[label].results]
        if panel.sorted:
            series = [sorted((value for value in values if value is not None), reverse=True) for values in series]
        by_seed = [{float(layer): value for layer, value in enumerate(values, 1)} for values in series]
        lines.add(label, by_seed, "--" if label in panel.dashed else "-", 1.7)
    lines.draw()
    plot.ax.set_xlabel(
        plot.names(panel.x or ("Layer, sorted by size" if panel.sorted else "Layer, from input to output"))
    )
    plot.ax.set_ylabel(plot.names.axis(panel.metrics))
    plot.ax.locator_params(axis="x", integer=True)


def series(plot: Plot) -> None:
    """Draw each row's measured series as lines, or as dots if an x repeats. Colours stand for rows, or else metrics."""
    ax, panel = plot.ax, plot.panel
    for label in panel.rows:
        for index, metric in enumerate(panel.metrics):
            if not (points := plot.points_of(label, metric, 2)):
                continue
            by_row = len(panel.rows) > 1
            dashes = "--" if label in panel.dashed else DASHES[index % len(DASHES) * by_row]
            style: Any = {"linestyle": dashes, "marker": "." if len(points) <= 40 else ""}
            if len({x for x, _ in points}) < len(points):
                style = {
                    "linestyle": "",
                    "marker": ".x+^"[index % 4 * by_row],
                    "markersize": 6 if len(points) < 300 else 2,
                }
            (line,) = ax.plot(
                *np.array(points, float).T, color=plot.colors[label] if by_row else nth_color(index), **style
            )
            plot.legend.setdefault(label if by_row else plot.names(metric), line)
            if by_row and len(panel.metrics) > 1:
                plot.explain(plot.names(metric), **style)
    if len(panel.rows) == len(panel.metrics) == len(plot.legend) == 1:  # the axis already names it
        _, line = plot.legend.popitem()
        plot.legend |= {"Ours": line} if panel.reference else {}
    if ax.has_data() or not panel.metrics:
        plot.draw_reference(panel.rows if len(panel.rows) > 1 else ())
    if panel.log_x and ax.has_data():
        ax.set_xscale("log")
    elif ax.dataLim.width > 2:
        ax.locator_params(axis="x", integer=True)
    ax.set(xlabel=plot.names(panel.x), ylabel=plot.names(panel.metrics[0]) if len(panel.metrics) == 1 else "")
