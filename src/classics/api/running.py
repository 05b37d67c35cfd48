"""What the commands that start runs have in common: saying what is about to happen, running it, and how it ended."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from classics.api import dry_run
from classics.api.request import Request
from classics.config.overrides import Overrides
from classics.console.monitor import Monitor
from classics.console.terminal import counted, duration, say
from classics.machine import cluster, hardware
from classics.sweep.launch import Sweep
from classics.sweep.plan import Planner
from classics.training.job import Job

SECONDS_BETWEEN_LINES = 3.0  # while a large sweep is planned


@dataclass
class Outcome:
    jobs: Sequence[Job] = ()
    signal: int | None = None  # that stopped the sweep
    failed: Sequence[Job] = field(default_factory=list)
    report_folder: Path | None = None  # of an experiment whose report is now due

    @property
    def exit_code(self) -> int:
        return 128 + self.signal if self.signal else int(bool(self.failed))


def planner_for(request: Request, command: str) -> Planner:
    return Planner(request.composer, request.import_paths, command, _planning_progress())


def _planning_progress() -> Callable[[], None]:
    planned, said_at = count(1), 0.0

    def one_more() -> None:
        nonlocal said_at
        runs, now = next(planned), time.monotonic()
        if runs == 1:  # which has waited for the data
            said_at = now
        elif now - said_at > SECONDS_BETWEEN_LINES:
            said_at = now
            say(f"Planning: {runs:,} runs checked", error=True)

    return one_more


def sweep_for(request: Request, jobs: Sequence[Job], overrides: Overrides) -> Sweep:
    return Sweep(jobs, request.composer, overrides, request.deadline, request.owns_process)


def launch(request: Request, sweep: Sweep, what: str, hint: str = "") -> Outcome:
    """Say what is about to happen, and unless this is a dry run, run the sweep."""
    say(f"{what}: {_cost(sweep, request.dry_run)}. {hint}")
    for note in dict.fromkeys(note for job in sweep.due for note in job.notes):
        say(note)
    if request.dry_run:
        dry_run.list_jobs(sweep)
        return Outcome()
    outcome = run(sweep, tells_earlier=len(sweep.jobs) == 1)
    if outcome.failed:
        runs = counted(len(sweep.jobs), "run")
        say(f"{len(outcome.failed)} of {runs} did not finish. The same command tries again.", style="red", error=True)
    return outcome


def run(sweep: Sweep, tells_earlier: bool) -> Outcome:
    """Run the sweep under its progress bars. `tells_earlier` also shows the results of runs that had finished."""
    with Monitor(sweep, tells_earlier) as monitor:
        sweep.run(monitor.ended)
    left = [job for job in sweep.jobs if not job.finished]
    if sweep.signal:
        say("Stopped. The same command continues from here.")
    elif sweep.stopped and left:
        say(f"The time is up, with {counted(len(left), 'run')} unfinished. The same command continues from here.")
    failed = monitor.failed if sweep.stopped else left
    return Outcome(sweep.jobs, sweep.signal, failed if cluster.is_leader() else [])


def _cost(sweep: Sweep, is_dry: bool) -> str:
    total, due = len(sweep.jobs), len(sweep.due)
    runs = counted(total, "run")
    if not due:
        return f"{runs}, finished earlier"
    if sweep.launcher == "submitit_slurm":
        return f"{runs}, {'would submit' if is_dry else 'submitting'} {due} to SLURM"
    on_gpu = hardware.accelerator(sweep.jobs[0].config.machine) != "cpu"
    done = f" ({total - due:,} finished earlier)" if due < total else ""
    return (
        f"{runs}{done}, about {duration(sweep.seconds_left)} on {'the GPU, by a rough guess' if on_gpu else 'this CPU'}"
    )
