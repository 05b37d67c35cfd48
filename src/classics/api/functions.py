"""`classics.reproduce` and `classics.train`"""

import importlib
import logging
import signal
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import torch

from classics.api import reproducing, searching, training
from classics.api.request import ExperimentRequest, Request, SweepRequest
from classics.api.results import Report
from classics.api.running import Outcome
from classics.config import source
from classics.report import assemble, render
from classics.sweep import fork_server, status

R = TypeVar("R", bound=Request)

_loaded: dict[str, str] = {}  # the modules of the user's that a call has imported, with a hash of what each did then


class RunFailed(RuntimeError):
    """Some runs failed or diverged. The others have finished, and `report` holds all of them."""

    def __init__(self, message: str, report: Report | None = None) -> None:
        super().__init__(message)
        self.report = report


def reproduce(experiment: str | Path, *overrides: str, config_dirs: Sequence[str | Path] = ()) -> Report:
    """Run an experiment as `classics reproduce` does, write its report, and return that.

    `experiment` is a name or a YAML file, and each override is one word of the command line, as "budget=demo".
    Finished runs are reused. A mistake in the input raises UserError, and a failed run RunFailed.
    """
    request = ExperimentRequest(str(experiment), overrides, list(map(Path, config_dirs)))
    outcome = _carry_out(reproducing.run, request)
    folder = outcome.report_folder or outcome.jobs[0].folder.parent
    content = assemble.from_folder(folder)
    if outcome.report_folder:
        render.write(content, folder)
    return _unless_failed(Report(content, folder), outcome)


def train(*overrides: str, config_dirs: Sequence[str | Path] = ()) -> Report:
    """Train one net or a sweep as `classics train -m` does, and return a report of just those runs."""
    request = SweepRequest("train", overrides, list(map(Path, config_dirs)), multirun=True)
    outcome = _carry_out(searching.run if request.search else training.run, request)
    folders = [job.folder for job in outcome.jobs]
    return _unless_failed(Report.of_runs(folders), outcome)


def _carry_out(run: Callable[[R], Outcome], request: R) -> Outcome:
    request.import_paths += _users_import_paths()
    with _leaving_the_session_alone():
        outcome = run(request)
    if outcome.signal:  # the runs have saved, so now it takes its usual course
        signal.raise_signal(outcome.signal)
        raise KeyboardInterrupt
    return outcome


def _unless_failed(report: Report, outcome: Outcome) -> Report:
    if not outcome.failed:
        return report
    first = outcome.failed[0]
    reason = status.of_run(first.folder).message or "It ended without a result."
    count = f"{len(outcome.failed)} of {len(outcome.jobs)} runs did not finish."
    raise RunFailed(f"{count} {first.label}: {reason} Its log is in {first.folder}.", report)


def _users_import_paths() -> list[Path]:
    """Return the folders that this interpreter imports from and a run's process would not, such as a script's own."""
    folders = (Path(each).resolve() for each in sys.path)
    return [each for each in folders if source.is_users(each)]


@contextmanager
def _leaving_the_session_alone() -> Iterator[None]:
    """Plan with the user's files as they are now, without the libraries' chatter, and keep her random state."""
    if any(source.has_changed(name, meaning) for name, meaning in _loaded.items()):
        for name in _loaded:
            sys.modules.pop(name, None)
        _loaded.clear()
    importlib.invalidate_caches()
    before, muted = set(sys.modules), logging.root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"), torch.random.fork_rng(devices=[]):
            yield
    finally:
        logging.disable(muted)
        _loaded.update({name: each for name, each in source.loaded_user_modules().items() if name not in before})
        fork_server.close_idle(keep=1)
