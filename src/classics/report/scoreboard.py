"""One page with every experiment's claims and their verdicts, computed from a folder of experiments' records."""

from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from classics import experiment as experiments
from classics import outputs, records
from classics.errors import UserError
from classics.report import assemble
from classics.report.assemble import Report
from classics.report.claims import Judgement
from classics.report.render import MARKDOWN
from classics.schema import BUDGETS

NAME = "README.md"
MARK = "<!-- Written by `classics scoreboard`."


def write(folder: Path) -> Path:
    """Write the page. An experiment may have several folders, and a claim takes the largest budget that decides it."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    outputs.check([page := folder / NAME], _is_scoreboard)
    reports: dict[str, dict[str, Report]] = defaultdict(dict)
    for path in sorted(folder.glob(f"*/{records.SWEEP}")):
        report = assemble.from_folder(path.parent)
        reports[report.experiment.name][path.parent.name] = report
    known = {name: experiments.load(path) for name, path in experiments.available().items()}
    shipped = set(known)
    known |= {name: next(iter(found.values())).experiment for name, found in reports.items() if name not in known}
    entries = [_entry(experiment, reports[name], name in shipped) for name, experiment in known.items()]
    tally = Counter(claim["verdict"] for entry in entries for claim in entry["claims"])
    text = MARKDOWN.get_template("scoreboard.md.jinja").render(entries=entries, tally=tally)
    outputs.write({page: f"{MARK} -->\n{text}"}, _is_scoreboard)
    return page


def _is_scoreboard(path: Path) -> bool:
    return path.read_bytes().startswith(MARK.encode())


def _entry(experiment: experiments.Experiment, reports: dict[str, Report], shipped: bool) -> dict[str, Any]:
    found: list[dict[str, Any]] = []
    for name, report in reports.items():
        changed = {label for label, each in report.groups.items() if each.is_changed or (shipped and not each.shipped)}
        counted = [one for one in report.claims if changed.isdisjoint(one.claim.rows)]
        withheld = any(report.groups[label].results for label in changed if label in experiment.rows)
        found.append(_conditions(report) | {"folder": name, "claims": counted, "changed": withheld})
    found = sorted(
        (each for each in found if each["budget"] in BUDGETS), key=lambda each: -BUDGETS.index(each["budget"])
    )
    claims, needed = [], set()
    for claim in experiment.claims:
        judged = [(one, each["budget"]) for each in found for one in each["claims"] if one.claim == claim]
        verdict, budget = _best(judged)
        so_far = [part.evidence for one, _ in judged for part in one.findings if part.row and part.verdict != "not run"]
        text = f"{claim.text} So far, {' '.join(so_far)}" if so_far and not budget else claim.text
        claims.append({"text": text, "verdict": verdict, "budget": budget or f"needs {claim.least_budget}"})
        needed |= set() if budget else {claim.least_budget}
    costs = {budget: experiment.budgets.get(budget, experiments.Scale()).cost for budget in BUDGETS if budget in needed}
    return {"name": experiment.name, "title": experiment.title, "found": found, "claims": claims, "costs": costs}


def _best(judged: list[tuple[Judgement, str]]) -> tuple[str, str]:
    """Return the first verdict that decides the claim, or else the first inconclusive one, with its budget."""
    verdicts = [(one.verdict, budget) for one, budget in judged if one.verdict != "not run"]
    return min(verdicts, key=lambda each: each[0] == "inconclusive", default=("not run", ""))


def _conditions(report: Report) -> dict[str, Any]:
    finished = [run for run in report.runs if run.result]
    seeds = sorted({len(group.results) for group in report.groups.values() if group.results})
    devices = (run.result["hardware"].get("device", "") for run in finished if run.result and "hardware" in run.result)
    return {
        "budget": finished[0].config.get("budget") if finished else None,
        "seeds": " or ".join(map(str, seeds)),
        "hardware": ", ".join(dict.fromkeys(devices)),
    }
