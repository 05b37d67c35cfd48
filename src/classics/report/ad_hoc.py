"""Compares runs that belong to no experiment: a row for each setting, named by every key in which the rows differ."""

import json
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from classics import run_identity
from classics.experiment import Experiment
from classics.experiment.figure import Figure, Panel
from classics.records import Record
from classics.report.group import Group
from classics.report.wording import LONGEST_LABEL, columns_for, is_number

LEADING = ("recipe", "budget", "task._target_")
LENGTHS = ("steps", "epochs")  # two ways to state one thing

Setting = dict[str, Any]


def compare(name: str, by_setting: list[list[Record]]) -> tuple[Experiment, dict[str, Group]]:
    """Return the rows, and an experiment that holds their columns and figures."""
    settings = [_plain(run_identity.canonical(runs[0].setting)) for runs in by_setting]
    keys = _varied(settings)
    rows = [({key: each.get(key) for key in keys}, runs) for each, runs in zip(settings, by_setting, strict=True)]
    rows.sort(key=lambda row: list(map(_order, row[0].values())))
    labels = [_describe(values) or str(runs[0].config.get("recipe") or "evaluate") for values, runs in rows]
    if len(set(labels)) < len(labels) or max(map(len, labels)) > LONGEST_LABEL:
        labels = [f"{_letters(index)}: {label}" for index, label in enumerate(labels)]
    groups = {label: Group(label, runs, swept=values) for label, (values, runs) in zip(labels, rows, strict=True)}

    columns = columns_for([group.results[0]["metrics"] for group in groups.values() if group.results])
    figures = {"curves": Figure.of_curves("Progress during training.", labels, columns)}
    letters = letters_of(labels)
    shown = columns[:2] if columns[0].startswith("val/") else columns[1::-1]
    for key in keys:
        x = "train_examples" if key == "data.train_size" else key
        lines = _lines(key, [group for group in groups.values() if is_number(group.fact(x))], letters)
        if any(len(line) > 1 for line in lines.values()):
            panels = [Panel(kind="points", x=x, metrics=[metric], lines=lines) for metric in shown]
            caption = f"Final results against {key}. A line joins rows that differ in nothing else."
            figures[f"by-{len(figures)}"] = Figure(caption=caption, panels=panels)

    named = "the keys in the second table" if letters else ", ".join(keys)
    about = f"Each row is one value of {named}, averaged over its seeds." if keys else ""
    if len(keys) > 1:
        about += " A gap between two rows may come from any of the keys in which they differ."
    # Built unchecked: the folder's name and the labels are the user's own, and name no file.
    experiment = Experiment.model_construct(
        name=name, title=f"Runs in {name}", about=about, rows={}, columns=columns, figures=figures
    )
    return experiment, groups


def letters_of(labels: Sequence[str]) -> dict[str, str]:
    """Return each label's letter, if the labels were too long or too alike to go without."""
    letters = {label: _letters(index) for index, label in enumerate(labels)}
    return letters if all(label.startswith(f"{letter}: ") for label, letter in letters.items()) else {}


def _varied(settings: list[Setting]) -> list[str]:
    """Return the keys that differ, the model's and the data's first, less any fingerprint that a class explains."""

    def count(keys: Sequence[str]) -> int:
        return len({repr([setting.get(key) for key in keys]) for setting in settings})

    varied = [key for key in dict.fromkeys(key for setting in settings for key in setting) if count([key]) > 1]
    classes = [key for key in varied if key.endswith("._target_")]
    for fingerprint, causes in {"fingerprint.data": ["data._target_"], "fingerprint.source": classes}.items():
        if fingerprint in varied and count([*causes, fingerprint]) == count(causes):
            varied.remove(fingerprint)
    leading = [key for key in varied if key.startswith(("model.", "data.")) or key in LEADING]
    return leading + sorted((key for key in varied if key not in leading), key=lambda key: "fingerprint." in key)


def _lines(key: str, groups: list[Group], letters: dict[str, str]) -> dict[str, list[str]]:
    """Gather the rows that differ in `key` alone, each set under a name for the legend."""
    alike: dict[str, list[Group]] = defaultdict(list)
    same = LENGTHS if key in LENGTHS else (key,)

    def others(group: Group) -> Setting:
        return {other: value for other, value in group.swept.items() if other not in same}

    for group in groups:
        alike[repr(others(group))].append(group)
    lines = {}
    for members in alike.values():
        labels = [group.label for group in members]
        name = ", ".join(map(letters.__getitem__, labels)) if letters else _describe(others(members[0]))
        lines[name or ("all" if len(alike) == 1 else "the others")] = labels
    return lines


def _plain(setting: Setting) -> Setting:
    """Return the setting as JSON can hold it: a date or an infinity becomes text."""
    return json.loads(json.dumps(setting, default=str), parse_constant=str)


def _describe(values: Setting) -> str:
    shown = {key: value for key, value in values.items() if value is not None}
    return run_identity.describe({key: str(v)[:8] if key.startswith("fingerprint.") else v for key, v in shown.items()})


def _order(value: Any) -> tuple[bool, float, str]:
    return value is None, value if is_number(value) else 0, str(value)


def _letters(index: int) -> str:
    """Count as a spreadsheet's columns do: A to Z, then AA."""
    return (_letters(index // 26 - 1) if index >= 26 else "") + ascii_uppercase[index % 26]
