"""The kinds of panel. A line or a mark is the mean over seeds; its band or bar spans them all."""

from collections.abc import Callable

from classics.report.panels import lines, marks, pictures
from classics.report.panels.plot import Plot

KINDS: dict[str, Callable[[Plot], None]] = {
    "curves": lines.curves,
    "layers": lines.layers,
    "series": lines.series,
    "points": marks.points,
    "bars": marks.bars,
    "image": pictures.image,
    "scatter": pictures.scatter,
    "heat": pictures.heat,
    "arrows": pictures.arrows,
}
