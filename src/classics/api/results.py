"""`classics.read`, and the report that the functions return. Neither loads torch."""

from collections.abc import Sequence
from functools import cached_property
from html import escape
from pathlib import Path

import pandas as pd

from classics import records
from classics.records import Record
from classics.report import assemble, combine, page, render, table

CLAIM_COLUMNS = ["text", "verdict", "basis", "evidence", "source", "metric"]
FACTS = ("steps", "params", "multiply_adds", "train_examples", "examples_per_second")
# The page has styles of its own, which a frame keeps from the notebook's. The frame then takes the page's height.
FRAME = (
    '<iframe srcdoc="{page}" style="width: 100%; height: 700px; border: 0; background: white" '
    "onload=\"this.style.height = this.contentDocument.documentElement.scrollHeight + 'px'\"></iframe>"
)


class Report:
    """Results of runs. `claims`, `table`, `runs` and `curves` are DataFrames, and a notebook shows the page."""

    def __init__(self, content: assemble.Report, folder: Path) -> None:
        self._content, self.folder = content, folder

    @classmethod
    def of_runs(cls, folders: Sequence[Path]) -> "Report":
        """Compare these runs alone, whatever else lies beside them. Those that have not begun are left out."""
        runs = [Record.read(folder) for folder in folders if (folder / records.CONFIG).exists()]
        return cls(
            assemble.ad_hoc_report(folders[0].parent.name, runs), folders[0] if len(folders) == 1 else folders[0].parent
        )

    @cached_property
    def claims(self) -> pd.DataFrame:
        """One line for each claim, with its verdict and the evidence for that."""
        claims = page.content(self._content)["claims"]
        return pd.DataFrame([each | {"evidence": " ".join(each["evidence"])} for each in claims], columns=CLAIM_COLUMNS)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One line for each row, by its label, with each metric's mean and spread over the seeds, as in table.csv."""
        return pd.DataFrame(table.flat(table.rows(self._content))).set_index("label")

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One line for each run: its row, seed, status, folder, final metrics, size, and the keys of its config."""
        lines = [
            {"row": label, "seed": run.seed, "status": run.status, "folder": str(run.folder)}
            | (run.result or {}).get("metrics", {})
            | {key: value for key, value in run.setting.items() if not key.startswith("fingerprint.")}
            | {name: run.result.get(name) for name in FACTS if run.result}
            for label, run in self._labelled()
        ]
        return pd.DataFrame(lines, columns=None if lines else ["row", "seed", "status", "folder"])

    @cached_property
    def curves(self) -> pd.DataFrame:
        """One line for each logged step of each run, as in its metrics.csv."""
        lines = [{"row": label, "seed": run.seed} | line for label, run in self._labelled() for line in run.rows]
        return pd.DataFrame(lines, columns=None if lines else ["row", "seed", "step"]).astype({"step": int})

    def save(self, folder: str | Path) -> Path:
        """Write the report's files as `classics report` does, and return the path of its page."""
        render.write(self._content, folder := Path(folder).expanduser(), pdf=True)
        return folder / "report.html"

    def _labelled(self) -> list[tuple[str, Record]]:
        return [(label, run) for label, group in self._content.groups.items() for run in group.runs]

    def _repr_html_(self) -> str:
        return FRAME.format(page=escape(render.html(self._content)))

    def __repr__(self) -> str:
        columns = self._content.experiment.columns
        shown = [name for name in self.table if name in ("status", "seeds") or name.removesuffix(".mean") in columns]
        verdicts = (f"{claim.verdict:<13} {claim.text}" for claim in self._content.claims)
        return "\n".join([self._content.experiment.title, self.table[shown].to_string(), *verdicts])


def read(folder: str | Path, *others: str | Path) -> Report:
    """Return the report of an experiment's folder, a sweep's or one run's, or of several. It writes nothing."""
    folders = [Path(each).expanduser() for each in (folder, *others)]
    return Report(combine.from_folders(folders), folders[0])
