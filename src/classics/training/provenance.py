"""What went into a run beside its config: the content of its inputs, and the code that made it."""

import hashlib
import json
import platform
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from classics import records, run_identity
from classics.config import source, user_code
from classics.config.schema import Config
from classics.data.images import Images
from classics.data.io.listing import MANY
from classics.data.io.photos import Photos
from classics.data.io.picture import read
from classics.files import write_json
from classics.training import measure, probe
from classics.weights.trained import Trained

OF_CODE = ("source", "variant")  # the entries of a fingerprint that tell runs apart by their code


def fingerprint(config: Config, data: Images, sources: Sequence[Trained]) -> dict[str, str]:
    """Hash the inputs that a config only names. Weights from another row are known by that row's settings."""
    photo = config.eval.photo and Path(config.eval.photo).expanduser()
    hashes = {
        "data": run_identity.digest(data.digest),
        "source": source.of_targets(targets(config)),
        "weights": " ".join(trained.digest for trained in sources),
        "rows": config.fingerprint.get("rows"),
        "photo": photo and hashlib.sha256(read(photo, photo.stat().st_size)).hexdigest(),
    }
    return {name: value for name, value in hashes.items() if value}


def targets(config: Config) -> list[str]:
    """Return the classes that have a say in a run's result."""
    return list(user_code.targets(config.model_dump(exclude={"logger", "origin"})))


def family(config: Mapping[str, Any]) -> str:
    """Hash a run's setting without what it says of code. Runs of one family can differ only in their code and seed."""
    of_code = [f"fingerprint.{name}" for name in OF_CODE]
    setting = {key: value for key, value in run_identity.setting(config).items() if key not in of_code}
    return run_identity.digest(run_identity.canonical(setting))


def descriptions(data: Images, sources: Sequence[Trained]) -> str:
    """Hash what the inputs say about themselves and the fingerprint leaves out, such as the names of the classes."""
    splits = (each for each in (data.whole.train, data.whole.test) if isinstance(each, Photos))
    large = (each.marks.tobytes() for each in splits if each.hashes is not None and len(each.listing) > MANY)
    contents = [hashlib.sha256(each).hexdigest() for each in large]
    return run_identity.digest([data.classes, contents, [trained.description_digest for trained in sources]])


def measurement_code(config: Config) -> str | None:
    modules = [each.function.__module__ for each in measure.requested(config)]
    return source.meaning_of_modules(modules) if modules else None


class Provenance(BaseModel):
    """The content of provenance.json, by which a later command tells whether it would make the same run."""

    family: str
    seed: int
    fingerprint: dict[str, str]
    descriptions: str | None = None  # these are None in a run of version 0.1, which has no such file
    classics: str | None = None
    user_modules: dict[str, str] = {}
    probe: dict[str, list[float]] = {}

    @classmethod
    def of(cls, config: Config, data: Images, sources: Sequence[Trained]) -> "Provenance":
        named = sources if config.weights else ()
        found = cls(
            family=family(config.model_dump()),
            seed=config.seed,
            fingerprint=config.fingerprint,
            descriptions=descriptions(data, named),
            classics=source.of_classics(),
            probe=probe.take(config, data, named),
        )
        if any(map(user_code.is_foreign, targets(config))):
            found.user_modules = source.loaded_user_modules()
        return found

    def write(self, folder: Path) -> None:
        write_json(folder / records.PROVENANCE, {"format": records.FORMAT} | self.model_dump())


def versions() -> dict[str, str]:
    packages = ("classics", "torch", "lightning", "hydra-core", "numpy")
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in packages}


def commit() -> str | None:
    """Return the commit of a checkout, or of an install from a git URL. A plain wheel has none."""
    checkout = Path(__file__).parents[3]
    if (checkout / ".git").exists() and shutil.which("git"):
        command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    origin = json.loads(metadata.distribution("classics").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")
