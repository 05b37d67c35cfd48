"""Reads a folder of runs into a report: an experiment's if it has a sweep.json, else an ad-hoc one."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from classics import experiment as experiments
from classics import records, run_identity
from classics.errors import UserError
from classics.experiment import Experiment, Row
from classics.experiment.figure import Figure
from classics.records import Record
from classics.report import ad_hoc, answer, manifest
from classics.report.claims import Judgement, judge
from classics.report.group import Group
from classics.report.manifest import Manifest, Planned
from classics.report.remainder import Remainder
from classics.report.wording import Names, validation_metric


@dataclass
class Report:
    experiment: Experiment
    groups: dict[str, Group]
    commands: list[str]
    claims: list[Judgement] = field(default_factory=list)
    left_out: int = 0  # runs in the folder that were made under other settings
    remainder: Remainder | None = None
    parts: dict[str, "Report"] = field(default_factory=dict)  # by folder, if it sets several reports side by side

    @property
    def runs(self) -> list[Record]:
        return [run for group in self.groups.values() for run in group.runs]

    @property
    def names(self) -> Names:
        return Names.of(self.runs, self.experiment.labels)

    @property
    def columns(self) -> list[str]:
        """The table's metrics: the experiment's, and the validation score of any row that has one."""
        validated = (validation_metric(group.results[0]["metrics"]) for group in self.groups.values() if group.results)
        return list(dict.fromkeys([*self.experiment.columns, *filter(None, validated)]))

    @property
    def answer(self) -> str:
        """The sentence that opens the report."""
        if self.parts:
            return " ".join(f"In {name}: {part.answer}" for name, part in self.parts.items())
        if self.claims:
            return answer.of_claims(self.claims, self.groups)
        return answer.of_rows(self.groups, self.names)


def from_folder(folder: Path) -> Report:
    runs = runs_in(folder)
    if (folder / records.SWEEP).exists():
        return of_experiment(manifest.read(folder), runs)
    return ad_hoc_report(folder.resolve().name, runs)


def runs_in(folder: Path) -> list[Record]:
    """Read a run folder, or those in a folder. Only an experiment's may hold none."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    runs = [Record.read(folder)] if records.is_run(folder) else records.read_all(folder)
    if not runs and not (folder / records.SWEEP).exists():
        inner = next(folder.glob(f"*/{records.SWEEP}"), None)
        hint = f" Did you mean {shlex.quote(str(inner.parent))}?" if inner else ""
        raise UserError(f"{folder} holds no run folders.{hint}")
    return runs


def ad_hoc_report(name: str, runs: Iterable[Record]) -> Report:
    experiment, groups = ad_hoc.compare(name, list(_by_setting(runs).values()))
    return Report(experiment, groups, _commands(run for group in groups.values() for run in group.runs))


def _by_setting(runs: Iterable[Record]) -> dict[str, list[Record]]:
    by_setting = defaultdict(list)
    for run in runs:
        by_setting[run_identity.digest(run_identity.canonical(run.setting))].append(run)
    return dict(by_setting)


def outline(sweep: Manifest) -> Experiment:
    """Return the experiment as its report shows it: with every addition, and a figure for rows that no file names."""
    experiment = sweep.whole
    if others := [label for label in sweep.all_rows if label not in experiment.rows]:
        caption = "Rows that the experiment's file does not name."
        experiment.figures["other-rows"] = Figure.of_curves(caption, others, experiment.columns)
    return experiment


def of_experiment(sweep: Manifest, found: Iterable[Record]) -> Report:
    experiment, rows, by_setting = outline(sweep), sweep.all_rows, _by_setting(found)
    # Early manifests know a setting by its digest as it was spelled.
    canonical = {run_identity.digest(run.setting): mark for mark, runs in by_setting.items() for run in runs}
    marks = {label: canonical.get(row.setting, row.setting) for label, row in rows.items()}
    shipped = _shipped_rows(sweep)
    groups: dict[str, Group] = {}
    for label in dict.fromkeys([*experiment.rows, *rows]):
        row = experiment.rows.get(label, Row(set=[]))
        runs, planned = by_setting.get(marks.get(label, ""), []), rows.get(label, Planned(setting="", seeds=[]))
        sources = [groups[source] for source in row.weights]
        groups[label] = Group(label, runs, row, planned, sources=sources, shipped=label in shipped)
        groups[label].names_weights = any(word.startswith("weights=") for word in (*experiment.set, *row.set))

    earlier = (run for group in groups.values() for run in group.runs if run.seed not in group.planned.seeds)
    commands = [*_commands(earlier), *(each.command for each in sweep.current), sweep.command]
    used = set(marks.values())
    left_out = sum(len(runs) for mark, runs in by_setting.items() if mark not in used)
    report = Report(experiment, groups, list(dict.fromkeys(commands)), left_out=left_out)
    report.remainder, names = Remainder(sweep, experiment, groups), report.names
    for claim in experiment.claims:
        judged = judge(claim, experiment, groups, names)
        if claim not in sweep.experiment.claims:  # a user's file has added it
            judged = replace(judged, basis="extension")
        if judged.verdict == "not run":
            judged = replace(judged, command=report.remainder.for_claim(claim))
        report.claims.append(judged)
    return report


def _shipped_rows(sweep: Manifest) -> set[str]:
    rows = set(sweep.experiment.rows) if sweep.is_shipped else set()
    if rows and sweep.holds_extension:
        rows &= experiments.load(experiments.find(sweep.experiment.name)).rows.keys()
    return rows


def _commands(runs: Iterable[Record]) -> list[str]:
    commands = (run.config.get("origin", {}).get("command") for run in runs)
    return list(dict.fromkeys(filter(None, commands)))
