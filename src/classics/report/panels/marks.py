"""Panels of final results: points against a setting, and bars."""

import textwrap

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, NullLocator, StrMethodFormatter

from classics.report.panels.plot import HOLLOW, MAX_LEGEND, PAPER, Plot, nth_color
from classics.report.wording import COUNTS, is_number, number, shared_start, shortened

MOST_LINES = 2 * MAX_LEGEND
MARKERS = "osD^vP"


def points(plot: Plot) -> None:
    ax, panel, metric = plot.ax, plot.panel, plot.panel.metrics[0]
    places: set[float] = set()
    for index, (name, labels) in enumerate(list(panel.lines.items())[:MOST_LINES]):
        members = [plot.groups[label] for label in labels if plot.groups[label].values(metric)]
        members = sorted(
            (each for each in members if is_number(each.fact(panel.x))), key=lambda each: each.fact(panel.x)
        )
        if not members:
            continue
        color, marker = nth_color(index), MARKERS[index % len(MARKERS)]
        x, values = [float(group.fact(panel.x)) for group in members], [group.values(metric) for group in members]
        (plot.legend[name],) = ax.plot(x, list(map(np.mean, values)), marker=marker, color=color, zorder=3)
        ax.vlines(x, list(map(min, values)), list(map(max, values)), color)
        if published := [
            (at, y) for at, each in zip(x, members, strict=True) if (y := each.row.published(metric)) is not None
        ]:
            ax.plot(*zip(*published, strict=True), linestyle=":", color=color, **HOLLOW)
            plot.explain(PAPER, linestyle=":", **HOLLOW)
        places.update(x)
    if places:
        plot.draw_reference(list(panel.lines))
    if places and min(places) > 0 and (panel.log_x or max(places) >= 10 * min(places)):
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
    if panel.x == "year":
        ax.locator_params(axis="x", integer=True, nbins=6)
    elif panel.x in ("params", "multiply_adds"):
        if ax.get_xscale() == "log":
            ax.locator_params(axis="x", subs=(1, 3))
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    else:
        if len(places) <= 8:
            ax.set_xticks(sorted(places))
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
    if metric in COUNTS:
        ax.yaxis.set_major_formatter(EngFormatter(sep=""))
    if len(panel.lines) > MOST_LINES:
        ax.set_title(f"The first {MOST_LINES} of {len(panel.lines)} lines", loc="right", fontsize=9)
    ax.set(xlabel=plot.names(panel.x), ylabel=plot.names.axis([metric]))


def bars(plot: Plot) -> None:
    """Draw horizontal bars, each with its name and its value. With several rows, each metric has a colour."""
    ax, panel = plot.ax, plot.panel
    values = {label: [plot.groups[label].values(metric) for metric in panel.metrics] for label in panel.rows}
    if not (values := {label: found for label, found in values.items() if any(found)}):
        return
    axis_name, parts = _shared_and_own([plot.names(metric) for metric in panel.metrics])
    by_metric = len(panel.rows) == 1 and len(parts) > 1 and not panel.stacked
    height = 0.7 if by_metric or panel.stacked else 0.8 / len(parts)
    for line, (label, found) in enumerate(values.items()):
        start = 0.0
        for index, (metric, seeds) in enumerate(zip(panel.metrics, found, strict=True)):
            if not seeds:
                continue
            place = index if by_metric else line + (index - (len(parts) - 1) / 2) * height * (not panel.stacked)
            color, mean = plot.colors[label] if by_metric or len(parts) == 1 else nth_color(index), np.mean(seeds)
            ax.barh(place, mean, height, start or None, color=color)
            if len(parts) > 1 and not by_metric:
                plot.legend[parts[index]] = Line2D([], [], color=color, linewidth=8)
            if panel.stacked:
                start += float(mean)
                continue
            ax.hlines(place, min(seeds), max(seeds), "black")
            paper = plot.groups[label].row.published(metric)
            if paper is not None:
                ax.plot(paper, place, color="black", linestyle="", **HOLLOW)
                plot.explain(PAPER, linestyle="", **HOLLOW)
            _write_value(plot, number(float(mean), metric), max(*seeds, paper or 0, 0), place)
        if panel.stacked:
            _write_value(plot, number(start, panel.metrics[0]), max(start, 0), line)
    ticks = parts if by_metric else shortened(list(values))
    ax.set_yticks(range(len(ticks)), [textwrap.fill(tick, 22) for tick in ticks])
    ax.invert_yaxis()
    ax.grid(False)
    if panel.log:
        ax.set_xscale("log")
        ax.xaxis.set_minor_locator(NullLocator())
    elif ax.dataLim.x1 >= 1e4:
        ax.xaxis.set_major_formatter(EngFormatter(sep=""))
    ax.margins(x=0.28)
    ax.set_xlabel(panel.y or axis_name or plot.names(panel.metrics[0].partition("/")[0]))


def _write_value(plot: Plot, text: str, end: float, place: float) -> None:
    plot.ax.annotate(text, (end, place), (6, 0), textcoords="offset points", va="center", size=9)


def _shared_and_own(names: list[str]) -> tuple[str, list[str]]:
    """Split names such as 'Variance of A' and 'Variance of B' into 'Variance' and ['A', 'B']."""
    if len(names) == 1:
        return names[0], names
    words = [name.split() for name in names]
    shared = words[0][: shared_start(words)]
    if not shared or len(shared) == min(map(len, words)):
        return "", names
    own = [" ".join(each[len(shared) :]) for each in words]
    while shared[1:] and shared[-1] in ("of", "the", "in", "for", "at", "with"):
        shared.pop()
    return " ".join(shared).rstrip(":,"), own
