"""`--dry-run`: the runs that are due, their cost, and what would be downloaded."""

from collections.abc import Sequence

from classics.config.schema import Config
from classics.console.terminal import counted, duration, printable, say
from classics.sweep import downloads, status
from classics.sweep.launch import Sweep

NOTHING_STARTED = "This was a dry run: nothing was started."


def list_jobs(sweep: Sweep) -> None:
    width = max((len(job.label) for job in sweep.due), default=0)
    for job in sweep.due:
        if job.only_measures:
            work = "to measure again"
        elif job.finished:
            work = "to send to its logger"
        else:
            state = status.of_run(job.folder)
            work = f"{job.config.steps:,} steps" if job.config.steps else "a test"
            work += f" ({state.words})" if job.folder.exists() else ""
        say(f"  {printable(job.label):<{width}}  {duration(sweep.seconds(job)):>10}  {work}")
    say(NOTHING_STARTED)


def waits_for_downloads(what: str, configs: Sequence[Config], labels: Sequence[str], cost: str = "") -> bool:
    """Say what the runs would download. Return whether they cannot be planned without that, and then list them."""
    missing = downloads.missing(configs)
    if not any(each.needed_to_plan for each in missing):
        say(f"To download: {', '.join(map(str, missing)) or 'nothing'}.")
        return False
    say(f"To download: {', '.join(map(str, missing))}.")
    estimate = f"about {cost} on two CPU cores" if cost else "whose time can be estimated after the download"
    say(f"{what}: {counted(len(labels), 'run')}, {estimate}.")
    for label in labels:
        say(f"  {printable(label)}")
    say(NOTHING_STARTED)
    return True
