"""`classics report`"""

from argparse import Namespace
from pathlib import Path

from classics.console.terminal import say, shortest
from classics.errors import UserError, unknown
from classics.report import assemble, combine, render
from classics.report.assemble import Report
from classics.report.page import shown_verdict
from classics.schema import checked

STYLES = {"reproduced": "cyan", "contradicted": "bold red", "inconclusive": "yellow"}
KEYS = ("out", "compact")


def main(arguments: Namespace) -> int:
    words = [word for word in arguments.folders if "=" in word and not Path(word).is_dir()]
    folders = [Path(word).expanduser() for word in arguments.folders if word not in words] or [Path("runs")]
    keys = {key: value for key, _, value in (word.partition("=") for word in words)}
    for key, value in keys.items():
        if key not in KEYS:
            raise unknown("key", key, KEYS)
        if not value:
            raise UserError(f"{key}= needs a value.")
    compact = checked(bool, keys.get("compact", False), "compact")
    default = folders[0] if len(folders) == 1 else Path("report")
    out = Path(keys.get("out", default)).expanduser()
    report = combine.from_folders(folders)
    render.write(report, out, pdf=not compact, embed=not compact)
    show(report, out)
    return 0


def write(folder: Path) -> None:
    """Write and show the report of one folder, after its runs."""
    report = assemble.from_folder(folder)
    render.write(report, folder)
    show(report, folder)


def show(report: Report, folder: Path) -> None:
    say(f"\n{report.answer}")
    if report.claims:
        say("")
    for judged in sorted(report.claims, key=lambda each: not each.is_begun):
        basis = f" [{judged.basis}]" * judged.is_begun
        say(f"{shown_verdict(judged):<13} {judged.text}{basis}", style=STYLES.get(judged.verdict, "dim"))
    if commands := dict.fromkeys(judged.command for judged in report.claims if judged.command):
        say("\nFor what is not run:")
    for command in commands:
        say(f"  {command}")
    say(f"\nReport: {shortest(folder / 'report.html')}")
