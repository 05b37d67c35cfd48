"""`classics report`"""

from argparse import Namespace
from pathlib import Path

from classics.console.terminal import say, shortest
from classics.report import assemble, render

STYLES = {"reproduced": "green", "contradicted": "red", "inconclusive": "yellow", "not run": "dim"}


def main(arguments: Namespace) -> int:
    write(arguments.folder)
    return 0


def write(folder: Path) -> None:
    report = assemble.from_folder(folder)
    render.write(report, folder)
    if report.claims:
        say("")
    for claim in report.claims:
        say(f"{claim.verdict:<13} {claim.text}", style=STYLES[claim.verdict])
    say(f"\nReport: {shortest(folder / 'report.html')}")
