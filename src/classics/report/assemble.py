"""Reads a folder of runs into a report: an experiment's if it has a sweep.json, else an ad-hoc one."""

import shlex
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from classics import experiment as experiments
from classics import records
from classics.errors import UserError
from classics.experiment import Experiment, Row
from classics.experiment.figure import Figure
from classics.records import Record
from classics.report import ad_hoc, manifest
from classics.report.claims import Judgement, judge
from classics.report.group import Group
from classics.report.manifest import Manifest, Planned
from classics.report.wording import Names


@dataclass
class Report:
    experiment: Experiment
    groups: dict[str, Group]
    commands: list[str]
    claims: list[Judgement] = field(default_factory=list)
    left_out: int = 0  # runs in the folder that were made under other settings

    @property
    def runs(self) -> list[Record]:
        return [run for group in self.groups.values() for run in group.runs]

    @property
    def names(self) -> Names:
        return Names.of(self.runs, self.experiment.labels)


def from_folder(folder: Path) -> Report:
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    by_setting: dict[str, list[Record]] = defaultdict(list)
    for run in [Record.read(folder)] if records.is_run(folder) else records.read_all(folder):
        by_setting[records.digest(records.canonical(run.setting))].append(run)
    if (folder / records.SWEEP).exists():
        return _of_experiment(manifest.read(folder), by_setting)
    if not by_setting:
        inner = next(folder.glob(f"*/{records.SWEEP}"), None)
        hint = f" Did you mean {shlex.quote(str(inner.parent))}?" if inner else ""
        raise UserError(f"{folder} holds no run folders.{hint}")
    experiment, groups = ad_hoc.compare(folder.resolve().name, list(by_setting.values()))
    return Report(experiment, groups, _commands(run for group in groups.values() for run in group.runs))


def outline(sweep: Manifest) -> Experiment:
    """Return the experiment as its report shows it: with every addition, and a figure for rows that no file names."""
    experiment = sweep.whole
    if others := [label for label in sweep.all_rows if label not in experiment.rows]:
        caption = "Rows that the experiment's file does not name."
        experiment.figures["other-rows"] = Figure.of_curves(caption, others, experiment.columns)
    return experiment


def _of_experiment(sweep: Manifest, by_setting: dict[str, list[Record]]) -> Report:
    experiment, rows = outline(sweep), sweep.all_rows
    # Early manifests know a setting by its digest as it was spelled.
    canonical = {records.digest(run.setting): mark for mark, runs in by_setting.items() for run in runs}
    marks = {label: canonical.get(row.setting, row.setting) for label, row in rows.items()}
    shipped = _shipped_rows(sweep)
    groups: dict[str, Group] = {}
    for label in dict.fromkeys([*experiment.rows, *rows]):
        row = experiment.rows.get(label, Row(set=[]))
        runs, planned = by_setting.get(marks.get(label, ""), []), rows.get(label, Planned(setting="", seeds=[]))
        sources = [groups[source] for source in row.weights]
        groups[label] = Group(label, runs, row, planned, sources=sources, shipped=label in shipped)

    earlier = (run for group in groups.values() for run in group.runs if run.seed not in group.planned.seeds)
    commands = [*_commands(earlier), *(each.command for each in sweep.current), sweep.command]
    used = set(marks.values())
    left_out = sum(len(runs) for mark, runs in by_setting.items() if mark not in used)
    report = Report(experiment, groups, list(dict.fromkeys(commands)), left_out=left_out)
    names = report.names
    report.claims = [judge(claim, groups, names) for claim in experiment.claims]
    return report


def _shipped_rows(sweep: Manifest) -> set[str]:
    rows = set(sweep.experiment.rows) if sweep.is_shipped else set()
    if rows and sweep.holds_extension:
        rows &= experiments.load(experiments.find(sweep.experiment.name)).rows.keys()
    return rows


def _commands(runs: Iterable[Record]) -> list[str]:
    commands = (run.config.get("origin", {}).get("command") for run in runs)
    return list(dict.fromkeys(filter(None, commands)))
