"""What identifies a run: the keys of its config that decide its result, their hash, and their short form."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from typing import Any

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


def flatten(config: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if hasattr(value, "items"):  # isinstance would be much of the time that a large sweep takes to plan
            flat |= flatten(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = value
    return flat


@cache
def is_incidental(key: str) -> bool:
    return key in INCIDENTAL or key.partition(".")[0].partition("/")[0] in INCIDENTAL


def setting(config: Mapping[str, Any]) -> dict[str, Any]:
    """Return all that decides a result, but for the seed. Null keys are left out, so new options keep old hashes."""
    return {
        key: value
        for key, value in flatten(config).items()
        if value is not None and key != "seed" and not is_incidental(key)
    }


def canonical(value: Any) -> Any:
    """Return a setting with each whole number spelled in one way, so that 1e3 and 1000 are the same run."""
    if type(value) in (str, int, bool):
        return value
    if isinstance(value, Mapping):
        kept = (key for key in value if key != "data.train_size" or repr(value[key]) != "1.0")
        return {key: canonical(value[key]) for key in kept}
    if isinstance(value, list | tuple):
        return [canonical(each) for each in value]
    return int(value) if isinstance(value, float) and value.is_integer() else value


def digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, default=str).encode()).hexdigest()[:12]


def describe(values: Mapping[str, Any]) -> str:
    """Write values as 'depth=56 lr=0.1', with each key cut to its last part unless that would be ambiguous."""
    leaves = [key.rpartition(".")[2] for key in values]
    words = []
    for (key, value), leaf in zip(values.items(), leaves, strict=True):
        if leaf == "_target_":
            words.append(f"{key.partition('.')[0]}={str(value).rpartition('.')[2]}")
        else:
            words.append(f"{leaf if leaves.count(leaf) == 1 else key}={value}")
    return " ".join(words)
