"""Names a figure's lines: at their ends if there is room, and else in a legend under the panel."""

from collections.abc import Sequence

from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D

from classics.report.panels.plot import MAX_LEGEND, PAPER, Plot
from classics.report.wording import rounded, shortened

LETTERS_PER_INCH = 13
HANDLE = 0.6  # inches that a legend's entry takes beside its text
MOST_AT_ENDS, LONGEST_AT_END = 6, 14  # lines, and letters in a name
LINE_SPACING = 0.055  # between two names at the ends of lines, as a share of the panel's height

Entry = tuple[str, Line2D] | None


def name_curves(plot: Plot, width: float) -> None:
    """Write each row's name where its curve ends, if the names fit. Say so of a curve that ends outside the panel."""
    ax, ends = plot.ax, plot.ends
    heights = {label: (ax.transScale + ax.transLimits).transform(end)[1] for label, end in ends.items()}
    names = {label: label for label in ends}
    for label in (label for label, height in heights.items() if not 0 <= height <= 1):
        names[label] += f" {'↑' if heights[label] > 1 else '↓'} {rounded(ends[label][1])}"
    is_roomy = width > 4 and len(ends) <= MOST_AT_ENDS and max(map(len, ends), default=0) <= LONGEST_AT_END
    if not is_roomy or len({x for x, _ in ends.values()}) > 1:
        plot.legend = {names[label]: line for label, line in plot.legend.items()}
        return
    in_order = sorted(heights, key=heights.__getitem__)
    for label, height in zip(in_order, _spread([heights[label] for label in in_order]), strict=True):
        red, green, blue = (0.85 * part for part in to_rgb(plot.colors[label]))  # text needs more contrast than a line
        ax.text(1.005, height, names[label], color=(red, green, blue), size=10, va="center", transform=ax.transAxes)
    plot.legend.clear()


def _spread(heights: Sequence[float]) -> list[float]:
    """Move sorted heights apart, as little as keeps their names from touching, and into the panel."""
    runs: list[list[float]] = []  # of names that touch, each with where it would put the run's lowest

    def lowest(run: list[float]) -> float:
        return min(max(sum(run) / len(run), LINE_SPACING / 2), 1 - (len(run) - 0.5) * LINE_SPACING)

    for height in heights:
        runs.append([min(max(height, 0), 1)])
        while len(runs) > 1 and lowest(runs[-1]) < lowest(runs[-2]) + len(runs[-2]) * LINE_SPACING:
            upper = runs.pop()
            runs[-1] += [wish - len(runs[-1]) * LINE_SPACING for wish in upper]
    return [lowest(run) + index * LINE_SPACING for run in runs for index in range(len(run))]


def add_legends(plots: Sequence[Plot], width: float) -> int:
    """Add each panel's legend, and return its lines. All get as many, which keeps the axes level."""
    tables = [_table(plot, width) for plot in plots]
    lines = max(map(len, tables))
    blank = ("", Line2D([], [], linestyle=""))
    for plot, table in zip(plots, tables, strict=True) if lines else ():
        columns = len(table[0]) if table else 1
        table += [[None] * columns] * (lines - len(table))
        labels, handles = zip(*(line[column] or blank for column in range(columns) for line in table), strict=True)
        spaced = [f" {label}" for label in labels]  # matplotlib would drop a label that starts with "_"
        plot.ax.figure.legend(handles, spaced, loc="outside lower center", ncols=columns, handletextpad=0.3)
    return lines


def _table(plot: Plot, width: float) -> list[list[Entry]]:
    """Lay a legend out in as many columns as fit. Line styles start a line of their own, unless all fit in one."""
    colors: list[Entry] = list(zip(shortened(list(plot.legend)), plot.legend.values(), strict=True))
    styles: list[Entry] = [*sorted(plot.styles.items(), key=lambda entry: entry[0] == PAPER)]
    blocks = [block for block in (colors if len(colors) <= MAX_LEGEND else [], styles) if block]
    candidates = [[[entry for block in blocks for entry in block]]] if blocks else [[]]
    for columns in range(max(map(len, blocks), default=0), 0, -1):
        padded = [entry for block in blocks for entry in [*block, *[None] * (-len(block) % columns)]]
        candidates.append([padded[start : start + columns] for start in range(0, len(padded), columns)])
    return next((table for table in candidates if _inches(table) < width), candidates[-1])


def _inches(table: list[list[Entry]]) -> float:
    letters = [max(len(entry[0]) if entry else 0 for entry in column) for column in zip(*table, strict=True)]
    return HANDLE * len(letters) + sum(letters) / LETTERS_PER_INCH
