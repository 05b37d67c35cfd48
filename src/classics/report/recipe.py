"""Which keys of a run's setting are its recipe, and how two recipes differ."""

from collections.abc import Mapping
from typing import Any

from classics import run_identity

PROTOCOL = {f"eval.{key}" for key in ("crops", "scales", "filter", "square", "timesteps", "steps", "images", "shots")}
NOT_RECIPE = ("seed", "fingerprint", "machine", "trainer", "measure", "eval")
SMALL_BATCH = 32  # with fewer examples in a pass, batch norm's statistics are noisy enough to raise the error


def of(setting: Mapping[str, Any]) -> dict[str, Any]:
    """Return the part of a setting that says how a net is trained and tested."""
    spelled = run_identity.canonical(setting)
    return {key: value for key, value in spelled.items() if key in PROTOCOL or key.partition(".")[0] not in NOT_RECIPE}


def changes(expected: Mapping[str, Any], found: Mapping[str, Any]) -> dict[str, Any]:
    """Return each recipe key in which `found` differs from `expected`, with its value there. A missing one is None."""
    before, after = of(expected), of(found)
    return {key: after.get(key) for key in after | before if before.get(key) != after.get(key)}
