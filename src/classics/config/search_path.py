"""The folders of YAML files that Hydra composes from: ours, then the user's."""

import re
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from classics.errors import UserError
from classics.files import CONF, read_yaml

GROUPS = sorted({path.name for path in CONF.iterdir() if path.is_dir()} - {"experiment", "launcher"})


class SearchPath:
    def __init__(self, config_dirs: Sequence[Path]) -> None:
        self.folders = [CONF, *config_dirs]
        self.read = cache(read_yaml)
        self._options: dict[str, list[str]] = {}
        for folder in config_dirs:
            for path in (path for group in GROUPS for path in sorted((folder / group).glob("*.yaml"))):
                content, shipped = read_yaml(path), CONF / path.relative_to(folder)  # Hydra would read it unguarded
                if shipped.exists() and content != read_yaml(shipped):
                    raise UserError(
                        f"{path} has the name of one of our own files, which would be used in its place. "
                        f"Rename it, and choose it with {path.parent.name}=NAME."
                    )

    def options(self, group: str) -> list[str]:
        if group not in self._options:
            paths = (path for folder in self.folders for path in (folder / group).glob("*.yaml"))
            self._options[group] = sorted({path.stem for path in paths})
        return self._options[group]

    def file(self, group: str, name: str) -> Path | None:
        paths = (folder / group / f"{name}.yaml" for folder in self.folders)
        return next(filter(Path.exists, paths), None) if name in self.options(group) else None

    def catalogue(self, model: str) -> dict[str, Any]:
        """Return what a model's file says about it: the recipes that suit it, and the nets to list."""
        path = self.file("model", model)
        return self.read(path).get("catalogue", {}) if path else {}

    @cached_property
    def variables(self) -> set[str]:
        """The names that interpolations start with. A top-level key of such a name may exist only to be referred to."""
        paths = (path for folder in self.folders for group in GROUPS for path in (folder / group).glob("*.yaml"))
        return {name for path in paths for name in referred_to(path.read_text("utf-8", "replace"))}


def referred_to(text: str) -> list[str]:
    return re.findall(r"\$\{(?:oc\.select:)?(\w+)", text)
