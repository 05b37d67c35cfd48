"""The process of one run: `python -m classics.sweep.worker` with a job in the environment, or else its fork server.

Lightning starts further ranks with the same command, so none of them can start the sweep again.
"""

import os
import sys
import traceback
from contextlib import nullcontext, suppress
from pathlib import Path

import psutil
import yaml

from classics import records
from classics.config import user_code
from classics.errors import UserError, one_line
from classics.files import locked, write_json, write_text
from classics.machine import cluster, environment, processes
from classics.machine.imports import load_libraries
from classics.sweep import fork_server
from classics.sweep.status import LOCK
from classics.training.job import ENVIRONMENT_KEY, Diverged, Job
from classics.training.stopping import STOPPED, Stop, Stopped


def record_failure(job: Job, status: records.Status, message: str, step: int | None = None) -> None:
    """Write failure.json, unless it exists. The first rank to fail knows the cause: others see a lost connection."""
    path = job.folder / records.FAILURE
    if not path.exists() and not job.finished:
        write_json(path, {"status": status, "message": message, "step": step})


def _claim_folder(job: Job) -> None:
    for leftover in (*job.folder.glob(".*.partial"), job.folder / records.FAILURE, job.folder / records.PROGRESS):
        leftover.unlink(missing_ok=True)
    if not job.finished:
        text = yaml.safe_dump(job.config.model_dump(), sort_keys=False, allow_unicode=True)
        write_text(job.folder / records.CONFIG, text)


def work(job: Job, stop: Stop) -> int:
    """Do the job, and return the exit code."""
    leader = cluster.is_leader()
    try:
        if leader:
            _claim_folder(job)
            # Another command finished it while we waited. Ranks started from outside still expect us.
            if not job.due and cluster.starts_all_ranks(job.config.machine):
                return 0
        from classics.training.run import run

        user_code.search_in(job.import_paths)
        processes.fork_loader_workers()
        run(job, stop)
        return 0
    except Stopped:
        code = STOPPED
    except Diverged as error:
        record_failure(job, "diverged", str(error), error.step)
        code = 1
    except Exception as error:
        if job.config.debug:
            raise
        traceback.print_exc()
        if not stop.requested:
            record_failure(job, "failed", one_line(error))
        return 1
    # Lightning kills the leader, which may still be writing, as soon as a rank of its own exits with an error.
    return code if leader or cluster.started_outside() else 0


def _no_debugger(*_: object, **__: object) -> None:
    raise UserError("The run reached breakpoint(), and has no terminal. Add debug=true to run it in your own.")


def main() -> None:
    if ENVIRONMENT_KEY not in os.environ:
        environment.settle()  # for the libraries that the server loads
        fork_server.serve()
    environment.settle()  # a launcher's job has not come through the command's own start
    stop = Stop()
    stop.on_signals()
    stop.on_closed_stdin()
    job = Job.model_validate_json(os.environ[ENVIRONMENT_KEY])
    load_libraries("classics.training.run")
    sys.stdin, sys.breakpointhook = Path(os.devnull).open(), _no_debugger  # noqa: SIM115
    with locked(job.folder / LOCK) if cluster.is_leader() else nullcontext():
        code = work(job, stop)
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            child.kill()
    sys.stdout.flush()
    os._exit(code)  # tearing down a broken process group can hang


if __name__ == "__main__":
    main()
