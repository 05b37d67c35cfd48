"""`hf:REPO[@REVISION]`: published weights from the Hugging Face hub, or from a local folder with the same files.

Only JSON, safetensors and pickles of bare tensors are read, so a repository can run no code.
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
from classics.weights import torch_files

ASK_SECONDS = 10
ASK_SECONDS_IF_CACHED = 2  # the only question is then whether the hub has a newer commit


@dataclass(frozen=True)
class Tensors:
    file: Path  # the weights, or the index of their shards
    shards: tuple[Path, ...]
    state: dict[str, Tensor]


class Repository:
    """A hub repository or a local folder. All of a repository's files come from one commit."""

    def __init__(self, name: str) -> None:
        self.name, self.folder = name, Path(name).expanduser()
        self.repo_id, _, revision = name.partition("@")
        self.revision = revision or None
        if not self.folder.is_dir() and Path(self.repo_id).expanduser().is_dir():
            raise UserError(f"{self.repo_id} is a folder, and only a repository of the hub has revisions.")

    def file(self, *names: str, advice: str = "") -> Path:
        """Return the first of these files that exists. Of a repository's, one that is cached comes first."""
        if self.folder.is_dir():
            found = next((path for name in names if (path := self.folder / name).is_file()), None)
        else:
            found = self._download(names)
        if found is None:
            raise UserError(f"hf:{self.name} has no {names[0]}. {advice}".strip())
        return found

    def _download(self, names: Sequence[str]) -> Path | None:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

        def is_cached(name: str) -> bool:
            return isinstance(try_to_load_from_cache(self.repo_id, name, revision=self.revision), str)

        for name in sorted(names, key=is_cached, reverse=True):
            seconds = ASK_SECONDS_IF_CACHED if is_cached(name) else ASK_SECONDS
            try:
                path = Path(hf_hub_download(self.repo_id, name, revision=self.revision, etag_timeout=seconds))
            except Exception as error:  # the hub's client has no common base for its errors
                if isinstance(error, EntryNotFoundError) and not isinstance(error, LocalEntryNotFoundError):
                    continue
                raise UserError(
                    f"hf:{self.name} is no folder here, and its {name} could not be had from the hub "
                    f"({one_line(error)[:200]})."
                ) from error
            # The cache names a snapshot after its commit. Given that, the client asks nothing about cached files.
            self.revision = path.parents[name.count("/")].name
            return path
        return None

    def json(self, *names: str, advice: str = "") -> dict[str, Any]:
        return read_json(self.file(*names, advice=advice), finite=False)

    def tensors(self, stem: str, pickled_stem: str, folder: str = "") -> Tensors:
        """Read `stem`.safetensors or `pickled_stem`.bin, whole or in shards, and convert any floats to fp32."""
        names = [
            folder + name
            for variant in ("", ".fp16", ".bf16")
            for base, kind in ((stem, "safetensors"), (pickled_stem, "bin"))
            for name in (f"{base}{variant}.{kind}", f"{base}.{kind}.index{variant}.json")
        ]
        file = self.file(*names)
        shards: tuple[Path, ...] = ()
        if file.suffix == ".json":
            listed = sorted(set(read_json(file)["weight_map"].values()))
            if outside := [name for name in listed if not re.fullmatch(r"\w[\w.-]*", name)]:
                raise UserError(f"{file} names the shard '{outside[0]}', which is not a file beside it.")
            shards = tuple(self.file(folder + name) for name in listed)
        state = {name: tensor for path in shards or [file] for name, tensor in _read(path).items()}
        return Tensors(file, shards, {name: t.float() if t.is_floating_point() else t for name, t in state.items()})

    def unsupported(self, what: str) -> UserError:
        return UserError(f"hf:{self.name} is not supported: {what}. docs/weights.md lists the nets that are.")

    def require(self, config: dict[str, Any], **expected: object) -> None:
        """Refuse settings that would load without complaint and then compute something else. Absent ones pass."""
        for key, value in expected.items():
            if config.get(key, value) != value:
                raise self.unsupported(f"it has {key}={config[key]!r}, not {value!r}")

    def choose(self, config: dict[str, Any], key: str, choices: dict[Any, str]) -> str:
        """Return our name for a setting's value, or refuse a value that has none."""
        if config[key] not in choices:
            raise self.unsupported(f"it has {key}={config[key]!r}, not {' or '.join(map(repr, choices))}")
        return choices[config[key]]

    def side(self, config: dict[str, Any], key: str) -> int:
        """Return the side of a square that is given as a number, a pair, or a height and a width."""
        size = config[key]
        sides = [size.get("height"), size.get("width")] if isinstance(size, dict) else size
        height, width = sides[-2:] if isinstance(sides, list) else (sides, sides)
        if not height or height != width:
            raise self.unsupported(f"it has {key}={size!r}, which is not a square")
        return int(height)


def _read(path: Path) -> dict[str, Tensor]:
    if path.suffix == ".safetensors":
        try:
            return load_file(path)
        except SafetensorError as error:
            raise UserError(f"{path} is damaged ({error}).") from error
    try:
        state = torch_files.read(path)
        return {name: tensor.detach() for name, tensor in state.items()}
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise UserError(f"{path} is damaged, or holds more than tensors ({type(error).__name__}).") from error


Rule = tuple[str, str | Callable[[re.Match[str]], str]]


def renamed(state: dict[str, Tensor], rules: Sequence[Rule]) -> dict[str, Tensor]:
    """Return `state` with each name put through all the rules in turn."""
    for pattern, replacement in rules:
        state = {re.sub(pattern, replacement, name): tensor for name, tensor in state.items()}
    return state
