"""Compares the keys that a dashboard asks W&B for with those that runs log. Both are in W&B's own notation."""

import io
from unittest import mock

from PIL import Image

from classics import records, run_identity
from classics.config.schema import Config
from classics.report import dashboard, figures
from classics.training.loggers import hyperparameters
from classics.training.wandb_run import summary_of


def asked_for(spec):
    """The keys in a saved view: those of its panels, its filter and its grouping."""
    (runs,) = spec["section"]["runSets"]
    keys = [*runs["grouping"], *(each["key"] for each in runs["filters"]["filters"])]
    found = {f"{key['section']}:{key['name'].removesuffix('.value')}.value" for key in keys}
    for section in spec["section"]["panelBankConfig"]["sections"]:
        for panel in section["panels"]:
            config = panel["config"]
            if panel["viewType"] == "Scatter Plot":
                found |= {config["xAxis"], config["yAxis"]}
            else:
                place = "summary" if panel["viewType"] == "Bar Chart" else "history"
                found |= {f"{place}:{key}" for key in config.get("metrics") or config["mediaKeys"]}
    return found


def logged(stored_config, history, summary):
    return {
        *(f"config:{key}" for key in run_identity.flatten(stored_config)),
        *(f"history:{key}" for row in history for key in row),
        *(f"summary:{key}" for key, value in summary.items() if value is not None),
    }


def never_logged(experiment, folder):
    """The keys of the experiment's dashboard that none of the runs in `folder` would log. No client is started."""
    spec = dashboard.workspace(experiment, "team", "classics")._to_model().spec.model_dump(by_alias=True)
    missing, png = asked_for(spec), io.BytesIO()
    Image.new("L", (1, 1)).save(png, "png")
    for record in records.read_all(folder):
        config = Config.model_validate(record.config)
        with mock.patch.object(figures, "draw", return_value=png.getvalue()):  # only their names matter
            media = ["samples/train", *(f"figures/{name}" for name in figures.figures_of_run(record))]
        stored = {key: {"value": value} for key, value in hyperparameters(config, "").items()}
        missing -= logged(stored, [*record.rows, media], summary_of(record, config.origin.paper))
    return missing - {f"summary:paper/{metric}" for row in experiment.rows.values() for metric in row.paper}
