"""sweep.json: an experiment as it stood, which runs are its rows, and what users' files have added to it."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pydantic import PositiveInt

from classics import experiment as experiments
from classics import outputs, records
from classics.errors import UserError
from classics.experiment import ADDED_FIGURE, Experiment, Extension
from classics.files import as_json, read_json
from classics.schema import Budget, Schema, checked


class Planned(Schema):
    """One row's runs, and what the experiment's file alone would have made of them."""

    setting: str  # the digest that its runs share
    seeds: list[int]
    recipe: dict[str, Any] | None = None  # the setting without the user's overrides; early files lack it
    changes: dict[str, Any] = {}  # those that its setting cannot show: other weights, or a change in their row
    batch_norm_batch: PositiveInt | None = None  # the recipe's examples per pass


class Addition(Schema):
    """What one file with `extends` added, and the conditions under which its rows are comparable with the others."""

    extension: Extension
    rows: dict[str, Planned]
    command: str
    budget: Budget
    overrides: list[str]
    beside: dict[str, str] = {}  # the settings that the experiment's own rows had


class Manifest(Schema):
    format: int
    budget: Budget
    command: str
    rows: dict[str, Planned]
    experiment: Experiment
    shipped: bool | None = None  # whether the experiment's file came with classics; early files lack it
    overrides: list[str] = []  # those of the command that apply to all rows
    additions: dict[str, Addition] = {}  # by the path of their file, from this folder

    @property
    def whole(self) -> Experiment:
        """The experiment with every addition."""
        return experiments.extended(self.experiment, [each.extension for each in self.additions.values()])

    @property
    def current(self) -> list[Addition]:
        """The additions that were run under the conditions of the latest command."""
        return [
            each
            for each in self.additions.values()
            if (each.budget, each.overrides) == (self.budget, self.overrides)
            and all(self.rows[label].setting == each.beside[label] for label in self.rows.keys() & each.beside.keys())
        ]

    @property
    def all_rows(self) -> dict[str, Planned]:
        return self.rows | {label: row for each in self.current for label, row in each.rows.items()}

    @property
    def words(self) -> list[str]:
        return words_of(self.command)

    @property
    def holds_extension(self) -> bool:
        """Whether this is an early file in which a user's additions are merged into the experiment."""
        by_file = self.words[:1] != [self.experiment.name]
        return self.shipped is None and by_file and ADDED_FIGURE in self.experiment.figures

    @property
    def is_shipped(self) -> bool:
        if self.shipped is not None:
            return self.shipped
        by_name = self.words[:1] == [self.experiment.name] and "--config-dir" not in self.words
        return (by_name or self.holds_extension) and self.experiment.name in experiments.available()

    def keeping(self, earlier: dict[str, Addition], folder: Path) -> Self:
        """Return this manifest with the additions that other files made earlier."""
        ours = {label: row for each in self.additions.values() for label, row in each.extension.rows.items()}
        kept = {}
        for file, addition in earlier.items():
            rows = addition.extension.rows
            shared = [label for label in rows if label in ours]
            if file in self.additions or (shared and not (folder / file).resolve().exists()):  # run again, or renamed
                continue
            if clash := [label for label in shared if rows[label] != ours[label]]:
                raise UserError(
                    f"{(folder / file).resolve()} has added another row '{clash[0]}' to {self.experiment.name}. "
                    "Give yours another name, or another out=."
                )
            with suppress(UserError):  # the experiment may have lost the rows that it refers to
                experiments.extended(self.experiment, [addition.extension])
                kept[file] = addition
        return self.model_copy(update={"additions": kept | self.additions})


def words_of(command: str) -> list[str]:
    """Return the words of a command after `classics reproduce`."""
    with suppress(ValueError):
        return shlex.split(command)[2:]
    return []


def read(folder: Path) -> Manifest:
    content = read_json(path := folder / records.SWEEP)
    records.check_format(content, path)
    try:
        manifest = checked(Manifest, content)
        manifest.whole  # noqa: B018 (it checks that the additions fit)
    except UserError as error:
        raise UserError(f"{path} is damaged: {error}") from None
    return manifest


def check(folder: Path) -> None:
    """Refuse a sweep.json that we may not replace."""
    outputs.check([folder / records.SWEEP], _is_manifest)


def write(manifest: Manifest, folder: Path) -> None:
    outputs.write({folder / records.SWEEP: as_json(manifest.model_dump(exclude_defaults=True))}, _is_manifest)


def _is_manifest(path: Path) -> bool:
    with suppress(UserError):
        return bool(read(path.parent))
    return False
