"""The files of a run folder: their names, what identifies a run, and how to read one back."""

import csv
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from classics.errors import UserError
from classics.files import read_json, read_yaml

FORMAT = 1

CONFIG = "config.yaml"
CURVES = "metrics.csv"
CHECKPOINT = "last.ckpt"
WEIGHTS = "weights.safetensors"
RESULT = "result.json"
FAILURE = "failure.json"
LOG = "log.txt"
PROGRESS = ".progress"
WANDB = "wandb.json"
PROVENANCE = "provenance.json"
SWEEP = "sweep.json"  # beside the run folders of an experiment

# These keys say where, how fast or why a run is made. They leave its result alone, up to rounding.
INCIDENTAL = (
    "out",
    "jobs",
    "logger",
    "debug",
    "hydra",
    "origin",
    "departures",
    "weights",  # identified by content, under `fingerprint`
    "data.root",
    "eval.photo",  # likewise
    "data.mirrors",
    "machine.accelerator",
    "machine.threads",
    "machine.compile",
    "machine.fastpath",
    "machine.checkpoint_seconds",
)

Status = Literal["finished", "diverged", "failed", "unfinished"]


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for key, value in config.items():
        flat.update(flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {f"{prefix}{key}": value})
    return flat


def is_incidental(key: str) -> bool:
    return key in INCIDENTAL or key.partition(".")[0].partition("/")[0] in INCIDENTAL


def setting(config: Mapping[str, Any]) -> dict[str, Any]:
    """All that decides a result, but for the seed. Null keys are left out, so new options keep old hashes."""
    return {
        key: value
        for key, value in flatten(config).items()
        if value is not None and key != "seed" and not is_incidental(key)
    }


def canonical(value: Any) -> Any:
    """Return a setting with each whole number spelled in one way, so that 1e3 and 1000 are the same run."""
    if isinstance(value, Mapping):
        return {key: canonical(each) for key, each in value.items() if (key, repr(each)) != ("data.train_size", "1.0")}
    if isinstance(value, list | tuple):
        return [canonical(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:12]


def describe(values: Mapping[str, Any]) -> str:
    """'depth=56 lr=0.1': each key by its last part, unless that would be ambiguous."""
    leaves = [key.rpartition(".")[2] for key in values]
    words = []
    for (key, value), leaf in zip(values.items(), leaves, strict=True):
        if leaf == "_target_":
            words.append(f"{key.partition('.')[0]}={str(value).rpartition('.')[2]}")
        else:
            words.append(f"{leaf if leaves.count(leaf) == 1 else key}={value}")
    return " ".join(words)


def check_format(content: Mapping[str, Any], path: Path) -> None:
    if content.get("format") != FORMAT:
        raise UserError(
            f"{path} has format {content.get('format')}, and this version of classics reads format {FORMAT}."
        )


@dataclass(frozen=True)
class Record:
    folder: Path
    config: dict[str, Any]
    result: dict[str, Any] | None
    failure: dict[str, Any] | None

    @classmethod
    def read(cls, folder: Path) -> "Record":
        result, failure = (read_json(path) if path.exists() else None for path in (folder / RESULT, folder / FAILURE))
        if result is not None:
            check_format(result, folder / RESULT)
            metrics = result.get("metrics")
            if not isinstance(metrics, dict) or not all(isinstance(v, int | float) for v in metrics.values()):
                raise UserError(f"{folder / RESULT} is damaged: its metrics should be numbers.")
        return cls(folder, read_yaml(folder / CONFIG), result, failure)

    @property
    def seed(self) -> int:
        return self.config.get("seed", 0)

    @cached_property
    def setting(self) -> dict[str, Any]:
        return setting(self.config)

    @property
    def status(self) -> Status:
        if self.result:
            return "finished"
        if self.failure:
            return "diverged" if self.failure.get("status") == "diverged" else "failed"
        return "unfinished"

    @cached_property
    def rows(self) -> list[dict[str, float]]:
        """The rows of metrics.csv, without their empty cells."""
        path = self.folder / CURVES
        if not path.exists():
            return []
        with path.open(newline="", encoding="utf-8-sig") as file:
            reader = csv.DictReader(file, skipinitialspace=True)
            try:
                rows = [{name.strip(): float(cell) for name, cell in row.items() if cell} for row in reader]
                return sorted(filter(None, rows), key=lambda row: row["step"])
            except (KeyError, ValueError, AttributeError, TypeError, csv.Error) as error:
                raise UserError(
                    f"{path}, by line {reader.line_num}: expected a header with 'step', then plain numbers, "
                    f"separated by commas ({error})."
                ) from error

    def curve(self, metric: str, by_examples: bool = False) -> dict[float, float]:
        scale = self.config.get("batch_size", 1) if by_examples else 1
        return {row["step"] * scale: row[metric] for row in self.rows if metric in row}


def read_all(folder: Path) -> list[Record]:
    return [Record.read(path.parent) for path in sorted(folder.glob(f"*/{CONFIG}"))]
