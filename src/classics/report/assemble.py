"""Reads a folder of runs into a report: an experiment's if it has a sweep.json, else an ad-hoc one."""

import shlex
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from classics import records
from classics.errors import UserError
from classics.experiment import Experiment, Figure, Panel, Row
from classics.files import read_json
from classics.records import Record
from classics.report.claims import Judgement, judge
from classics.report.group import Group
from classics.report.wording import headline
from classics.schema import Budget, Schema, checked

LEADING = ("recipe", "budget", "task._target_")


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


class _Planned(Schema):
    setting: str
    seeds: list[int]


class _Manifest(Schema):
    format: int
    budget: Budget
    command: str
    rows: dict[str, _Planned]
    experiment: Experiment


def from_folder(folder: Path) -> Report:
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    by_setting: dict[str, list[Record]] = defaultdict(list)
    for run in [Record.read(folder)] if (folder / records.CONFIG).exists() else records.read_all(folder):
        by_setting[records.digest(run.setting)].append(run)
    if (folder / records.SWEEP).exists():
        return _of_experiment(folder / records.SWEEP, by_setting)
    if not by_setting:
        inner = next(folder.glob(f"*/{records.SWEEP}"), None)
        hint = f" Did you mean {shlex.quote(str(inner.parent))}?" if inner else ""
        raise UserError(f"{folder} holds no run folders.{hint}")
    return _ad_hoc(folder.resolve().name, list(by_setting.values()))


def _of_experiment(path: Path, by_setting: dict[str, list[Record]]) -> Report:
    content = read_json(path)
    records.check_format(content, path)
    manifest = checked(_Manifest, content, path.name)
    experiment = manifest.experiment
    groups = {}
    for label in dict.fromkeys([*experiment.rows, *manifest.rows]):
        planned = manifest.rows.get(label, _Planned(setting="", seeds=[]))
        row = experiment.rows.get(label, Row(set=[]))
        groups[label] = Group(label, by_setting.get(planned.setting, []), row, planned.seeds)
    if added := [label for label in groups if label not in experiment.rows]:
        experiment.figures["other-rows"] = Figure.of_curves(
            "Rows that the experiment's file does not name.", added, experiment.columns
        )

    used = {planned.setting for planned in manifest.rows.values()}
    earlier = [run for group in groups.values() for run in group.runs if run.seed not in group.planned_seeds]
    return Report(
        experiment,
        groups,
        commands=list(dict.fromkeys([*_commands(earlier), manifest.command])),
        claims=[judge(claim, groups) for claim in experiment.claims],
        left_out=sum(len(runs) for setting, runs in by_setting.items() if setting not in used),
    )


def _ad_hoc(name: str, settings: list[list[Record]]) -> Report:
    first = [runs[0].setting for runs in settings]
    keys = dict.fromkeys(key for setting in first for key in setting)
    varied = [key for key in keys if any(setting.get(key) != first[0].get(key) for setting in first)]
    swept = _distinguishing(varied, first)
    settings.sort(key=lambda runs: [_order(runs[0].setting.get(key)) for key in swept])
    groups: dict[str, Group] = {}
    for runs in settings:
        values = {key: runs[0].setting.get(key) for key in swept}
        shown = {key: _short(key, value) for key, value in values.items() if value is not None}
        label = records.describe(shown) or str(runs[0].config.get("recipe") or "evaluate")
        if label in groups:  # as with classes of one name in two modules
            label += f" ({records.digest(runs[0].setting)[:6]})"
        groups[label] = Group(label, runs, swept=values)

    found = (headline(group.results[0]["metrics"]) for group in groups.values() if group.results)
    columns = list(dict.fromkeys(metric for metrics in found for metric in metrics)) or headline(())
    figures = {"curves": Figure.of_curves("Progress during training.", list(groups), columns)}
    for key in swept:
        x = "train_examples" if key == "data.train_size" else key
        lines: dict[str, list[str]] = defaultdict(list)
        for label, group in groups.items():
            if type(group.fact(x)) in (int, float):
                others = {other: _short(other, value) for other, value in group.swept.items() if other != key}
                lines[records.describe(others) or "all"].append(label)
        if any(len(line) > 1 for line in lines.values()):
            panels = [Panel(kind="points", x=x, metrics=[m], lines=lines) for m in reversed(columns[:2])]
            figures[f"by-{len(figures)}"] = Figure(caption=f"Final results against {key}.", panels=panels)

    # Built unchecked: the folder's name and the labels are the user's own, and name no file.
    experiment = Experiment.model_construct(
        name=name,
        title=f"Runs in {name}",
        about=f"Each row is one value of {', '.join(swept)}, averaged over its seeds." if swept else "",
        rows={},
        columns=columns,
        figures=figures,
    )
    return Report(experiment, groups, _commands([run for runs in settings for run in runs]))


def _distinguishing(varied: list[str], settings: list[dict[str, Any]]) -> list[str]:
    """The keys that vary, less those that only follow from others, such as a budget's steps."""
    chosen = [key for key in varied if key.startswith(("model.", "data.")) or key in LEADING]
    rest = sorted((key for key in varied if key not in chosen), key=lambda key: key.startswith("fingerprint."))

    def rows(keys: list[str]) -> int:
        return len({tuple(str(setting.get(key)) for key in keys) for setting in settings})

    for key in rest:
        if rows([*chosen, key]) > rows(chosen):
            chosen.append(key)
    return chosen


def _order(value: object) -> tuple[bool, float, str]:
    return value is None, value if isinstance(value, int | float) else 0, str(value)


def _short(key: str, value: object) -> object:
    return str(value)[:8] if key.startswith("fingerprint.") else value


def _commands(runs: list[Record]) -> list[str]:
    commands = (run.config.get("origin", {}).get("command") for run in runs)
    return list(dict.fromkeys(filter(None, commands)))
