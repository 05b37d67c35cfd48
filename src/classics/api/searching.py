"""Runs Hydra's Optuna sweeper, with each batch of its trials as a sweep of ours.

The sampler is seeded, so the same results lead to the same suggestions. A repeated command therefore finds its earlier
trials finished, and goes on from where it was stopped.
"""

import math
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.core.utils import JobReturn, JobStatus
from hydra.types import HydraContext
from omegaconf import read_write

from classics import outputs, records
from classics.api import dry_run, running, training
from classics.api.request import SweepRequest
from classics.api.running import Outcome
from classics.config.overrides import Overrides, key_of, keyed, value_of
from classics.config.search import Search
from classics.console.terminal import counted, duration, say
from classics.errors import UserError, one_line, unknown
from classics.machine import cluster
from classics.training.job import Job, distinct

RESULTS = "optimization_results.yaml"  # as Hydra names it
USUAL_OBJECTIVES = ("val/error", "val/loss")
DIGITS = 6  # of a suggested number


class _Ended(Exception):
    """Ends the sweeper's loop early."""


def run(request: SweepRequest) -> Outcome:
    import optuna

    search = request.search
    assert search is not None
    if cluster.started_outside():
        raise UserError("A search cannot run under torchrun or srun. Use machine.devices= or hydra/launcher=.")
    usual = request.composer.config(search.fixed)
    if request.dry_run and dry_run.waits_for_downloads("A search", [usual], [" ".join(search.space)]):
        return Outcome()
    outputs.check([results := Path(usual.out).expanduser() / RESULTS])

    trials, verbosity = _Trials(request, search), optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        _sweep(request, search, trials)
    except _Ended:
        pass
    except (UserError, OSError):
        raise
    except (ValueError, NotImplementedError) as error:
        raise UserError(f"Optuna refuses this search: {one_line(error)}") from error
    finally:
        optuna.logging.set_verbosity(verbosity)
    if trials.scored and not trials.signal:
        trials.name_the_best(results)
    elif trials.jobs and not (trials.stopped or trials.failed):
        trials.failed = distinct(trials.jobs)  # all have diverged
    return Outcome(distinct(trials.jobs), trials.signal, trials.failed)


def _sweep(request: SweepRequest, search: Search, trials: "_Trials") -> None:
    with TemporaryDirectory() as folder:
        with read_write(search.config.hydra):
            search.config.hydra.sweep.dir = folder
        sweeper: Any = Plugins.instance().instantiate_sweeper(
            hydra_context=HydraContext(request.composer.loader, Callbacks(search.config)),
            task_function=lambda _: None,
            config=search.config,
        )
        sweeper.sweeper.launcher = trials  # Hydra's basic launcher would run them one by one, in this process
        sweeper.sweep(search.space)


class _Trials:
    """Takes the place of the sweeper's launcher: runs a batch of trials, and returns their objectives."""

    def __init__(self, request: SweepRequest, search: Search) -> None:
        self.request, self.search, self.objective = request, search, search.objective
        self.settings = search.config.hydra.sweeper
        self.planner = running.planner_for(request, self._command())
        self.jobs: list[Job] = []
        self.scored: list[tuple[float, Overrides, Job]] = []
        self.failed: list[Job] = []
        self.signal: int | None = None
        self.stopped = False

    def launch(self, batch: Sequence[Sequence[str]], initial_job_idx: int) -> list[JobReturn]:
        suggested = [keyed(map(_rounded, words)) for words in batch]
        self.search.check_keys(list(suggested[0]))
        jobs = training.jobs_for(self.planner, [self.search.fixed | each for each in suggested])
        if not all(self.planner.complete(job.config).validation_size for job in jobs):
            raise UserError("A search is judged on validation data, never on test data. Add data.val_size=0.1.")
        sweep = running.sweep_for(self.request, distinct(jobs), self.search.fixed)
        if not self.jobs:
            self._announce(jobs, max(map(sweep.seconds, jobs)) / sweep.at_once)
        outcome = running.run(sweep, tells_earlier=True)
        self.jobs += jobs
        returns = [self._score(job, words) for job, words in zip(jobs, suggested, strict=True)]
        broken = [job for job in outcome.failed if records.Record.read(job.folder).status != "diverged"]
        self.signal, self.stopped = outcome.signal, sweep.stopped
        if len(broken) / len(jobs) > self.settings.max_failure_rate or (broken and not self.scored):
            self.failed = broken
            say("A trial failed, which ends the search. The same command tries again.", style="red", error=True)
        if self.stopped or self.failed:
            raise _Ended
        return returns

    def name_the_best(self, results: Path) -> None:
        value, words, job = (max if self.search.maximises else min)(self.scored, key=lambda each: each[0])
        among = counted(len(self.scored), "finished trial")
        say(f"Best of {among}, by {self.objective} ({value:.4g}): {shlex.join(words.values())}", style="bold")
        best = {key: yaml.safe_load(value_of(word)) for key, word in words.items()}
        content = {"name": "optuna", "best_params": best, "best_value": value}
        content |= {"objective": self.objective, "run": job.folder.name}
        outputs.write({results: yaml.safe_dump(content, sort_keys=False)})

    def _score(self, job: Job, suggested: Overrides) -> JobReturn:
        """Return a trial's objective. One without a result counts as the worst, which steers the search away."""
        value = -math.inf if self.search.maximises else math.inf
        if job.finished:
            metrics = records.read_result(job.folder)["metrics"]
            self.objective = self.objective or next((each for each in USUAL_OBJECTIVES if each in metrics), "val/loss")
            if self.objective not in metrics:
                raise unknown("objective", self.objective, (name for name in metrics if name.startswith("val/")))
            self.scored.append((value := metrics[self.objective], suggested, job))
        return JobReturn(status=JobStatus.COMPLETED, _return_value=value)

    def _announce(self, jobs: Sequence[Job], seconds_each: float) -> None:
        trials, config = self.settings.n_trials, jobs[0].config
        say(
            f"{config.recipe} at budget={config.budget}: a search of {counted(trials, 'trial')}, "
            f"{min(trials, self.settings.n_jobs)} at a time, about {duration(trials * seconds_each)} if all are new."
        )
        for note in dict.fromkeys(note for job in jobs for note in job.notes):
            say(note)
        if self.request.dry_run:
            say(dry_run.NOTHING_STARTED)
            raise _Ended

    def _command(self) -> str:
        sweepers = (
            word for word in self.request.overrides if key_of(word).startswith(("hydra/sweeper", "hydra.sweeper"))
        )
        return self.request.command_line(*sweepers)


def _rounded(word: str) -> str:
    """Shorten a suggested number, which will name a folder and a row."""
    key, _, value = word.partition("=")
    is_long = re.fullmatch(rf"-?\d+\.\d{{{DIGITS + 1},}}(e-?\d+)?", value)
    return f"{key}={float(f'{float(value):.{DIGITS}g}')}" if is_long else word
