"""An experiment file: the rows to train, the paper's numbers, the claims and the figures."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from classics.errors import UserError, unknown
from classics.files import CONF, read_yaml
from classics.inequality import Inequality
from classics.schema import Budget, Schema, checked

ReadOffPlot = Annotated[str, Field(pattern=r"^~-?\d+(\.\d+)?$")]
Seeds = Annotated[list[NonNegativeInt], Field(min_length=1), AfterValidator(lambda seeds: sorted(set(seeds)))]


class Row(Schema):
    set: list[str]
    paper: dict[str, float | ReadOffPlot] = {}
    weights: Annotated[list[str], BeforeValidator(lambda rows: [rows] if isinstance(rows, str) else rows)] = []
    nets: Annotated[int, Field(ge=1, le=64)] = 1  # seeds of each of those rows
    facts: dict[str, float] = {}
    baseline: str | None = None
    seeds: Seeds | None = None
    color: str | None = None
    note: str = ""

    def earlier_seeds(self, seed: int) -> range:
        """Those that this row's `seed` takes its weights from. Two ensembles share no net."""
        return range(seed * self.nets, (seed + 1) * self.nets)

    def published(self, metric: str) -> float | None:
        return float(str(self.paper[metric]).removeprefix("~")) if metric in self.paper else None


class Scale(Schema):
    """What a budget changes, in a recipe or in an experiment."""

    set: list[str] = []
    rows: list[str] | None = None
    seeds: Seeds | None = None
    departure: str = ""
    cost: str = ""


class Claim(Schema):
    text: str
    metric: str
    source: str = ""
    holds: list[str] = []
    matches: list[str] = []
    tolerance: PositiveFloat | None = None
    least_budget: Budget = "demo"
    over: str = "seeds"  # or what a measurement gives one value for, such as images

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if bool(self.holds) == bool(self.matches) or bool(self.matches) != (self.tolerance is not None):
            raise ValueError("a claim needs either `holds`, or `matches` with a `tolerance`.")
        if self.matches:
            self.least_budget = "paper"
        return self

    @property
    def rows(self) -> list[str]:
        return self.matches or [row for text in self.holds for row in Inequality.parse(text).rows]


class Panel(Schema):
    kind: Literal["curves", "layers", "points", "bars", "image", "scatter", "series", "heat"]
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
    lines: dict[str, list[str]] = {}
    reference: dict[str, list[tuple[float, float]]] = {}  # published points, by name

    @model_validator(mode="after")
    def _has_rows(self) -> Self:
        if not self.drawn:
            raise ValueError("a panel needs `rows` or `lines`.")
        if not self.metrics and not (self.kind == "series" and self.reference):
            raise ValueError("a panel needs `metrics`.")
        if self.kind in ("series", "heat") and not self.rows:
            raise ValueError("this kind of panel needs `rows`.")
        if self.kind in ("image", "scatter") and not (self.rows and self.metrics[0].isidentifier()):
            raise ValueError("this kind of panel needs one of `rows`, and the name of a measurement in `metrics`.")
        return self

    @property
    def drawn(self) -> list[str]:
        return [*self.rows, *(row for line in self.lines.values() for row in line)]


class Figure(Schema):
    caption: str
    panels: Annotated[list[Panel], Field(min_length=1)]
    columns: PositiveInt | None = None

    @classmethod
    def of_curves(cls, caption: str, rows: list[str], metrics: Sequence[str]) -> Self:
        """A panel for each of the first two metrics, with training on the left."""
        panels = [Panel(kind="curves", metrics=[metric], rows=rows) for metric in sorted(metrics[:2], reverse=True)]
        return cls(caption=caption, panels=panels)


class Experiment(Schema):
    name: str
    title: str
    source: str = ""
    about: str = ""
    departure: str = ""
    set: list[str] = []
    seeds: Seeds = [0, 1, 2]
    columns: Annotated[list[str], Field(min_length=1)] = ["test/error", "train/error"]
    rows: Annotated[dict[str, Row], Field(min_length=1)]
    budgets: dict[Budget, Scale] = {}
    claims: list[Claim] = []
    figures: dict[str, Figure] = {}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in (self.name, *self.figures):
            if not re.fullmatch(r"\w[\w .+-]*", name):
                raise ValueError(f"'{name}' will name a file, so keep to letters, digits, spaces and dashes.")
        for label in self._mentioned_rows():
            if label not in self.rows:
                raise unknown("row", label, self.rows)
        for index, (label, row) in enumerate(self.rows.items()):
            if not set(row.weights) <= set(list(self.rows)[:index]):
                raise ValueError(f"row '{label}' must come after the rows whose weights it takes.")
        for claim in self.claims:
            for label in claim.matches:
                if claim.metric not in self.rows[label].paper:
                    raise ValueError(f"row '{label}' has no `paper` value of {claim.metric} to match.")
        return self

    def seeds_of(self, label: str, budget: Budget) -> list[int]:
        own = self.rows[label].seeds if label in self.rows else None
        return own or self.budgets.get(budget, Scale()).seeds or self.seeds

    def runs(self, budget: Budget) -> Collection[tuple[str, int]]:
        """Rows and seeds, with those that others take their weights from."""
        labels = self.budgets.get(budget, Scale()).rows or self.rows
        found = [(label, seed) for label in labels for seed in self.seeds_of(label, budget)]
        for label, seed in found:
            found += product(self.rows[label].weights, self.rows[label].earlier_seeds(seed))
        return {*found}

    def _mentioned_rows(self) -> Iterator[str]:
        yield from (row.baseline for row in self.rows.values() if row.baseline)
        yield from (label for row in self.rows.values() for label in row.weights)
        yield from (label for scale in self.budgets.values() for label in scale.rows or ())
        yield from (label for claim in self.claims for label in claim.rows)
        for figure in self.figures.values():
            yield from (label for panel in figure.panels for label in (*panel.drawn, *panel.dashed))


class Extension(Schema):
    """A user's file that adds to an experiment and shares its runs."""

    extends: str
    rows: dict[str, Row] = {}
    seeds: Seeds | None = None
    claims: list[Claim] = []
    figures: dict[str, Figure] = {}


def available(config_dirs: Sequence[Path] = ()) -> dict[str, Path]:
    folders = (folder / "experiment" for folder in (CONF, *config_dirs))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.yaml"), key=lambda p: p.stem)}


def find(name: str, config_dirs: Sequence[Path] = ()) -> Path:
    """`name` is a known experiment, or the path of a YAML file."""
    known = available(config_dirs)
    if name in known:
        return known[name]
    if not Path(name).is_file():
        if name.lower().endswith((".yaml", ".yml")):
            raise UserError(f"There is no file {name}.")
        raise unknown("experiment", name, known)
    return Path(name)


def _without_blanks(content: Any) -> Any:
    """A key left without a value means the same as no key."""
    if isinstance(content, dict):
        return {key: _without_blanks(value) for key, value in content.items() if value is not None}
    return [_without_blanks(value) for value in content] if isinstance(content, list) else content


def load(path: Path, config_dirs: Sequence[Path] = ()) -> Experiment:
    content = _without_blanks(read_yaml(path))
    try:
        if "extends" in content:
            return checked(Experiment, _extended(checked(Extension, content), config_dirs))
        return checked(Experiment, {"name": path.stem} | content)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


def _extended(extension: Extension, config_dirs: Sequence[Path]) -> dict[str, Any]:
    path = find(extension.extends, config_dirs)
    base = checked(Experiment, {"name": path.stem} | _without_blanks(read_yaml(path)))
    if taken := extension.rows.keys() & base.rows.keys():
        raise UserError(f"{base.name} already has a row '{min(taken)}'. Give yours another name.")
    for row in extension.rows.values():
        row.baseline = row.baseline or next(iter(base.rows))
    compared = [label for name, row in extension.rows.items() for label in (row.baseline, name) if label]
    for scale in base.budgets.values():
        scale.rows = scale.rows and list(dict.fromkeys([*scale.rows, *compared]))
        scale.seeds = extension.seeds or scale.seeds
    if compared:
        added = Figure.of_curves("The added rows beside their baselines.", list(dict.fromkeys(compared)), base.columns)
        base.figures = {"added": added} | base.figures
    base.seeds = extension.seeds or base.seeds
    base.rows |= extension.rows
    base.claims += extension.claims
    base.figures |= extension.figures
    return base.model_dump()
