"""What a user asks of `reproduce`, `train` or `evaluate`. It is checked as far as can be done without loading torch."""

import shlex
import time
from collections.abc import Sequence
from pathlib import Path

from pydantic import PositiveFloat

from classics import experiment as experiments
from classics.config.compose import Composer
from classics.config.overrides import Overrides, expand, key_of, keyed, taken, value_of
from classics.config.search import Search
from classics.errors import UserError
from classics.machine import cluster
from classics.run_identity import is_incidental
from classics.schema import BUDGETS, checked
from classics.sweep.rows import Rows, named_rows

MAX_HOURS = 24 * 365


class Request:
    """The overrides of a command, with the keys that belong to the command itself set apart."""

    def __init__(self, command: Sequence[str], overrides: Sequence[str], config_dirs: Sequence[Path]) -> None:
        if odd := [word for word in overrides if not isinstance(word, str)]:
            raise UserError(f"Each override is one word of the command line, as 'seed=1', and {odd[0]!r:.80} is not.")
        hours, self.overrides = taken("hours", overrides)
        self.command, self.config_dirs = list(command), list(config_dirs)
        self.import_paths = [Path.cwd(), *config_dirs]
        self.composer = Composer("evaluate" if command[0] == "evaluate" else "train", config_dirs)
        self.dry_run = False
        self.owns_process = False  # whether a second Ctrl-C may end this process at once
        self.deadline: float | None = None  # by time.monotonic
        if hours not in (None, "null"):
            self.deadline = time.monotonic() + 3600 * min(MAX_HOURS, checked(PositiveFloat, hours, "hours"))

    def command_line(self, *added: str) -> str:
        """Return the command that makes the same results, less what only concerns this machine."""
        kept = [word for word in self.overrides if not is_incidental(key_of(word)) or key_of(word) == "weights"]
        folders = [word for folder in self.config_dirs for word in ("--config-dir", str(folder))]
        return shlex.join(["classics", *self.command, *added, *kept, *folders])


class SweepRequest(Request):
    """Of `train` or `evaluate`. With a `search`, the combinations hold only the overrides that all its trials share."""

    def __init__(self, command: str, overrides: Sequence[str], config_dirs: Sequence[Path], multirun: bool) -> None:
        super().__init__([command], overrides, config_dirs)
        self.search = Search.asked_for(self.composer, self.overrides, multirun) if command == "train" else None
        self.combinations = [self.search.fixed] if self.search else self.composer.combinations(self.overrides, multirun)
        self.command += ["-m"] * multirun
        if command == "train":  # what `evaluate` has for keys depends on its weights
            self.composer.config(keyed(cluster.torchrun_overrides()) | self.combinations[0])


class ExperimentRequest(Request):
    """Of `reproduce`."""

    def __init__(self, name: str, overrides: Sequence[str], config_dirs: Sequence[Path]) -> None:
        self.source = experiments.read(experiments.find(name, config_dirs), config_dirs)
        super().__init__(["reproduce", name], overrides, config_dirs)
        self.import_paths.insert(0, self.source.path.parent)
        rows, others = taken("rows", self.overrides)
        self.rows, self.combinations = named_rows(rows, self.source.experiment), expand(others)
        self._check_keys()

    def _check_keys(self) -> None:
        """Compose the first run. If no budget is given, the machine will choose, so a fault must show at each."""
        own: Overrides = keyed(cluster.torchrun_overrides()) | self.combinations[0]
        typed = value_of(own.get("budget", ""))
        faults = []
        for budget in (each for each in BUDGETS if each == typed or (not typed and each in ("paper", "short"))):
            try:
                rows = Rows(self.source.experiment, budget, lambda given, _: self.composer.config(given), self.rows)
                return rows.check_first(own)
            except UserError as fault:
                faults.append(fault)
        if faults:
            raise faults[0]
        return None
