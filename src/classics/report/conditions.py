"""Says under what conditions a report's numbers were made: its scope, its departures, and the machines."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from classics.records import Record
from classics.report.assemble import Report
from classics.report.wording import config_value, count_of


def distinct(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(str(value) for value in values if value))


def scope(report: Report) -> str:
    """Return the sentence that says how far an experiment's finished runs stand for the paper's."""
    if report.parts:
        return " ".join(f"In {name}: {text}" for name, part in report.parts.items() if (text := scope(part)))
    groups = [group for group in report.groups.values() if group.results]
    runs = [run for group in groups for run in group.runs if run.result]
    if not runs or not report.experiment.rows:
        return ""
    budget = ", ".join(distinct(run.config.get("budget") for run in runs))
    changed = any(group.is_changed for group in groups)
    as_shipped = all(group.shipped for group in groups) and not changed
    ending = " The command changed the recipe: see the departures." if changed else ""
    if _only_counts(report):
        return f"Counted from the nets' shapes, with no training.{ending}"
    if not (trained := [run for run in runs if run.steps]):
        what = "on trained weights" if all(group.has_given_weights for group in groups) else "without training"
        return f"Measured {what} with {_data(runs, 'examples_evaluated', 'test')}, at the {budget} budget.{ending}"
    done = (
        f"Trained for {_span([run.steps for run in trained])} steps on {_data(trained, 'train_examples', 'training')}"
    )
    if not as_shipped or report.experiment.ours:
        return f"{done}.{ending}"
    if report.experiment.scaled_down or budget != "paper":
        return f"{done}, at the {budget} budget. That is less than the paper did, so its numbers do not carry over."
    is_official = all(result.get("official_data") for group in groups for result in group.results)
    return f"{done}, which is the paper's full budget." if is_official else f"{done}."


def _only_counts(report: Report) -> bool:
    claims = report.experiment.claims
    return bool(claims) and all(claim.counted for claim in claims) and not any(run.steps for run in report.runs)


def adapted(report: Report) -> list[str]:
    """Return the notes that a recipe was run on other data than its paper's."""
    return distinct(_declared(run, report).get("data") for run in report.runs)


def _declared(run: Record, report: Report) -> dict[str, str]:
    """Return the departures that a run's config declares. A recipe's are not true of a net that it never trained."""
    declared = run.config.get("departures", {})
    if run.steps or "fingerprint.weights" in run.setting:
        return declared
    kept = ("experiment",) if _only_counts(report) else ("experiment", "data", "initialisation", "pixels")
    return {key: text for key, text in declared.items() if key.startswith(kept)}


def _span(counts: Sequence[int]) -> str:
    return " to ".join(dict.fromkeys(f"{count:,}" for count in (min(counts), max(counts))))


def _data_names(runs: Sequence[Record]) -> list[str]:
    return distinct(re.sub(r"^CIFAR(?=\d+$)", "CIFAR-", run.data_name) for run in runs)


def _data(runs: Sequence[Record], field: str, split: str) -> str:
    names = " and ".join(_data_names(runs)) or "unnamed data"
    counts = [run.result[field] for run in runs if run.result and run.result.get(field)]
    return f"{names} ({_span(counts)} {split} images)" if counts else names


def departures(report: Report) -> list[str]:
    groups, found = report.groups.values(), []
    changed = distinct(f"{key}={config_value(value)}" for group in groups for key, value in group.changes.items())
    if changed and (report.experiment.rows or report.parts):
        found.append(f"The command changed the recipe: {', '.join(changed)}.")
    for size, wanted in sorted({pair for group in groups for pair in group.other_batches}):
        rows = ", ".join(group.label for group in groups if (size, wanted) in group.other_batches)
        found.append(f"Batch norm saw {size} examples in a pass, where the recipe has {wanted}: {rows}.")
    if not _only_counts(report) and not all(result.get("official_data", True) for result in _results(report)):
        found.append("The data differs from the official set.")
    found += distinct(text for run in report.runs for text in _declared(run, report).values())
    if lower := {precision for group in groups for precision in group.precisions} - {"fp32"}:
        found.append(f"Training used {' and '.join(sorted(lower))} mixed precision, with the loss in fp32.")
    for group in groups:
        if len(group.precisions) > 1:
            found.append(f"{group.label} was trained in different precisions: {' and '.join(group.precisions)}.")
    return found


def circumstances(report: Report) -> dict[str, list[str]]:
    """Return every data set, length, machine and version that occurs among the finished runs."""
    results = _results(report)
    versions = (", ".join(f"{name} {number}" for name, number in r.get("versions", {}).items()) for r in results)
    found = {
        "Data": _data_names(report.runs),
        "Steps": distinct(_count(result.get("steps")) for result in results),
        "Test images": distinct(_count(result.get("examples_evaluated")) for result in results),
        "Hardware": distinct(_machine(result) for result in results if "hardware" in result),
        "Software": distinct(versions),
        "Commit": distinct(result.get("commit") for result in results),
    }
    unused = ("Data", "Test images") if _only_counts(report) else ()
    return {name: values for name, values in found.items() if values and name not in unused}


def _count(count: int | None) -> str:
    return f"{count:,}" if count else ""


def _machine(result: dict[str, Any]) -> str:
    hardware = result["hardware"]
    devices, threads = hardware.get("devices") or 1, hardware.get("threads")
    words = [f"{devices} × " * (devices != 1) + hardware.get("device", "")]
    words.append(isinstance(threads, int) and count_of(threads, "CPU thread"))
    if result.get("steps"):
        words.append(hardware.get("precision"))
        if result.get("batch_norm") and hardware.get("batch_norm_batch"):
            words.append(f"batch norm over {hardware['batch_norm_batch']} examples")
    return ", ".join(distinct(words))


def _results(report: Report) -> list[dict[str, Any]]:
    return [run.result for run in report.runs if run.result]
