"""One page with every experiment's claims and their verdicts, computed from a folder of experiments' records."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from classics import experiment as experiments
from classics import records
from classics.errors import UserError
from classics.files import write_text
from classics.report import assemble
from classics.report.assemble import Report
from classics.report.render import MARKDOWN
from classics.schema import BUDGETS

NAME = "README.md"
FIRST_LINE = "<!-- Written by `classics scoreboard`. Edits will be lost. -->"


def write(folder: Path) -> Path:
    """An experiment may have several folders, such as one for each budget. A claim takes the largest that judges it."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    if (page := folder / NAME).exists() and not page.read_bytes().startswith(FIRST_LINE.encode()):
        raise UserError(f"{page} was not written by `classics scoreboard`. Move it away first.")
    reports: dict[str, dict[str, Report]] = defaultdict(dict)
    for path in sorted(folder.glob(f"*/{records.SWEEP}")):
        report = assemble.from_folder(path.parent)
        reports[report.experiment.name][path.parent.name] = report
    known = {name: experiments.load(path) for name, path in experiments.available().items()}
    known |= {name: next(iter(found.values())).experiment for name, found in reports.items() if name not in known}
    entries = [_entry(experiment, reports[name]) for name, experiment in known.items()]
    tally = Counter(claim["verdict"] for entry in entries for claim in entry["claims"])
    write_text(
        page, f"{FIRST_LINE}\n" + MARKDOWN.get_template("scoreboard.md.jinja").render(entries=entries, tally=tally)
    )
    return page


def _entry(experiment: experiments.Experiment, reports: dict[str, Report]) -> dict[str, Any]:
    found: list[dict[str, Any]] = [
        _conditions(report) | {"folder": name, "report": report} for name, report in reports.items()
    ]
    found = sorted(
        (each for each in found if each["budget"] in BUDGETS), key=lambda each: -BUDGETS.index(each["budget"])
    )
    claims, needed = [], set()
    for claim in experiment.claims:
        judged = [(one, each["budget"]) for each in found for one in each["report"].claims if one.claim == claim]
        verdict, budget = next(((one.verdict, at) for one, at in judged if one.verdict != "not run"), ("not run", ""))
        so_far = [part.evidence for one, _ in judged for part in one.findings if part.row and part.verdict != "not run"]
        text = f"{claim.text} So far, {' '.join(so_far)}" if so_far and not budget else claim.text
        claims.append({"text": text, "verdict": verdict, "budget": budget or f"needs {claim.least_budget}"})
        needed |= set() if budget else {claim.least_budget}
    costs = {budget: experiment.budgets.get(budget, experiments.Scale()).cost for budget in BUDGETS if budget in needed}
    return {"name": experiment.name, "title": experiment.title, "found": found, "claims": claims, "costs": costs}


def _conditions(report: Report) -> dict[str, Any]:
    finished = [run for run in report.runs if run.result]
    seeds = sorted({len(group.results) for group in report.groups.values() if group.results})
    devices = (run.result["hardware"]["device"] for run in finished if run.result and "hardware" in run.result)
    return {
        "budget": finished[0].config.get("budget") if finished else None,
        "seeds": " or ".join(map(str, seeds)),
        "hardware": ", ".join(dict.fromkeys(devices)),
    }
