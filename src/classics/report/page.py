"""What a report says: the content of report.json, and all else that its pages show."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from classics.experiment import Scale
from classics.records import FORMAT
from classics.report import conditions, table
from classics.report.assemble import Report
from classics.report.basis import MEANINGS
from classics.report.claims import VERDICTS, Judgement
from classics.report.conditions import distinct
from classics.report.statistics import LEVEL, MIN_SEEDS
from classics.report.wording import NATS, count_of, listed


def content(report: Report) -> dict[str, Any]:
    """Return what report.json holds, but for what it says of the other files."""
    return {
        "format": FORMAT,
        "experiment": report.experiment.name,
        "title": report.experiment.title,
        "answer": report.answer,
        "budget": ", ".join(distinct(run.config.get("budget") for run in report.runs)),
        "scope": conditions.scope(report),
        "revised": report.experiment.revised,
        "claims": list(map(_claim, report.claims)),
        "rows": table.rows(report),
        "departures": conditions.departures(report),
        "commands": report.commands,
        "conditions": conditions.circumstances(report),
    }


def _claim(judged: Judgement) -> dict[str, Any]:
    return {
        "text": judged.text,
        "verdict": judged.verdict,
        "basis": judged.basis,
        "of_single_nets": judged.of_single_nets,
        "evidence": judged.evidence,
        "source": judged.claim.source,
        "metric": judged.claim.metric,
        "least_budget": judged.claim.least_budget,
        "revised": judged.claim.revised,
        "command": judged.command,
    }


def tally(claims: Sequence[Judgement]) -> str:
    counts = Counter(map(shown_verdict, claims))
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in (*VERDICTS, "partly run") if counts[verdict])


def shown_verdict(judged: Judgement) -> str:
    return "partly run" if judged.verdict == "not run" and judged.is_begun else judged.verdict


def context(report: Report, content: dict[str, Any]) -> dict[str, Any]:
    """Return what the templates need besides the content and the figures."""
    experiment = report.experiment
    rows = [row for row in content["rows"] if row["status"] != "not run"]
    absent = [row["label"] for row in content["rows"] if row["status"] == "not run"]
    begun = [judged for judged in report.claims if judged.is_begun]
    papers, others = ([each for each in begun if (each.basis == "extension") == ours] for ours in (False, True))
    is_mixed = any(each.basis != "extension" for each in report.claims)
    sections = {"The paper's claims": papers, "Claims beyond the paper" if is_mixed else "Claims": others}
    results = table.as_cells(rows, report.columns, report.names) if rows else []
    return {
        "about": experiment.about,
        "source": experiment.source,
        "adapted": conditions.adapted(report),
        "sections": {f"{name}: {tally(claims)}": claims for name, claims in sections.items() if claims},
        "shown_verdict": shown_verdict,
        "waiting": _waiting(report),
        "waiting_title": _waiting_title(len(report.claims) - len(begun), len(absent)),
        "absent": listed(absent),
        "absent_command": report.remainder.for_rows(absent) if absent and report.remainder else "",
        "tables": [columns for columns in (results, table.differences(rows) if rows else []) if columns],
        "has_paper": any(heading == "Paper" for heading, _ in results),
        "table_key": _table_key(report, rows, results),
        "notes": {each.label: each.row.note for each in report.groups.values() if each.row.note and each.runs},
        "failures": {
            run.folder.name: run.failure.get("message", "") for run in report.runs if run.failure and not run.result
        },
        "left_out": report.left_out,
        "tests": {finding.test for judged in begun for finding in judged.findings},
        "bases": {basis: MEANINGS[basis] for basis in MEANINGS if any(each.basis == basis for each in begun)},
        "level": f"{LEVEL:.0%}",
        "min_seeds": MIN_SEEDS,
    }


def _waiting(report: Report) -> list[dict[str, Any]]:
    """Gather the claims that have not been begun under the command that would run them."""
    by_command = defaultdict(list)
    for judged in report.claims:
        if not judged.is_begun:
            by_command[judged.command].append(judged)
    return [
        {"command": command, "cost": _cost(report, command), "claims": each} for command, each in by_command.items()
    ]


def _cost(report: Report, command: str) -> str:
    """Return the file's estimate for a command that runs one whole budget."""
    scales = report.experiment.budgets.items()
    return next((scale for budget, scale in scales if command.endswith(f" budget={budget}")), Scale()).cost


def _waiting_title(claims: int, rows: int) -> str:
    parts = [count_of(count, noun) for count, noun in ((claims, "claim"), (rows, "row")) if count]
    return f"Not run: {listed(parts)}" if parts else ""


def _table_key(report: Report, rows: Sequence[dict[str, Any]], columns: table.Columns) -> str:
    """Explain the table, in those sentences that are true of it."""
    cells = " ".join(cell for _, cells in columns for cell in cells)
    shown = [metric for metric in report.columns if any(row["metrics"][metric]["values"] for row in rows)]
    trained = [group for group in report.groups.values() if group.results and group.is_trained]
    compared = [group for group in trained if group.row.paper]
    sentences = {
        "Mean ± standard deviation over seeds.": "±" in cells,
        "Training error is that of the training batches in the last tenth of the run.": "train/error" in shown
        and trained
        and not any(group.fact("eval.on_train") for group in trained),
        "Bounds and log-likelihoods are in nats per image, and higher is better.": any(
            metric.partition("/")[2].partition("@")[0] in NATS for metric in shown
        ),
        "The paper's numbers come from its own data and full training.": any(
            group.shortfall("paper") for group in compared
        ),
        "≈ marks a number that was read off one of the paper's plots.": "≈" in cells,
        "> marks a level that a seed never reached, so the true number is higher.": "> " in cells,
        "The best row is chosen by validation alone.": any(row.get("best") for row in rows),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
