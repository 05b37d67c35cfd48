"""A figure as an experiment file describes it."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from classics.schema import Written


def _as_points(curve: Any) -> Any:
    """Take bare numbers for the values at x = 1, 2, and so on."""
    is_bare = isinstance(curve, list) and all(isinstance(each, int | float) for each in curve)
    return list(enumerate(curve, 1)) if is_bare else curve


Curve = Annotated[list[tuple[float, float]], BeforeValidator(_as_points)]
Label = Annotated[str, Field(coerce_numbers_to_str=True)]


class Panel(Written):
    kind: Literal["curves", "layers", "points", "bars", "image", "scatter", "series", "heat", "arrows"]
    metrics: list[str] = []
    title: str = ""
    rows: list[str] = []
    dashed: list[str] = []
    sorted: bool = False
    log: bool = False
    x: str = ""
    y: str = ""
    log_x: bool = False
    y_min: float | None = None
    y_max: float | None = None
    stacked: bool = False
    row_labels: list[Label] = []  # of a picture that is a grid
    column_labels: list[Label] = []
    lines: dict[str, list[str]] = {}
    reference: dict[str, Curve] = {}  # the paper's curves, by name

    @model_validator(mode="after")
    def _has_rows(self) -> Self:
        if not self.drawn:
            raise ValueError("a panel needs `rows` or `lines`.")
        if not self.metrics and not (self.kind == "series" and self.reference):
            raise ValueError("a panel needs `metrics`.")
        if self.kind in ("series", "heat", "arrows", "scatter") and not self.rows:
            raise ValueError("this kind of panel needs `rows`.")
        if self.kind == "image" and not (self.rows and self.metrics[0].isidentifier()):
            raise ValueError("this kind of panel needs one of `rows`, and the name of a measurement in `metrics`.")
        return self

    @property
    def drawn(self) -> list[str]:
        return [*self.rows, *(row for line in self.lines.values() for row in line)]


class Figure(Written):
    caption: str
    panels: Annotated[list[Panel], Field(min_length=1)]
    columns: PositiveInt | None = None

    @classmethod
    def of_curves(cls, caption: str, rows: list[str], metrics: Sequence[str]) -> Self:
        """Make a figure with a curve panel for each of the first metrics: training, then validation, then test."""
        shown = metrics[: 3 if metrics[0].startswith("val/") else 2]
        in_order = sorted(shown, key=lambda metric: (metric.startswith("test"), metric.startswith("val")))
        panels = [Panel(kind="curves", metrics=[metric], rows=rows) for metric in in_order]
        return cls(caption=caption, panels=panels)
