"""The files of a run folder: their names, and how to read one back."""

import base64
import csv
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from classics.errors import UserError
from classics.files import read_json, read_yaml
from classics.run_identity import digest, flatten, setting
from classics.schema import checked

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

Status = Literal["finished", "diverged", "failed", "unfinished"]


def check_format(content: Mapping[str, Any], path: Path) -> None:
    if "format" not in content:
        raise UserError(f"{path} is damaged, or was not written by classics: it has no `format`.")
    if content["format"] != FORMAT:
        raise UserError(f"{path} has format {content['format']}, and this version of classics reads format {FORMAT}.")


LARGEST = 1e100  # a variance of such numbers is still finite
_Number = Annotated[float, Field(gt=-LARGEST, lt=LARGEST)]
_Count = Annotated[int, Field(ge=0, lt=2**63)]


class _Shape(BaseModel):
    """The types of the fields that readers rely on. A file may have others."""

    model_config = ConfigDict(strict=True, defer_build=True)


class _Hardware(_Shape):
    device: str = ""
    precision: str | None = None
    batch_norm_batch: _Count | None = None


class _Result(_Shape):
    metrics: dict[str, _Number]
    params: _Count | None = None
    multiply_adds: _Number | None = None
    depth: _Number | None = None
    steps: _Count | None = None
    train_examples: _Count | None = None
    examples_evaluated: _Count | None = None
    trained_on_test: _Count | None = None
    official_data: bool | None = None
    batch_norm: bool = True
    hardware: _Hardware = Field(default_factory=_Hardware)
    versions: dict[str, Any] = {}
    labels: dict[str, str] = {}
    by_layer: dict[str, list[_Number | None]] = {}
    samples: dict[str, list[_Number | None]] = {}
    points: dict[str, list[list[_Number | None]]] = {}
    images: list[str] = []
    mistakes: dict[str, str] = {}  # by error metric: base64 of a bit for each test image, 1 if it was wrong
    chance_error: _Number | None = None  # in percent, of always naming the commonest test class
    curve_examples: _Count | None = None  # the test images behind each point of the curves but the last
    data_digest: dict[str, str | None] | None = None

    @model_validator(mode="after")
    def _one_bit_an_image(self) -> Self:
        for metric, bits in self.mistakes.items():
            if len(base64.b64decode(bits, validate=True)) != math.ceil((self.examples_evaluated or 0) / 8):
                raise ValueError(f"the mistakes of {metric} do not have one bit for each test image.")
        return self


class _Failure(_Shape):
    status: str
    message: str = ""
    step: int | None = None


class _Origin(_Shape):
    command: str = ""
    changes: dict[str, Any] = {}


class _Config(_Shape):
    model: dict[Any, Any]
    seed: _Count = 0
    budget: str | None = None
    steps: _Count | None = None
    batch_size: _Count = 1
    departures: dict[str, str] = {}
    fingerprint: dict[str, str] = {}
    origin: _Origin = Field(default_factory=_Origin)


def _with_shape(shape: type[_Shape], content: dict[str, Any], path: Path) -> dict[str, Any]:
    try:
        checked(shape, content)
        digest(flatten(content))
    except (UserError, TypeError) as error:
        raise UserError(f"{path} is damaged: {error}") from None
    return content


def read_result(folder: Path) -> dict[str, Any]:
    content = read_json(path := folder / RESULT)
    check_format(content, path)
    return _with_shape(_Result, content, path)


def read_failure(folder: Path) -> dict[str, Any]:
    return _with_shape(_Failure, read_json(folder / FAILURE), folder / FAILURE)


@dataclass(frozen=True)
class Record:
    """What a run has left in its folder. A damaged file raises a UserError that names it."""

    folder: Path
    config: dict[str, Any]
    result: dict[str, Any] | None
    failure: dict[str, Any] | None

    @classmethod
    def read(cls, folder: Path) -> "Record":
        result = read_result(folder) if (folder / RESULT).exists() else None
        failure = read_failure(folder) if (folder / FAILURE).exists() else None
        return cls(folder, _with_shape(_Config, read_yaml(folder / CONFIG), folder / CONFIG), result, failure)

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
            return "diverged" if self.failure["status"] == "diverged" else "failed"
        return "unfinished"

    @property
    def steps(self) -> int:
        """The training steps that it took, or will take."""
        return (self.result or {}).get("steps", self.config.get("steps")) or 0

    @property
    def data_name(self) -> str:
        return str(self.setting.get("data._target_", "")).rpartition(".")[2]

    @property
    def test_images(self) -> str:
        """A mark that two runs share only if they were tested on the same images, in the same order."""
        result = self.result or {}
        content = (result.get("data_digest") or {}).get("test") or self.setting.get("fingerprint.data")
        return digest([content or self.data_name, result.get("examples_evaluated")])

    @cached_property
    def rows(self) -> list[dict[str, float]]:
        """The rows of metrics.csv, without their empty cells. Those of a finished run must reach its last step."""
        path = self.folder / CURVES
        text = path.read_text("utf-8-sig", "replace") if path.exists() else ""
        reader = csv.DictReader(text.splitlines(), skipinitialspace=True)
        rows, line = [], {}
        try:
            for line in reader:
                if row := {name.strip(): float(cell) for name, cell in line.items() if cell}:
                    rows.append(row | {"step": float(int(row["step"]))})
        except (KeyError, ValueError, AttributeError, TypeError, OverflowError, csv.Error) as error:
            raise UserError(
                f"{path}, line {reader.line_num}: expected a header with 'step', then plain numbers, "
                f"separated by commas ({error})."
            ) from error
        rows.sort(key=lambda row: row["step"])
        if self.result and self.steps:
            fault = "cut short" if rows else "empty" if path.exists() else "missing"
            if not rows or rows[-1]["step"] < self.steps or self._ends_mid_line(text, line):
                raise UserError(
                    f"{path} is {fault}, though its run finished {self.steps:,} steps. "
                    "Restore it, or repeat the command that made the run."
                )
        return rows

    def _ends_mid_line(self, text: str, last: Mapping[str, str | None]) -> bool:
        """Whether the last line is cut. Without a line break, its last cell is whole only if result.json agrees."""
        name, cell = list(last.items())[-1]
        if cell is None or text.endswith("\n"):
            return cell is None
        final = (self.result or {})["metrics"].get(name.strip())
        return not cell or final is None or f"{float(cell):.6g}" != f"{final:.6g}"

    def curve(self, metric: str, by_examples: bool = False) -> dict[float, float]:
        """Return the metric's finite values by step, or by the training examples seen."""
        scale = self.config.get("batch_size", 1) if by_examples else 1
        return {row["step"] * scale: row[metric] for row in self.rows if abs(row.get(metric, math.nan)) < LARGEST}


def is_run(folder: Path) -> bool:
    """Tell a run folder, even a damaged or renamed one, from any other folder with a config.yaml."""
    if not (folder / CONFIG).is_file():
        return False
    if re.search(r"-[0-9a-f]{12}$", folder.name) or (folder / RESULT).exists() or (folder / FAILURE).exists():
        return True
    try:
        return {"model", "seed", "origin"} <= read_yaml(folder / CONFIG).keys()
    except UserError:
        return False


def read_all(folder: Path) -> list[Record]:
    return [Record.read(path.parent) for path in sorted(folder.glob(f"*/{CONFIG}")) if is_run(path.parent)]
