"""What went into a run: the content of its inputs, and the code that made it."""

import hashlib
import json
import platform
import shutil
import subprocess
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from classics.config import user_code
from classics.config.schema import Config
from classics.data.images import Images
from classics.data.io.picture import read
from classics.records import digest
from classics.weights.trained import Trained


def fingerprint(config: Config, data: Images, sources: Sequence[Trained]) -> dict[str, str]:
    """Hashes of the inputs that a config only names. Weights from another row are known by that row's settings."""
    photo = config.eval.photo and Path(config.eval.photo).expanduser()
    hashes = {
        "data": digest(data.digest),
        "source": user_code.source_digest(user_code.targets(config.model_dump())),
        "weights": " ".join(trained.digest for trained in sources),
        "rows": config.fingerprint.get("rows"),
        "photo": photo and hashlib.sha256(read(photo, photo.stat().st_size)).hexdigest(),
    }
    return {name: value for name, value in hashes.items() if value}


def versions() -> dict[str, str]:
    packages = ("classics", "torch", "lightning", "hydra-core", "numpy")
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in packages}


def commit() -> str | None:
    """The commit of a checkout, or of an install from a git URL. A plain wheel has none."""
    checkout = Path(__file__).parents[3]
    if (checkout / ".git").exists() and shutil.which("git"):
        command = ["git", "-C", str(checkout), "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    origin = json.loads(metadata.distribution("classics").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id")
