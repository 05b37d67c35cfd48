"""`classics list NAME`"""

import shlex
import textwrap
from collections.abc import Sequence
from pathlib import Path

from classics import experiment as experiments
from classics.config.compose import Composer
from classics.console.terminal import counted, printable
from classics.errors import UserError
from classics.experiment import Experiment
from classics.schema import BUDGETS, Budget


def describe(name: str, config_dirs: Sequence[Path]) -> None:
    """Print an experiment's question, rows, claims and budgets. Nothing that its file names is imported or fetched."""
    experiment = experiments.load(experiments.find(name, config_dirs), config_dirs)
    for text in (f"{experiment.name}: {experiment.title}", experiment.source, experiment.about, experiment.departure):
        if text:
            print(_wrapped(text), end="\n\n")
    print("Rows:")
    width = max(map(len, experiment.rows)) + 2
    for label, row in experiment.rows.items():
        taken = [f"(with the weights of {', '.join(row.weights)})"] if row.weights else []
        print(_wrapped(" ".join([*row.set, *taken]) or "(the recipe as it is)", f"  {label:<{width}}"))
    if experiment.claims:
        print("\nClaims:")
    for claim in experiment.claims:
        least = f" Needs budget={claim.least_budget}." if claim.least_budget in ("short", "paper") else ""
        print(_wrapped(claim.text + (f" ({claim.source})" if claim.source else "") + least, "  - "))
    print("\nBudgets, with estimates for two CPU cores:", flush=True)
    composer = Composer("train", config_dirs)
    for budget in BUDGETS:
        print(_wrapped(_of_budget(experiment, budget, composer), f"  {budget:<7}"), flush=True)
    print(
        f"\nRun it with `classics reproduce {printable(shlex.quote(name))}`. --dry-run estimates it for this machine."
    )


def _of_budget(experiment: Experiment, budget: Budget, composer: Composer) -> str:
    from classics.sweep import downloads, reproduction  # they load torch, which the lines before need not wait for

    try:
        cost = experiment.scale(budget).cost
        configs = reproduction.configs(experiment, budget, [{"budget": f"budget={budget}"}], composer)
        missing = downloads.missing(configs)
    except UserError as error:
        return str(error)
    sets = dict.fromkeys(str(config.data.get("_target_")).rpartition(".")[2] for config in configs)
    runs = f"{counted(len(configs), 'run')} on {' and '.join(sets)}" + (f", {cost}" if cost else "")
    return f"{runs}. To download: {', '.join(map(str, missing)) or 'nothing'}."


def _wrapped(text: str, lead: str = "") -> str:
    lead = printable(lead)
    line = printable(" ".join(text.split()))
    return textwrap.fill(line, 100, initial_indent=lead, subsequent_indent=" " * len(lead), break_on_hyphens=False)
