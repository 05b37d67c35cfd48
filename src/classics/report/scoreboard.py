"""One page with every experiment's claims and their verdicts, computed from a folder of experiments' records."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from classics import experiment as experiments
from classics import outputs, records
from classics.errors import UserError
from classics.experiment import Experiment, Scale
from classics.experiment.claim import Claim
from classics.report import assemble, remainder
from classics.report.assemble import Report
from classics.report.basis import BASES, MEANINGS, Basis
from classics.report.claims import VERDICTS, Judgement
from classics.report.conditions import distinct
from classics.report.render import MARKDOWN
from classics.schema import BUDGETS, Budget

NAME = "README.md"
MARK = "<!-- Written by `classics scoreboard`."
PAPERS = ("AlexNet", "VGG", "GoogLeNet", "ResNet", "DenseNet", "ViT", "VAE", "DDPM")  # in the order of the page
NO_PAPER = "Other experiments"
PROSE = {"answer", "source", "paper", "revised", "ours", "scaled_down"}  # the keys of a claim that no test reads


@dataclass(frozen=True)
class _Folder:
    name: str
    report: Report
    budget: Budget
    withheld: set[str]  # the rows with a changed recipe, or that a user added

    @property
    def hardware(self) -> str:
        results = (result for group in self.report.groups.values() for result in group.results)
        return ", ".join(distinct(result.get("hardware", {}).get("device") for result in results))

    @property
    def has_withheld(self) -> bool:
        return any(self.report.groups[label].results for label in self.withheld)


@dataclass(frozen=True)
class _Line:
    """A claim, with its leading verdict on each basis."""

    claim: Claim
    paper: str
    is_extension: bool
    verdicts: list[Judgement]
    is_begun: bool


@dataclass(frozen=True)
class _Entry:
    experiment: Experiment
    folders: list[_Folder]
    lines: list[_Line]

    @property
    def commands(self) -> dict[str, str]:
        """The commands that would run the claims without a verdict, each with its cost if that is known."""
        experiment = self.experiment
        rows: dict[tuple[Budget, bool], list[str]] = defaultdict(list)
        for line in self.lines:
            if not line.verdicts:
                budget = remainder.least_budget(experiment, line.claim)
                beyond = remainder.beyond_budget(experiment, budget, line.claim.rows)
                rows[budget, bool(beyond)] += beyond
        return {
            remainder.command(experiment.name, budget, distinct(named)): ""
            if named
            else experiment.budgets.get(budget, Scale()).cost
            for (budget, _), named in rows.items()
        }


def write(folder: Path) -> Path:
    """Write the page. An experiment may have several folders, and a claim a verdict on each basis."""
    if not folder.is_dir():
        raise UserError(f"There is no folder {folder}.")
    outputs.check([page := folder / NAME], _is_scoreboard)
    reports: dict[str, dict[str, Report]] = defaultdict(dict)
    for path in sorted(folder.glob(f"*/{records.SWEEP}")):
        report = assemble.from_folder(path.parent)
        reports[report.experiment.name][path.parent.name] = report
    shipped = {name: experiments.load(path) for name, path in experiments.available().items()}
    known = shipped | {
        name: next(iter(found.values())).experiment for name, found in reports.items() if name not in shipped
    }
    entries = [_entry(experiment, reports[name], name in shipped) for name, experiment in known.items()]
    lines = [line for entry in entries for line in entry.lines]
    by_paper = {
        paper: sorted(
            (each for each in entries if (each.experiment.paper or NO_PAPER) == paper),
            key=lambda each: not each.folders,
        )
        for paper in _in_order(each.experiment.paper or NO_PAPER for each in entries)
    }
    own = [line for line in lines if not line.is_extension]
    text = MARKDOWN.get_template("scoreboard.md.jinja").render(
        bases={basis: MEANINGS[basis] for basis in BASES if basis != "extension"},
        papers={
            paper: [line for line in own if line.paper == paper] for paper in _in_order(line.paper for line in own)
        },
        extensions=[line for line in lines if line.is_extension],
        by_paper=by_paper,
        tally=_tally,
    )
    outputs.write({page: f"{MARK} -->\n{text}"}, _is_scoreboard)
    return page


def _is_scoreboard(path: Path) -> bool:
    return path.read_bytes().startswith(MARK.encode())


def _in_order(papers: Iterable[str]) -> list[str]:
    return sorted(
        set(papers), key=lambda name: (PAPERS.index(name) if name in PAPERS else len(PAPERS), name == NO_PAPER, name)
    )


def _tally(lines: Sequence[_Line], basis: Basis) -> str:
    counts = Counter(judged.verdict for line in lines for judged in line.verdicts if judged.basis == basis)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict])


def _entry(experiment: Experiment, reports: dict[str, Report], shipped: bool) -> _Entry:
    folders = []
    for name, report in reports.items():
        budget = next((run.config.get("budget") for run in report.runs if run.result), None)
        withheld = {label for label, each in report.groups.items() if each.is_changed or (shipped and not each.shipped)}
        if budget in BUDGETS:
            folders.append(_Folder(name, report, budget, withheld))
    folders.sort(key=lambda each: -BUDGETS.index(each.budget))
    return _Entry(experiment, folders, [_line(claim, experiment, folders, shipped) for claim in experiment.claims])


def _line(claim: Claim, experiment: Experiment, folders: Sequence[_Folder], shipped: bool) -> _Line:
    is_extension = claim.ours or experiment.ours or not shipped
    found = [
        (judged, folder.budget)
        for folder in folders
        for judged in folder.report.claims
        if judged.claim.model_dump(exclude=PROSE) == claim.model_dump(exclude=PROSE)
        and folder.withheld.isdisjoint(claim.rows)
    ]
    leading: dict[Basis, Judgement] = {}
    for judged, _ in sorted(found, key=lambda each: _rank(*each)):
        basis = "extension" if is_extension else judged.basis
        if basis == "paper" and (claim.scaled_down or experiment.scaled_down):  # the records' copy may not say so yet
            basis = "scaled down"
        if judged.verdict != "not run":
            leading.setdefault(basis, replace(judged, basis=basis))
    verdicts = sorted(leading.values(), key=lambda each: (each.verdict == "inconclusive", BASES.index(each.basis)))
    is_begun = any(judged.is_begun for judged, _ in found)
    return _Line(claim, claim.paper or experiment.paper or NO_PAPER, is_extension, verdicts, is_begun)


def _rank(judged: Judgement, budget: Budget) -> tuple[bool, int, bool, bool]:
    """Order the verdicts on one basis: a decided one first, then the larger budget, then seeds before single nets."""
    return (
        judged.verdict == "inconclusive",
        -BUDGETS.index(budget),
        judged.of_single_nets,
        judged.verdict != "contradicted",
    )
