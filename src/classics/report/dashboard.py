"""An experiment's comparison workspace on Weights & Biases, built from the experiment's own file."""

import os
from contextlib import suppress
from typing import Any

import wandb
import wandb_workspaces.reports.v2 as panels
import wandb_workspaces.workspaces as workspaces

from classics import run_identity
from classics.errors import UserError, one_line
from classics.experiment import Experiment
from classics.experiment.figure import Panel
from classics.report.wording import Names

MAX_RUNS_SHOWN = 100
# The numbers of result.json that a run adds to its summary. Any other x of a panel is a config key.
SUMMARY_FACTS = ("params", "multiply_adds", "depth", "train_examples", "examples_evaluated", "examples_per_second")


def workspace(experiment: Experiment, entity: str, project: str) -> workspaces.Workspace:
    """Build the workspace. Runs are grouped by budget and row, so each line is a mean over seeds, with their range."""
    names, rows = Names(experiment.labels), experiment.rows.values()
    published = {metric for row in rows for metric in row.paper}
    sections: dict[str, list[Any]] = {"Results": []}
    for metric in filter(_is_logged, experiment.columns):
        if metric in published:
            bars = panels.BarPlot(title=f"{names(metric)}: ours and the paper's", metrics=[metric, f"paper/{metric}"])
        else:
            bars = panels.BarPlot(title=names(metric), metrics=[metric])
        sections["Results"].append(bars)
    shown, facts = set(), {key for row in rows for key in row.facts}
    for name, figure in experiment.figures.items():
        for panel in figure.panels:
            if panel.x in facts:  # the experiment's file has these, and the runs do not
                continue
            for metric in filter(_is_logged, panel.metrics):
                if (key := (panel.kind, metric, panel.x if panel.kind == "points" else "")) not in shown:
                    shown.add(key)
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


def _is_logged(metric: str) -> bool:
    """Whether runs log this metric. Those such as 'train/error<25' are read off a curve, by reports only."""
    return not {"@", "<"} & set(metric)


def _panel(panel: Panel, metric: str, title: str) -> object:
    if panel.kind == "curves":
        return panels.LinePlot(
            title=title, x="Step", y=[metric], log_x=panel.log_x, groupby_aggfunc="mean", groupby_rangefunc="minmax"
        )
    if panel.kind == "points":
        x = panels.SummaryMetric(panel.x) if panel.x in SUMMARY_FACTS else panels.Config(panel.x)
        return panels.ScatterPlot(title=f"{title} by {panel.x}", x=x, y=panels.SummaryMetric(metric))
    if panel.kind == "bars":
        return panels.BarPlot(title=title, metrics=[metric])
    return panels.MediaBrowser(title=title, media_keys=[f"figures/{metric}"])


def save(workspace: workspaces.Workspace) -> str:
    """Create the workspace on the server, or update the one that was saved before, and return its address."""
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    os.environ.setdefault("WANDB_SILENT", "true")
    if os.environ.get("WANDB_MODE", "online") != "online":
        raise UserError("A dashboard lives on the W&B server, but WANDB_MODE is not online. Try --dry-run.")
    try:
        workspace.entity = workspace.entity or wandb.Api().default_entity or ""
        # The client gives each new view a random name. With a fixed one, the view can be found again.
        workspace._internal_name = f"nw-{run_identity.digest([workspace.entity, workspace.project, workspace.name])}-v"
        with suppress(ValueError):  # there is no such view yet
            workspace._internal_id = workspaces.Workspace.from_url(workspace.url)._internal_id
        return workspace.save().url
    except Exception as error:
        raise UserError(f"W&B did not take the workspace ({one_line(error)}). Have you run `wandb login`?") from error
