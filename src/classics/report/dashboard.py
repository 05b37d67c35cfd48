"""An experiment's comparison workspace on Weights & Biases, built from the experiment's own file."""

import os
from typing import Any

import wandb
import wandb_workspaces.reports.v2 as panels
import wandb_workspaces.workspaces as workspaces

from classics.errors import UserError, one_line
from classics.experiment import Experiment, Panel
from classics.report.wording import Names

MAX_RUNS_SHOWN = 100


def workspace(experiment: Experiment, entity: str, project: str) -> workspaces.Workspace:
    """Build the workspace. Runs are grouped by budget and row, so each line is a mean over seeds, with their range."""
    names = Names(experiment.labels)
    bars = [
        panels.BarPlot(title=f"{names(metric)}: ours and the paper's", metrics=[metric, f"paper/{metric}"])
        for metric in experiment.columns
        if not {"@", "<"} & set(metric)  # those are read off a curve
    ]
    sections: dict[str, list[Any]] = {"Results": bars}
    shown, facts = set(), {key for row in experiment.rows.values() for key in row.facts}
    for name, figure in experiment.figures.items():
        for panel in figure.panels:
            if panel.x in facts:  # the experiment's file has these, and the runs do not
                continue
            for metric in panel.metrics:
                if (panel.kind, metric) not in shown:
                    shown.add((panel.kind, metric))
                    sections.setdefault(name, []).append(_panel(panel, metric, names(metric)))
    sections["Samples"] = [panels.MediaBrowser(title="Training images", media_keys=["samples/train"])]
    return workspaces.Workspace(
        entity=entity,
        project=project,
        name=experiment.name,
        sections=[workspaces.Section(name=name, panels=found, is_open=True) for name, found in sections.items()],
        settings=workspaces.WorkspaceSettings(max_runs=MAX_RUNS_SHOWN),
        runset_settings=workspaces.RunsetSettings(
            filters=[workspaces.Config("experiment") == experiment.name],
            groupby=[workspaces.Config("budget"), workspaces.Config("row")],
        ),
    )


def _panel(panel: Panel, metric: str, title: str) -> object:
    if panel.kind == "curves":
        return panels.LinePlot(
            title=title, x="Step", y=[metric], log_x=panel.log_x, groupby_aggfunc="mean", groupby_rangefunc="minmax"
        )
    if panel.kind == "points":
        x = panels.Config(panel.x) if "." in panel.x else panels.SummaryMetric(panel.x)
        return panels.ScatterPlot(title=f"{title} by {panel.x}", x=x, y=panels.SummaryMetric(metric))
    if panel.kind == "bars":
        return panels.BarPlot(title=title, metrics=[metric])
    return panels.MediaBrowser(title=title, media_keys=[f"figures/{metric}"])


def save(workspace: workspaces.Workspace) -> str:
    """Create the workspace on the server, and return its address."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    os.environ.setdefault("WANDB_SILENT", "true")
    if os.environ.get("WANDB_MODE", "online") != "online":
        raise UserError("A dashboard lives on the W&B server, but WANDB_MODE is not online. Try --dry-run.")
    try:
        workspace.entity = workspace.entity or wandb.Api().default_entity or ""
        return workspace.save().url
    except Exception as error:
        raise UserError(f"W&B did not take the workspace ({one_line(error)}). Have you run `wandb login`?") from error
