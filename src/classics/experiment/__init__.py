"""An experiment file: the rows to train, the paper's numbers, the claims and the figures."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, model_validator

from classics.errors import UserError, unknown
from classics.experiment import other_data
from classics.experiment.claim import Claim
from classics.experiment.figure import Figure
from classics.files import CONF, read_yaml
from classics.schema import Budget, Written, checked

MAX_RUNS = 10_000
MAX_CHAIN = 50  # rows that each take the weights of the one before
ADDED_FIGURE = "added"

ReadOffPlot = Annotated[str, Field(pattern=r"^~-?\d{1,30}(\.\d+)?$")]
Seeds = Annotated[list[NonNegativeInt], Field(min_length=1), AfterValidator(lambda seeds: sorted(set(seeds)))]


class Row(Written):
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
        """Return the seeds that this row's `seed` takes its weights from. Two ensembles share no net."""
        return range(seed * self.nets, (seed + 1) * self.nets)

    def published(self, metric: str) -> float | None:
        return float(str(self.paper[metric]).removeprefix("~")) if metric in self.paper else None


class Scale(Written):
    """What a budget changes, in a recipe or in an experiment."""

    set: list[str] = []
    rows: list[str] | None = None
    seeds: Seeds | None = None
    departure: str = ""
    cost: str = ""
    instead: str = ""  # the experiment to suggest, if this budget is too small to teach anything


class Experiment(Written):
    name: str
    title: str
    paper: str = ""  # its short name, under which the scoreboard lists the experiment
    source: str = ""
    about: str = ""
    departure: str = ""
    ours: bool = False  # these three as in a claim, for all of its claims
    scaled_down: bool = False
    revised: str = ""
    set: list[str] = []
    seeds: Seeds = [0, 1, 2]
    columns: Annotated[list[str], Field(min_length=1)] = ["test/error", "train/error"]
    rows: Annotated[dict[str, Row], Field(min_length=1)]
    budgets: dict[Budget, Scale] = {}
    claims: list[Claim] = []
    figures: dict[str, Figure] = {}
    labels: dict[str, str] = {}  # what reports call a metric or an axis

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name in (self.name, *self.figures):
            if not re.fullmatch(r"\w[\w .+-]*", name):
                raise ValueError(f"'{name}' will name a file, so keep to letters, digits, spaces and dashes.")
        for label in self._mentioned_rows():
            if label not in self.rows:
                raise unknown("row", label, self.rows)
        chain: dict[str, int] = {}
        for label, row in self.rows.items():
            if not set(row.weights) <= chain.keys():
                raise ValueError(f"row '{label}' must come after the rows whose weights it takes.")
            chain[label] = 1 + max((chain[source] for source in row.weights), default=0)
            if chain[label] > MAX_CHAIN:
                raise ValueError(f"row '{label}' ends a chain of weights longer than the limit of {MAX_CHAIN} rows.")
        for claim in self.claims:
            for label in claim.matches:
                if claim.metric not in self.rows[label].paper:
                    raise ValueError(f"row '{label}' has no `paper` value of {claim.metric} to match.")
        return self

    def scale(self, budget: Budget) -> Scale:
        """Return what a budget changes, or refuse one that the experiment cannot be run at."""
        scale = self.budgets.get(budget, Scale())
        if scale.instead:
            other = f"classics reproduce {scale.instead} budget={budget}"
            raise UserError(f"{self.name} learns nothing at budget={budget}. Try: {other}")
        return scale

    def seeds_of(self, label: str, budget: Budget) -> list[int]:
        budgeted = self.scale(budget).seeds
        own = self.rows[label].seeds if label in self.rows else None
        return own or budgeted or self.seeds

    def runs(self, budget: Budget) -> Collection[tuple[str, int]]:
        """Return the row and the seed of every run that the budget needs."""
        scale = self.budgets.get(budget, Scale())
        labels = () if scale.instead else scale.rows or self.rows
        return self.with_sources((label, seed) for label in labels for seed in self.seeds_of(label, budget))

    def with_sources(self, runs: Iterable[tuple[str, int]]) -> Collection[tuple[str, int]]:
        """Return `runs` and all that they take weights from, or refuse them as soon as they are too many."""
        found: dict[tuple[str, int], None] = {}
        batches = [runs]
        for batch in batches:
            for label, seed in (run for run in batch if run not in found):
                found[label, seed] = None
                if len(found) > MAX_RUNS:
                    raise UserError(f"{self.name} needs more than the limit of {MAX_RUNS:,} runs.")
                if row := self.rows.get(label):
                    batches.append(product(row.weights, row.earlier_seeds(seed)))
        return found.keys()

    def _mentioned_rows(self) -> Iterator[str]:
        yield from (row.baseline for row in self.rows.values() if row.baseline)
        yield from (label for row in self.rows.values() for label in row.weights)
        yield from (label for scale in self.budgets.values() for label in scale.rows or ())
        yield from (label for claim in self.claims for label in claim.rows)
        yield from (label for claim in self.claims for label, _ in claim.quoted.values())
        for figure in self.figures.values():
            yield from (label for panel in figure.panels for label in (*panel.drawn, *panel.dashed))


class Extension(Written):
    """A user's file that adds to an experiment and shares its runs."""

    extends: str
    also_on: list[str] | dict[str, list[str]] = []  # further data sets: their names, or the overrides of each
    rows: dict[str, Row] = {}
    seeds: Seeds | None = None
    claims: list[Claim] = []
    figures: dict[str, Figure] = {}
    labels: dict[str, str] = {}  # what reports call a metric or an axis


def available(config_dirs: Sequence[Path] = ()) -> dict[str, Path]:
    folders = (folder / "experiment" for folder in (CONF, *config_dirs))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.yaml"), key=lambda p: p.stem)}


def find(name: str, config_dirs: Sequence[Path] = ()) -> Path:
    """Return the file of `name`, which is a known experiment or the path of a YAML file."""
    known = available(config_dirs)
    if name in known:
        return known[name]
    if not Path(name).is_file():
        if name.lower().endswith((".yaml", ".yml")):
            raise UserError(f"There is no file {name}.")
        raise unknown("experiment", name, known)
    return Path(name)


@dataclass(frozen=True)
class Source:
    """An experiment file as it was read. One with `extends` has its `extension` apart from the `base` that it names."""

    path: Path
    base: Experiment
    extension: Extension | None
    experiment: Experiment  # both together
    shipped: bool  # whether the base is one of the files that come with classics


def load(path: Path, config_dirs: Sequence[Path] = ()) -> Experiment:
    return read(path, config_dirs).experiment


def read(path: Path, config_dirs: Sequence[Path] = ()) -> Source:
    content, base_path, extension = read_yaml(path), path, None
    try:
        if content.get("extends") is not None:
            extension = checked(Extension, content)
            content = read_yaml(base_path := find(extension.extends, config_dirs))
        content = {key: value for key, value in content.items() if (key, value) != ("extends", None)}
        base = checked(Experiment, content | {"name": content.get("name") or base_path.stem})
        if extension and extension.also_on:
            extension = other_data.repeated(extension, extended(base, [extension]))
        whole = extended(base, [extension]) if extension else base
    except UserError as error:
        raise UserError(f"{path}: {error}") from None
    return Source(path, base, extension, whole, base_path.resolve().is_relative_to(CONF.resolve()))


def extended(base: Experiment, extensions: Sequence[Extension]) -> Experiment:
    """Return `base` with the rows, claims, figures and labels of `extensions` added."""
    whole = base.model_copy(deep=True)
    compared: list[str] = []
    figures: dict[str, Figure] = {}
    for extension in extensions:
        if taken := extension.rows.keys() & base.rows.keys():
            raise UserError(f"{base.name} already has a row '{min(taken)}'. Give yours another name.")
        for label, row in extension.rows.items():
            baseline = row.baseline or next(iter(base.rows))
            whole.rows[label] = row.model_copy(update={"baseline": baseline})
            compared += [baseline, label]
        for name, figure in extension.figures.items():
            while figures.get(name, figure) != figure:  # two files chose one name
                name += "+"
            figures[name] = figure
        for scale in whole.budgets.values():
            scale.rows = scale.rows and list(dict.fromkeys([*scale.rows, *compared]))
            scale.seeds = extension.seeds or scale.seeds
        whole.seeds = extension.seeds or whole.seeds
        whole.claims += [claim for claim in extension.claims if claim not in whole.claims]
        whole.labels |= extension.labels
    if compared:
        added = Figure.of_curves("The added rows beside their baselines.", list(dict.fromkeys(compared)), base.columns)
        whole.figures = {ADDED_FIGURE: added} | whole.figures
    whole.figures |= figures
    return checked(Experiment, whole.model_dump())
