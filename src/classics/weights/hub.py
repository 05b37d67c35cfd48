"""`hf:REPO`: published weights from the Hugging Face hub, or from a local folder with the same files.

Only JSON and safetensors files are read, so a repository can run no code.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from classics.errors import UserError, one_line
from classics.files import read_json


@dataclass(frozen=True)
class Repository:
    name: str

    def file(self, name: str) -> Path:
        if (folder := Path(self.name).expanduser()).is_dir():
            if not (folder / name).is_file():
                raise UserError(f"There is no file {folder / name}.")
            return folder / name
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.name, name))
        except Exception as error:  # the hub's client has no common base for its errors
            raise UserError(
                f"hf:{self.name} is no folder here, and its {name} could not be had from the hub "
                f"({one_line(error)[:200]})."
            ) from error

    def json(self, name: str) -> dict[str, Any]:
        return read_json(self.file(name), finite=False)

    def tensors(self, name: str) -> tuple[Path, dict[str, Tensor]]:
        try:
            return (path := self.file(name)), load_file(path)
        except SafetensorError as error:
            raise UserError(f"{path} is damaged ({error}).") from error

    def unsupported(self, what: str) -> UserError:
        return UserError(f"hf:{self.name} is not supported: {what}. docs/weights.md lists the nets that are.")

    def require(self, config: dict[str, Any], **expected: object) -> None:
        """Refuse settings that would load without complaint and then compute something else."""
        for key, value in expected.items():
            if config.get(key, value) != value:
                raise self.unsupported(f"it has {key}={config[key]!r}, not {value!r}")


Rule = tuple[str, str | Callable[[re.Match[str]], str]]


def renamed(state: dict[str, Tensor], rules: Sequence[Rule]) -> dict[str, Tensor]:
    """Return `state` with each name put through all the rules in turn."""
    for pattern, replacement in rules:
        state = {re.sub(pattern, replacement, name): tensor for name, tensor in state.items()}
    return state
