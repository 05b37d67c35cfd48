"""Decides whether a run that is on disk is the one that a command would make now.

Runs of one setting may have been made by different code. Each version of the code gets folders of its own, told
apart by `fingerprint.source` and `fingerprint.variant`, so that no mean mixes them. A version counts as today's if the
user's modules do the same as then, and if our code is unchanged or gives the same probe.
"""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from contextlib import redirect_stderr, suppress
from dataclasses import dataclass
from functools import cached_property
from io import StringIO
from itertools import count
from pathlib import Path
from typing import Literal

from classics import records
from classics.config import source, user_code
from classics.config.schema import Config
from classics.data.images import Images
from classics.errors import UserError
from classics.files import read_json, read_yaml
from classics.training import probe, provenance
from classics.training.provenance import OF_CODE, Provenance
from classics.weights.trained import Trained

Version = dict[str, str]  # the entries of a fingerprint that are about code


def stored_runs(parent: Path) -> dict[str, dict[Path, Provenance]]:
    """Return the runs in `parent`, by family."""
    found: dict[str, dict[Path, Provenance]] = defaultdict(dict)
    for path in sorted(parent.glob(f"*/{records.CONFIG}")):
        with suppress(ValueError, OSError):  # no run of ours
            stored = _provenance(path.parent)
            found[stored.family][path.parent] = stored
    return found


def _provenance(folder: Path) -> Provenance:
    with suppress(ValueError, OSError):
        return Provenance.model_validate(read_json(folder / records.PROVENANCE))
    config = read_yaml(folder / records.CONFIG)
    return Provenance(
        family=provenance.family(config), seed=config.get("seed", 0), fingerprint=config.get("fingerprint", {})
    )


@dataclass
class Family:
    """The stored runs of one setting, beside today's code."""

    config: Config
    data: Images
    sources: Sequence[Trained]
    stored: dict[Path, Provenance]

    @cached_property
    def version(self) -> Version:
        """The stored version that today's code would repeat, or else a new one."""
        taken = [_version(each.fingerprint) for each in self.stored.values()]
        plain = {name: value for name, value in self.config.fingerprint.items() if name == "source"}
        for version in sorted(taken, key=lambda each: each != plain):
            if all(self._would_repeat(each, plain) for each in self._of(version).values()):
                return version
        numbered = (plain | ({"variant": str(number)} if number > 1 else {}) for number in count(1))
        return next(version for version in numbered if version not in taken)

    @property
    def is_new_version(self) -> bool:
        return bool(self.stored) and not self._of(self.version)

    def folders(self) -> dict[int, Path]:
        """Return the runs of today's version, by seed. Of two copies the first counts, or the first that finished."""
        runs = self._of(self.version)
        ranked = sorted(runs, key=lambda folder: not (folder / records.RESULT).exists())
        return {runs[folder].seed: folder for folder in reversed(ranked)}

    def vouch_for(self, folder: Path) -> None:
        """Note in a run that today's code repeats it, so that the next command need not probe again."""
        stored = self.stored[folder]
        if stored.classics is None:
            stored = self._today.model_copy(update={"seed": stored.seed, "fingerprint": stored.fingerprint})
        elif stored.classics == source.of_classics():
            return
        with suppress(OSError):
            stored.model_copy(update={"classics": source.of_classics()}).write(folder)

    def _of(self, version: Version) -> dict[Path, Provenance]:
        return {folder: each for folder, each in self.stored.items() if _version(each.fingerprint) == version}

    def _would_repeat(self, stored: Provenance, plain: Version) -> bool:
        if stored.classics is None:  # all that version 0.1 kept is the hash of the user's files
            return stored.fingerprint.get("source") == plain.get("source")
        if stored.descriptions != provenance.descriptions(self.data, self.sources):
            return False
        if any(source.has_changed(module, meaning) for module, meaning in stored.user_modules.items()):
            return False
        # A user's code may also depend on files that it opens and on libraries, so it is always probed.
        has_users_code = any(map(user_code.is_foreign, provenance.targets(self.config)))
        if stored.classics == source.of_classics() and not (has_users_code and stored.probe):
            return True
        return probe.agree(stored.probe, self._today.probe) or probe.agree(
            stored.probe, self._today.probe, self._rounded
        )

    @cached_property
    def _today(self) -> Provenance:
        with redirect_stderr(StringIO()):
            return Provenance.of(self.config, self.data, self.sources)

    @cached_property
    def _rounded(self) -> probe.Probe:
        with redirect_stderr(StringIO()):
            return probe.take(self.config, self.data, self.sources, probe.ROUNDING)


def _version(fingerprint: dict[str, str]) -> Version:
    return {name: fingerprint[name] for name in OF_CODE if name in fingerprint}


def lacking(folder: Path, config: Config) -> Literal["files", "measurements"] | None:
    """Return what must be made again in a finished run. Its files can be written anew from the checkpoint."""
    try:
        record = records.Record.read(folder)
        result, _ = record.result or {}, record.rows
    except UserError:
        if isinstance(stated_format := _format_of(folder), int) and stated_format > records.FORMAT:
            raise
        return "files"
    weights = folder / records.WEIGHTS
    if (config.steps or "weights_sha256" in result) and not weights.exists():
        return "files"
    if "weights_sha256" in result:
        with weights.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != result["weights_sha256"]:
                raise UserError(f"{weights} is damaged or was replaced. Move it away, and it will be written again.")
    has_pictures = all((folder / f"{name}.png").exists() for name in result.get("images", ()))
    return (
        None
        if has_pictures and result.get("measurement_code") == provenance.measurement_code(config)
        else "measurements"
    )


def _format_of(folder: Path) -> object:
    with suppress(UserError):
        return read_json(folder / records.RESULT).get("format")
    return None
