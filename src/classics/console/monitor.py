"""Progress bars for the sweep and its runs. It watches the run folders, so any launcher will do."""

import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeRemainingColumn

from classics import records
from classics.config.user_code import is_foreign
from classics.console.notebook import NotebookBars
from classics.console.terminal import IN_NOTEBOOK, OUT, duration, say, shortest
from classics.errors import one_line
from classics.files import read_json
from classics.machine import cluster
from classics.report.wording import summary
from classics.sweep.launch import Sweep
from classics.training.job import Job

POLL_SECONDS = 0.5
MOST_OF_A_CORE = 0.05  # for watching: a sweep of thousands of runs is looked at less often
PLAIN_LINE_SECONDS = 60  # between progress lines, where there is no terminal to draw on


class Monitor:
    def __init__(self, sweep: Sweep, tells_earlier: bool) -> None:
        """`tells_earlier` also shows the results of the runs that are not due."""
        self.sweep, self.tells_earlier = sweep, tells_earlier
        self.failed: list[Job] = []
        self.waiting = {job.folder: job for job in sweep.due}
        self.bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(bar_width=20),
            TextColumn("{task.fields[count]}"),
            TextColumn("{task.fields[latest]}", markup=False),
            TimeRemainingColumn(),
            TextColumn("left"),
            console=OUT,
            transient=True,
            refresh_per_second=2,
            speed_estimate_period=300,
            disable=sweep.debugs or not (OUT.is_terminal and cluster.is_leader()),
        )
        total = sum(job.seconds for job in sweep.due)
        self.whole = self.bars.add_task("sweep", total=total, count="", latest="", visible=len(sweep.jobs) > 1)
        self._tasks: dict[Path, TaskID] = {}
        self._shares: dict[Path, float] = {}  # of each run's steps, when last seen
        self._notes: set[str] = set()
        # Files left by an earlier attempt are not news.
        self._stale = {
            path: _changed(path)
            for folder in self.waiting
            for path in (folder / records.FAILURE, folder / records.PROGRESS)
        }
        self._notebook: NotebookBars | None = None
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        for job in self.sweep.jobs:
            if self.tells_earlier and job.folder not in self.waiting:
                self._tell(job, None)
        if IN_NOTEBOOK and self.waiting:
            self._notebook = NotebookBars()
        self.bars.start()
        self._thread.start()
        return self

    def __exit__(self, raised: object, *_: object) -> None:
        self._done.set()
        self._thread.join()
        for job in [] if raised else list(self.waiting.values()):
            self.ended(job, None)
        self.bars.stop()
        if self._notebook:
            self._notebook.draw(())

    def ended(self, job: Job, error: Exception | None) -> None:
        with self._lock:
            if self.waiting.pop(job.folder, None) is None:
                return
            self._advance(job)
            self.bars.advance(self.whole, job.seconds * (1 - self._shares.get(job.folder, 0.0)))
            if job.folder in self._tasks:
                self.bars.remove_task(self._tasks.pop(job.folder))
            if job.finished or not self.sweep.stopped or self._is_new(job.folder / records.FAILURE):
                self._tell(job, error)

    def _watch(self) -> None:
        said_at, pause = time.monotonic(), POLL_SECONDS
        while not self._done.wait(pause):
            began = time.thread_time()
            for job in list(self.waiting.values()):
                if not job.due or self._is_new(job.folder / records.FAILURE):
                    self.ended(job, None)
                    continue
                with self._lock:
                    if job.folder in self.waiting:
                        self._advance(job)
            finished = f"{len(self.sweep.jobs) - len(self.waiting)}/{len(self.sweep.jobs)} runs"
            self.bars.update(self.whole, count=finished)
            pause = max(POLL_SECONDS, (time.thread_time() - began) / MOST_OF_A_CORE)
            if self._notebook:
                self._notebook.draw(self.bars.tasks)
            elif self.bars.disable and not self.sweep.debugs and time.monotonic() - said_at > PLAIN_LINE_SECONDS:
                said_at, (whole, *running) = time.monotonic(), self.bars.tasks
                parts = [
                    finished,
                    *(
                        f"{task.description} {task.fields['count']} {task.fields['latest']}".rstrip()
                        for task in running[:4]
                    ),
                ]
                left = f"; about {duration(whole.time_remaining)} left" if whole.time_remaining else ""
                say(f"  {'; '.join(parts)}{left}")

    def _advance(self, job: Job) -> None:
        path = job.folder / records.PROGRESS
        with suppress(OSError):
            if not self._is_new(path):
                return
            progress, steps = read_json(path), job.config.steps
            share, count = progress["step"] / max(1, steps), f"{progress['step']:,}/{steps:,} steps"
            if tested := progress["tested"]:
                share, count = share if steps else tested[0] / tested[1], f"{tested[0]:,}/{tested[1]:,} test images"
            if job.folder not in self._tasks:
                self._tasks[job.folder] = self.bars.add_task(
                    job.label, total=1, completed=share, count=count, latest=""
                )
                # Steps from before a resume are no part of the work left, nor of its speed.
                self._shares[job.folder] = share
                self.bars.tasks[0].total = (self.bars.tasks[0].total or 0) - share * job.seconds
            self.bars.update(self._tasks[job.folder], completed=share, count=count, latest=progress.get("latest", ""))
            self.bars.advance(self.whole, (share - self._shares[job.folder]) * job.seconds)
            self._shares[job.folder] = share
            if progress["note"] and progress["note"] not in self._notes:
                self._notes.add(progress["note"])
                say(progress["note"], style="yellow")

    def _is_new(self, path: Path) -> bool:
        return _changed(path) not in (None, self._stale[path])

    def _tell(self, job: Job, error: Exception | None) -> None:
        if job.finished:
            result = records.read_result(job.folder)
            metrics = result["metrics"]
            if not (job.config.steps or job.config.weights or job.needs) and job.config.measure:  # an untrained net
                metrics = {name: value for name, value in metrics.items() if not name.startswith("test/")}
            text = summary(metrics, with_top5=job.config.eval.crops is not None)
            has_no_publisher = is_foreign(job.config.data["_target_"]) or job.config.data["_target_"].endswith(
                ".Folder"
            )
            doubt = (
                "" if result.get("official_data") or has_no_publisher else " (the data differs from the official set)"
            )
            say(f"done  {job.label}: {text}{doubt}")
            return
        self.failed.append(job)
        failure = {"status": "failed", "message": one_line(error) if error else "It ended without a result."}
        if self._is_new(job.folder / records.FAILURE):
            failure = records.read_failure(job.folder)
        log = shortest(job.folder / records.LOG)
        say(f"{failure['status']}  {job.label}: {failure.get('message', '')} Log: {log}", style="red", error=True)


def _changed(path: Path) -> int | None:
    try:
        return path.stat().st_mtime_ns
    except OSError:
        return None
