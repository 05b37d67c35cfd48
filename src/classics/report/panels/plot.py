"""What every kind of panel draws on, and the colours that it draws with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.colors import is_color_like
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from classics.experiment.figure import Panel
from classics.report.group import Group
from classics.report.wording import Names

# Okabe and Ito's colours, which the colour-blind can tell apart, and then three of Paul Tol's.
COLORS = {
    "blue": "#0072B2",
    "orange": "#E69F00",
    "green": "#009E73",
    "red": "#D55E00",
    "purple": "#CC79A7",
    "sky": "#56B4E9",
    "black": "#000000",
    "grey": "#8C8C8C",
    "wine": "#882255",
    "indigo": "#332288",
    "olive": "#999933",
    "yellow": "#D9CA20",
}
PALETTE = list(COLORS.values())
ALIASES = {"goldenrod": "orange", "c": "sky", "cyan": "sky", "gray": "grey", "r": "red", "g": "green", "b": "blue"}
ALIASES |= {f"C{index}": name for index, name in enumerate(COLORS)}
NEUTRAL = "#444444"  # of a legend's entries that stand for a line style
HOLLOW: dict[str, Any] = {"marker": "o", "markerfacecolor": "white"}  # the paper's numbers, in every panel
PAPER = "In the paper"
MAX_LEGEND = 12
COMPACT = FuncFormatter(lambda value, _: f"{value:g}" if value < 1e4 else f"{value:.0e}".replace("e+0", "e"))


def nth_color(index: int) -> str:
    return PALETTE[index % len(PALETTE)]


@dataclass
class Plot:
    """One panel while it is drawn."""

    ax: Axes
    panel: Panel
    groups: Mapping[str, Group]
    names: Names
    legend: dict[str, Line2D] = field(default_factory=dict)  # what each colour stands for
    styles: dict[str, Line2D] = field(default_factory=dict)  # and each kind of line or mark
    ends: dict[str, tuple[float, float]] = field(default_factory=dict)  # the last point of each row's first line

    @cached_property
    def colors(self) -> dict[str, str]:
        """The colour of each row: its own, or else the next that no row of the panel has chosen."""
        asked = {label: self.groups[label].row.color or "" for label in self.panel.rows}
        own = {label: COLORS.get(ALIASES.get(name, name), name) for label, name in asked.items()}
        free = cycle([color for color in PALETTE if color not in own.values()] or PALETTE)
        return {label: color if is_color_like(color) else next(free) for label, color in own.items()}

    def explain(self, name: str, **style: Any) -> None:
        """Add a line style or a mark to the legend."""
        self.styles[name] = Line2D([], [], color=NEUTRAL, **style)

    def points_of(self, label: str, metric: str, width: int) -> list[list[float]]:
        """Return the points with `width` numbers that a row's first finished seed has measured."""
        results = self.groups[label].results
        points = results[0].get("points", {}).get(metric, []) if results else []
        return [point for point in points if len(point) == width and None not in point]

    def draw_reference(self, rows: Sequence[str] = ()) -> None:
        """Draw the paper's curves. One that is named after a row or a line in `rows` takes its colour."""
        others = cycle(["black", *PALETTE[::-1]] if self.legend else PALETTE)
        for name, points in self.panel.reference.items():
            if not points or (name in rows and name not in self.legend):
                continue
            x, y = zip(*points, strict=True)
            if self.panel.sorted:
                y = tuple(sorted(y, reverse=True))
            style: Any = HOLLOW | {"linestyle": ":", "linewidth": 1.1, "markersize": 6 if len(x) < 15 else 3}
            color = self.legend[name].get_color() if name in self.legend else next(others)
            (line,) = self.ax.plot(x, y, color=color, markeredgewidth=0.8, **style)
            if name in self.legend:
                self.explain(PAPER, **style)
            else:
                self.styles[name] = line
