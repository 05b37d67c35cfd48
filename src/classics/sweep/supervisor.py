"""Starts a run's worker process and waits for it, on this machine or wherever a launcher has sent the job."""

import json
import logging
import os
import warnings
from collections.abc import Callable, Mapping

from classics import records
from classics.machine import processes, system
from classics.machine.imports import load_libraries
from classics.sweep import fork_server, worker
from classics.sweep.worker import record_failure
from classics.training.job import ENVIRONMENT_KEY, Job
from classics.training.stopping import GRACE_SECONDS, STOPPED

MOST_COPIES = 32


def fork_servers(is_sweep: bool) -> None:
    """Copy this process for each core that runs may want, so that none has to load the libraries again."""
    load_libraries("classics.training.run")
    fork_server.fork_servers(min(system.cores(), MOST_COPIES) if is_sweep else 1, _as_worker)


def _as_worker() -> None:
    """Undo the quiet of the command's terminal, since a run's log is to hold all that the libraries say."""
    warnings.simplefilter("default")
    for category in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
        warnings.simplefilter("ignore", category)
    logging.disable(logging.NOTSET)
    worker.main()


def supervise(job: Job, should_stop: Callable[[], bool], environment: Mapping[str, str], preloaded: bool) -> None:
    if should_stop():
        return
    job.folder.mkdir(parents=True, exist_ok=True)
    (log := job.folder / records.LOG).touch()
    as_ascii = json.dumps(json.loads(job.model_dump_json()))  # which every locale can put into a variable
    variables = {**os.environ, **environment, ENVIRONMENT_KEY: as_ascii}
    if job.config.machine.threads:
        variables["OMP_NUM_THREADS"] = variables["MKL_NUM_THREADS"] = str(job.config.machine.threads)
    server, code = fork_server.for_a_run(preloaded), None
    try:
        server.start(variables, log)
        while code is None and not should_stop():
            code = server.exit_code(within=0.2)
    finally:
        if code == 0 and job.config.machine.world == 1:  # another rank might still read from the lifeline
            server.release()
        else:
            server.close(within=GRACE_SECONDS + 5)
    if code in (None, 0, STOPPED) or should_stop():
        return
    if code and (name := processes.killing_signal(code)):
        hint = ", perhaps for lack of memory: try fewer jobs=, or machine.micro_batch=" if name == "SIGKILL" else ""
        record_failure(job, "failed", f"The process was killed by {name}{hint}.")
    else:
        record_failure(job, "failed", f"The process exited with code {code}.")
