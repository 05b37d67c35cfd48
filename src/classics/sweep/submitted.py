"""Follows the jobs that submitit has queued until each has ended, whatever happens to the others."""

import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import submitit

from classics.errors import UserError

POLL_SECONDS = 1.0
PAUSED_POLL_SECONDS = 30.0
# SLURM's states of a living job that submitit takes for its end.
PAUSED = ("CONFIGURING", "SUSPENDED", "STOPPED", "RESIZING", "SIGNALING", "REQUEUE_", "RESV_DEL_HOLD")

OnEnd = Callable[[int, Exception | None], None]


@contextmanager
def following(on_end: OnEnd) -> Iterator[None]:
    """Call `on_end` with the index and the error of each job that Hydra's submitit launcher submits in this block.

    That launcher keeps its jobs to itself and gives up on all of them at the first that is lost, so they are taken
    from it as it submits them.
    """
    submit = submitit.AutoExecutor.map_array

    def submit_and_follow(*arguments: Any) -> list[submitit.Job]:
        _follow(submit(*arguments), on_end)
        return []

    with patch.object(submitit.AutoExecutor, "map_array", submit_and_follow):
        yield


def _follow(jobs: Sequence[submitit.Job], on_end: OnEnd) -> None:
    def report(index: int) -> None:
        on_end(index, _error_of(jobs[index]))

    living, reports = set(range(len(jobs))), []
    with ThreadPoolExecutor(32) as pool:  # submitit waits a while for each missing result
        while living:
            done = {index for index in living if jobs[index].done()}
            paused = {index for index in done if _is_paused(jobs[index])}
            reports += [pool.submit(report, index) for index in done - paused]
            living -= done - paused
            if paused:
                time.sleep(PAUSED_POLL_SECONDS)
                jobs[0].watcher.clear()  # or it would never ask about them again
            elif living:
                time.sleep(POLL_SECONDS)
    for each in reports:
        each.result()


def _is_paused(job: submitit.Job) -> bool:
    return not job.paths.result_pickle.exists() and job.state.startswith(PAUSED)


def _error_of(job: submitit.Job) -> Exception | None:
    try:
        _ = job.results()[0].return_value  # raises what the task raised
    except submitit.core.utils.UncompletedJobError:
        return UserError(f"Job {job.job_id} was lost, in state {job.state}. Its own output is in {job.paths.folder}.")
    except Exception as error:
        return error
    return None
