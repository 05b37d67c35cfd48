"""One report over several folders."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from classics import records
from classics.experiment import Experiment
from classics.experiment.figure import Figure
from classics.report import assemble, manifest
from classics.report.assemble import Report
from classics.report.manifest import Manifest
from classics.report.wording import shared_start


def from_folders(folders: Sequence[Path]) -> Report:
    """Pool folders of plain runs, or of one experiment under the same conditions. Set any others side by side."""
    folders = list({folder.resolve(): folder for folder in folders}.values())
    if len(folders) == 1:
        return assemble.from_folder(folders[0])
    runs = [run for folder in folders for run in assemble.runs_in(folder)]
    sweeps = [manifest.read(folder) for folder in folders if (folder / records.SWEEP).exists()]
    names = _short_names(folders)
    if not sweeps:
        return assemble.ad_hoc_report(", ".join(names), runs)
    if len(sweeps) == len(folders) and (pooled := _pooled(sweeps)):
        report = assemble.of_experiment(pooled, runs)
        return replace(report, commands=list(dict.fromkeys([*report.commands, *(each.command for each in sweeps)])))
    return _side_by_side({name: assemble.from_folder(folder) for name, folder in zip(names, folders, strict=True)})


def _short_names(folders: Sequence[Path]) -> list[str]:
    """Name each folder by its path, less the beginning and the end that all of them share."""
    paths = [folder.resolve().parts for folder in folders]
    shortest = min(map(len, paths))
    start = min(shared_start(paths), shortest - 1)
    end = min(shared_start([path[::-1] for path in paths]), shortest - start - 1)
    return ["/".join(path[start : len(path) - end]) for path in paths]


def _pooled(sweeps: Sequence[Manifest]) -> Manifest | None:
    """Return one manifest for all, if they are of one experiment and no row means two things."""
    first = sweeps[0].model_copy(deep=True)
    for sweep in sweeps[1:]:
        if (sweep.experiment, sweep.budget, sweep.overrides) != (first.experiment, first.budget, first.overrides):
            return None
        known = first.all_rows
        for label, row in sweep.all_rows.items():
            if label in known and known[label].setting != row.setting:
                return None
            if label in known:
                known[label].seeds = sorted({*known[label].seeds, *row.seeds})
        first.rows = sweep.rows | first.rows
        ours = [each.extension for each in first.additions.values()]
        theirs = {file: each for file, each in sweep.additions.items() if each.extension not in ours}
        first.additions |= {f"{len(ours)}/{file}": each for file, each in theirs.items()}
    return first


def _side_by_side(reports: dict[str, Report]) -> Report:
    """Join reports without mixing their runs: every row, claim and figure carries its folder's name."""
    experiments = [report.experiment for report in reports.values()]
    joined = Report(
        Experiment.model_construct(
            name=", ".join(reports),
            title=" ".join(dict.fromkeys(each.title for each in experiments)),
            source="; ".join(dict.fromkeys(each.source for each in experiments if each.source)),
            revised=" ".join(dict.fromkeys(each.revised for each in experiments if each.revised)),
            columns=list(dict.fromkeys(column for each in experiments for column in each.columns)),
            labels={key: label for each in experiments for key, label in each.labels.items()},
            rows={},
            figures={},
        ),
        groups={},
        commands=list(dict.fromkeys(command for report in reports.values() for command in report.commands)),
        left_out=sum(report.left_out for report in reports.values()),
        parts=reports,
    )
    for index, (name, report) in enumerate(reports.items(), 1):
        labels = {label: f"{label} ({name})" for label in report.groups}
        for label, group in report.groups.items():
            row = group.row.model_copy(update={"baseline": labels.get(group.row.baseline or "")})
            joined.groups[labels[label]] = replace(group, label=labels[label], row=row, swept={})
        for judged in report.claims:
            claim = judged.claim.model_copy(update={"source": ", ".join(filter(None, [judged.claim.source, name]))})
            findings = [replace(finding, row=labels.get(finding.row or "")) for finding in judged.findings]
            joined.claims.append(replace(judged, claim=claim, findings=findings))
        prefix = re.sub(r"\W+", "-", name, flags=re.ASCII).strip("-")[:40]
        for file, figure in report.experiment.figures.items():
            joined.experiment.figures[f"{index}-{prefix}-{file}"] = _renamed(figure, labels, name)
    return joined


def _renamed(figure: Figure, labels: dict[str, str], folder: str) -> Figure:
    figure = figure.model_copy(deep=True, update={"caption": f"{folder}: {figure.caption}"})
    for panel in figure.panels:
        panel.reference = {labels[name] if name in panel.rows else name: each for name, each in panel.reference.items()}
        panel.rows, panel.dashed = [labels[row] for row in panel.rows], [labels[row] for row in panel.dashed]
        panel.lines = {name: [labels[row] for row in rows] for name, rows in panel.lines.items()}
    return figure
