"""Says under what conditions a report's numbers were made: its scope, its departures, and the machines."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from classics.records import Record
from classics.report.assemble import Report
from classics.report.wording import config_value


def distinct(values: Iterable[object]) -> list[str]:
    return list(dict.fromkeys(str(value) for value in values if value))


def scope(report: Report) -> str:
    """Return the sentence that says how far an experiment's finished runs stand for the paper's."""
    groups = [group for group in report.groups.values() if group.results]
    runs = [run for group in groups for run in group.runs if run.result]
    if not runs or not report.experiment.rows:
        return ""
    budget = ", ".join(distinct(run.config.get("budget") for run in runs))
    changed = any(group.is_changed for group in groups)
    as_shipped = all(group.shipped for group in groups) and not changed
    ending = " The command changed the recipe: see the departures." if changed else ""
    if not (trained := [run for run in runs if run.steps]):
        given = all("fingerprint.weights" in run.setting for run in runs)
        what = "on trained weights" if given else "without training"
        return f"Measured {what} with {_data(runs, 'examples_evaluated', 'test')}, at the {budget} budget.{ending}"
    if as_shipped and budget == "paper" and all(each.get("official_data") for g in groups for each in g.results):
        return "Trained at the paper's full budget."
    done = (
        f"Trained for {_span([run.steps for run in trained])} steps on {_data(trained, 'train_examples', 'training')}"
    )
    if as_shipped and budget != "paper":
        advice = "Compare which net beats which, not the numbers themselves."
        return f"{done}. That is the {budget} budget, far less than the paper's. {advice}"
    return f"{done}.{ending}"


def _span(counts: Sequence[int]) -> str:
    return " to ".join(dict.fromkeys(f"{count:,}" for count in (min(counts), max(counts))))


def _data_names(runs: Sequence[Record]) -> list[str]:
    return distinct(str(run.setting.get("data._target_", "")).rpartition(".")[2] for run in runs)


def _data(runs: Sequence[Record], field: str, split: str) -> str:
    names = " and ".join(_data_names(runs)) or "unnamed data"
    counts = [run.result[field] for run in runs if run.result and run.result.get(field)]
    return f"{names} ({_span(counts)} {split} images)" if counts else names


def departures(report: Report) -> list[str]:
    groups, found = report.groups.values(), []
    changed = distinct(f"{key}={config_value(value)}" for group in groups for key, value in group.changes.items())
    if changed and report.experiment.rows:
        found.append(f"The command changed the recipe: {', '.join(changed)}.")
    for size, wanted in sorted({pair for group in groups for pair in group.other_batches}):
        rows = ", ".join(group.label for group in groups if (size, wanted) in group.other_batches)
        found.append(f"Batch norm saw {size} examples in a pass, where the recipe has {wanted}: {rows}.")
    if not all(result.get("official_data", True) for result in _results(report)):
        found.append("The data differs from the official set.")
    found += distinct(text for run in report.runs for text in run.config.get("departures", {}).values())
    if lower := {precision for group in groups for precision in group.precisions} - {"fp32"}:
        found.append(f"Training used {' and '.join(sorted(lower))} mixed precision, with the loss in fp32.")
    for group in groups:
        if len(group.precisions) > 1:
            found.append(f"{group.label} was trained in different precisions: {' and '.join(group.precisions)}.")
    return found


def circumstances(report: Report) -> dict[str, list[str]]:
    """Return every data set, length, machine and version that occurs among the finished runs."""
    results = _results(report)
    machine, training = (
        "{device}: {devices} × {threads} thread(s) per run",
        ", {precision}, batch norm over {batch_norm_batch}",
    )
    machines = (
        (machine + training * bool(result.get("steps"))).format_map(Counter(result["hardware"]))
        for result in results
        if "hardware" in result
    )
    versions = (", ".join(f"{name} {number}" for name, number in r.get("versions", {}).items()) for r in results)
    found = {
        "Data": _data_names(report.runs),
        "Steps": distinct(result.get("steps") for result in results),
        "Test images": distinct(result.get("examples_evaluated") for result in results),
        "Hardware": distinct(machines),
        "Software": distinct(versions),
        "Commit": distinct(result.get("commit") for result in results),
    }
    return {name: values for name, values in found.items() if values}


def _results(report: Report) -> list[dict[str, Any]]:
    return [run.result for run in report.runs if run.result]
