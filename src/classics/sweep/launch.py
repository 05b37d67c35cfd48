"""Hands the due jobs to a launcher, and stops them all on a signal.

Hydra's basic launcher runs one job at a time, so in its place a thread pool waits on `jobs`
processes. Any other launcher plugin is used as it is.
"""

import os
import signal
import socket
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from threading import Timer

from hydra._internal.callbacks import Callbacks
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, open_dict

from classics import records
from classics.config.compose import Composer
from classics.config.overrides import Overrides, keyed, quoted
from classics.errors import UserError, one_line
from classics.files import locked
from classics.machine import cluster, hardware, processes, system, threads
from classics.sweep import idle_keys, status
from classics.sweep.placement import choose_device, gpus_for, runs_at_once
from classics.sweep.supervisor import supervise
from classics.sweep.worker import record_failure, work
from classics.training.job import Job
from classics.training.stopping import NoStop

# The launchers that need special care, by their class, since a file of the user's may give one another name.
LAUNCHERS = {"BasicLauncher": "basic", "SlurmLauncher": "submitit_slurm", "LocalLauncher": "submitit_local"}


class Sweep:
    def __init__(
        self,
        jobs: Sequence[Job],
        composer: Composer,
        overrides: Overrides,
        deadline: float | None = None,
        owns_process: bool = False,
    ) -> None:
        """`overrides` are those of any one job; they choose and set up the launcher.

        The runs are stopped at `deadline`, by time.monotonic. With `owns_process`, a second signal ends this process.
        """
        self.jobs, self.composer, self.deadline, self.owns_process = jobs, composer, deadline, owns_process
        self.hydra = _launcher_config(jobs, composer, overrides)
        self.launcher = _launcher_name(self.hydra)
        self.debugs = any(job.config.debug for job in jobs)
        if self.debugs and self.launcher != "basic":
            raise UserError(f"debug=true runs in this process, so it cannot use the launcher {self.launcher}.")
        if self.debugs and deadline:
            raise UserError("debug=true runs in this process, which hours= cannot stop.")
        idle_keys.refuse([job.config for job in jobs])
        self.due = [job for job in jobs if job.due]
        self._device_type = cache(hardware.device_type)
        self.signal: int | None = None
        self._stopping = threading.Event()
        if self.launcher == "basic":
            choose_device(jobs)
        self.at_once = self._at_once()
        if self.launcher != "submitit_slurm":
            self._prepare_machines()

    @property
    def stopped(self) -> bool:
        """Whether a signal has come, or the deadline."""
        return self._stopping.is_set()

    def seconds(self, job: Job) -> float:
        machine = job.config.machine
        cores = (machine.threads or 1) if self._device_type(machine.accelerator, machine.world) == "cpu" else 1
        return job.seconds / (cores * machine.world) ** 0.85

    @property
    def seconds_left(self) -> float:
        each = [self.seconds(job) for job in self.due]
        return max(sum(each) / self.at_once, *each, 0.0)

    def run(self, on_end: Callable[[Job, Exception | None], None]) -> None:
        if not self.due:
            return
        if self.debugs:
            self._run_in_this_process(on_end)
            return
        system.release_memory()
        with self._stopping_on_signals(), self._stopping_at_deadline(), self._listed_as_queued():
            for stage in sorted({job.stage for job in self.due}):
                jobs = [job for job in self.due if job.stage == stage]
                if self.launcher == "basic":
                    self._run_here(jobs, on_end)
                elif not self.stopped:
                    self._run_with_plugin(jobs, on_end)

    def _prepare_machines(self) -> None:
        """Check each distinct machine setting, and give it its share of the cores."""
        shares: dict[str, int] = {}
        for machine in (job.config.machine for job in self.jobs):
            if (key := machine.model_dump_json()) not in shares:
                cluster.check(machine)
                hardware.check(machine)
                # From the whole sweep, not what is left of it: rounding depends on the thread count.
                shares[key] = machine.threads or threads.per_rank(machine.devices, self.at_once)
            machine.threads = shares[key]

    def _at_once(self) -> int:
        if self.debugs or not all(cluster.starts_all_ranks(job.config.machine) for job in self.jobs):
            return 1
        return len(self.jobs) if self.launcher.startswith("submitit") else runs_at_once(self.jobs)

    def _run_in_this_process(self, on_end: Callable[[Job, Exception | None], None]) -> None:
        for job in sorted(self.due, key=lambda job: job.stage):
            job.folder.mkdir(parents=True, exist_ok=True)
            with locked(job.folder / status.LOCK):
                work(job, NoStop())
            on_end(job, None)

    def _run_here(self, jobs: list[Job], on_end: Callable[[Job, Exception | None], None]) -> None:
        slots: SimpleQueue[int] = SimpleQueue()
        for slot in range(self.at_once):
            slots.put(slot)

        def run(job: Job) -> None:
            slot = slots.get()
            try:
                # Lightning starts further ranks by repeating the command line, which in a copy is the user's.
                preloaded = hardware.accelerator(job.config.machine) == "cpu" and job.config.machine.world == 1
                supervise(job, self._stopping.is_set, gpus_for(slot, job), preloaded)
                on_end(job, None)
            except OSError as error:
                on_end(job, error)
            finally:
                slots.put(slot)

        with ThreadPoolExecutor(self.at_once) as pool:
            futures = [pool.submit(run, job) for job in jobs]
            while wait(futures, timeout=0.2).not_done:  # Windows runs no signal handler during an endless wait
                pass
        for future in futures:
            future.result()

    def _run_with_plugin(self, jobs: list[Job], on_end: Callable[[Job, Exception | None], None]) -> None:
        from classics.sweep import submitted  # a sweep on this machine need not load submitit

        folder = jobs[0].folder.parent / ".hydra" / uuid.uuid4().hex[:8]
        folder.mkdir(parents=True)
        stop_file = folder / "stop"
        parent = None if self.launcher == "submitit_slurm" else (socket.gethostname(), os.getpid())
        config = deepcopy(self.hydra)
        with open_dict(config):
            config.hydra.sweep.dir = str(folder)
            config.hydra.overrides.hydra += [f"hydra.sweep.dir={quoted(str(folder))}", "hydra.output_subdir=null"]
        HydraConfig.instance().set_config(config)
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=HydraContext(self.composer.loader, Callbacks(config)),
            task_function=_Task(jobs, stop_file, parent),
            config=config,
        )

        def relay() -> None:
            self._stopping.wait()
            stop_file.touch()

        threading.Thread(target=relay, daemon=True).start()

        def ended(index: int, error: Exception | None) -> None:
            if error and not self.stopped:
                _record_loss(jobs[index], error)
            on_end(jobs[index], error)

        try:
            with submitted.following(ended):
                outcomes = launcher.launch([[f"+job={index}"] for index in range(len(jobs))], 0)
        except Exception as error:  # each plugin has errors of its own
            reason = " ".join(str(error).split()) or one_line(error)
            raise UserError(f"The launcher {self.launcher} could not run the jobs: {reason}") from error
        for index, outcome in enumerate(outcomes):
            try:
                _ = outcome.return_value  # raises what the launcher's task raised
            except Exception as error:
                ended(index, error)

    @contextmanager
    def _listed_as_queued(self) -> Iterator[None]:
        folders = [job.folder for job in self.due] if cluster.is_leader() else []
        status.note_queue(folders, command := self.jobs[0].config.origin.command)
        try:
            yield
        finally:
            status.note_queue(folders, command)

    @contextmanager
    def _stopping_at_deadline(self) -> Iterator[None]:
        timer = Timer(left := (self.deadline or 0) - time.monotonic(), self._stopping.set)
        if self.deadline and left <= 0:
            self._stopping.set()
        elif self.deadline:
            timer.start()
        try:
            yield
        finally:
            timer.cancel()

    @contextmanager
    def _stopping_on_signals(self) -> Iterator[None]:
        def stop(number: int, _frame: object) -> None:
            if self.signal and self.owns_process:  # asked twice: the runs still notice that we are gone
                os._exit(128 + number)
            self.signal = number
            self._stopping.set()

        numbers = processes.USER_SIGNALS if threading.current_thread() is threading.main_thread() else ()
        previous = {number: signal.signal(number, stop) for number in numbers}
        try:
            yield
        finally:
            for number, handler in previous.items():
                signal.signal(number, handler)


@dataclass(frozen=True)
class _Task:
    """What a launcher plugin calls, in another process or on another machine."""

    jobs: Sequence[Job]
    stop_file: Path
    parent: tuple[str, int] | None  # a cluster's jobs outlive the login session that submitted them

    def __call__(self, config: DictConfig) -> None:
        job = self.jobs[config.job]
        machine = job.config.machine
        machine.threads = machine.threads or threads.per_rank(machine.devices)  # only a cluster's node knows its cores
        supervise(job, self._should_stop, gpus_for(config.job, job) if self.parent else {}, preloaded=False)

    def _should_stop(self) -> bool:
        return self.stop_file.exists() or (
            self.parent is not None
            and self.parent[0] == socket.gethostname()
            and not processes.is_alive(self.parent[1])
        )


def _record_loss(job: Job, error: Exception) -> None:
    """Say in a run's folder that its launcher lost it, since its own process could not."""
    with suppress(OSError):
        job.folder.mkdir(parents=True, exist_ok=True)
        with (job.folder / records.LOG).open("a", encoding="utf-8") as log:
            print(one_line(error), file=log)
        record_failure(job, "failed", one_line(error))


def _launcher_name(composed: DictConfig) -> str:
    class_name = composed.hydra.launcher._target_.rpartition(".")[2]
    return LAUNCHERS.get(class_name, composed.hydra.runtime.choices["hydra/launcher"])


def _launcher_config(jobs: Sequence[Job], composer: Composer, overrides: Overrides) -> DictConfig:
    """Compose the config that chooses and sets up the launcher. A recipe may have a say in it."""
    recipes = dict.fromkeys(job.config.recipe for job in jobs)
    chosen = (launcher_overrides(overrides) | keyed([f"recipe={recipe}"] if recipe else []) for recipe in recipes)
    first, *others = map(composer.raw, chosen)
    by_row = {key for job in jobs for key in job.config.given if key.startswith("hydra/")} - overrides.keys()
    if by_row or any(each.hydra.launcher._target_ != first.hydra.launcher._target_ for each in others):
        raise UserError("One command uses one hydra/launcher. Choose it for all its runs, and not by row or by recipe.")
    return first


def launcher_overrides(overrides: Overrides) -> Overrides:
    """Return the overrides that can choose or set up the launcher."""
    return {key: word for key, word in overrides.items() if key.startswith(("hydra", "machine", "recipe"))}


def on_slurm(composer: Composer, overrides: Overrides) -> bool:
    return _launcher_name(composer.raw(launcher_overrides(overrides))) == "submitit_slurm"
