"""Finds what runs would download, without downloading anything."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import try_to_load_from_cache

from classics.config.schema import Config
from classics.config.user_code import is_foreign
from classics.data.images import data_folder
from classics.run_identity import digest
from classics.training import build, measure

HUB_FILES = ("config.json", "unet/config.json")  # a repository has one of these


@dataclass(frozen=True)
class Download:
    name: str
    size: int | None = None  # in bytes, at most
    needed_to_plan: bool = True

    def __str__(self) -> str:
        return f"{self.name} ({max(1, round(self.size / 1e6)):,} MB)" if self.size else self.name


def missing(configs: Sequence[Config]) -> list[Download]:
    """Return the files that are not on this machine yet. What a user's own code fetches is not known, nor imported."""
    kinds = {digest([config.data, config.weights, config.measure]): config for config in configs}
    return list(dict.fromkeys(each for config in kinds.values() for each in _of_run(config)))


def _of_run(config: Config) -> Iterator[Download]:
    yield from (Download(f"{source} from the Hugging Face hub") for source in config.sources if is_on_hub_only(source))
    if is_foreign(config.data.get("_target_")):
        return
    data = build.data(config)
    yield from (Download(remote.name, remote.size) for remote in data.downloads())
    ours = config.model_copy(update={"measure": [name for name in config.measure if "." not in name]})
    for measurement in measure.requested(ours):
        for remote in getattr(measurement.needs, "downloads", ()):
            if not any((folder / remote.name).exists() for folder in (data.root, data_folder())):
                yield Download(remote.name, remote.size, needed_to_plan=False)


def is_on_hub_only(source: str) -> bool:
    name = source.removeprefix("hf:")
    if name == source or Path(name).expanduser().is_dir():
        return False
    repository, _, revision = name.partition("@")
    try:
        cached = [try_to_load_from_cache(repository, file, revision=revision or None) for file in HUB_FILES]
    except ValueError:  # no repository has such a name, as opening it will say
        return False
    return not any(isinstance(path, str) for path in cached)
