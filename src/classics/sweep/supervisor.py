"""Has one run's process started, and waits for it, wherever a launcher has put us."""

import os
import signal
from collections.abc import Callable, Mapping

from classics import records
from classics.sweep.fork_server import Nursery
from classics.sweep.worker import record_failure
from classics.training.job import ENVIRONMENT_KEY, Job
from classics.training.stopping import GRACE_SECONDS, STOPPED


def supervise(job: Job, should_stop: Callable[[], bool], environment: Mapping[str, str], preloaded: bool) -> None:
    if should_stop():
        return
    job.folder.mkdir(parents=True, exist_ok=True)
    (log := job.folder / records.LOG).touch()
    variables = {**os.environ, **environment, ENVIRONMENT_KEY: job.model_dump_json()}
    if job.config.machine.threads:
        variables["OMP_NUM_THREADS"] = variables["MKL_NUM_THREADS"] = str(job.config.machine.threads)
    nursery, code = Nursery.idle(preloaded), None
    try:
        nursery.start(variables, log)
        while code is None and not should_stop():
            code = nursery.exit_code(within=0.2)
    finally:
        if code == 0 and job.config.machine.world == 1:  # another rank might still read from the lifeline
            nursery.rest()
        else:
            nursery.close(within=GRACE_SECONDS + 5)
    if code in (None, 0, STOPPED) or should_stop():
        return
    if code and code < 0:
        hint = ", perhaps for lack of memory: try fewer jobs=, or machine.micro_batch=" * (code == -signal.SIGKILL)
        record_failure(job, "failed", f"The process was killed by {signal.Signals(-code).name}{hint}.")
    else:
        record_failure(job, "failed", f"The process exited with code {code}.")
