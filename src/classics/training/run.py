"""One run: build, train or resume, test, and record."""

import math
import time

import torch
from torch import nn

from classics import records
from classics.analysis.counts import parameters
from classics.errors import UserError
from classics.files import write_json
from classics.machine import cluster, hardware
from classics.training import build, provenance
from classics.training.compiling import compile_step, should_compile
from classics.training.evaluate import Scorer
from classics.training.job import Diverged, Job
from classics.training.loggers import Tracker
from classics.training.loop import PROGRESS_SECONDS, Loop, seed_noise
from classics.training.measure import Measurements
from classics.training.stopping import Stop
from classics.training.trainer import make_trainer
from classics.weights import run_weights
from classics.weights.sources import open_source
from classics.weights.trained import Trained
from classics.weights.trust import is_ours


def run(job: Job, stop: Stop) -> None:
    if job.config.machine.threads:  # a nursery loaded torch before it knew of this run
        torch.set_num_threads(job.config.machine.threads)
    tracker = Tracker(job)
    try:
        _Run(job, tracker).fit(stop)
    finally:
        tracker.close()
        if tracker.note and job.finished:
            job.show(job.config.steps, tracker.note)


class _Run:
    def __init__(self, job: Job, tracker: Tracker) -> None:
        self.job, self.config, self.tracker = job, job.config, tracker
        if unfinished := [folder.name for folder in job.needs if not (folder / records.RESULT).exists()]:
            raise UserError(f"It takes its weights from {unfinished[0]}, which did not finish.")
        named = [open_source(source) for source in self.config.sources]
        sources = named or [run_weights.load(folder) for folder in job.needs]
        self.data = build.data(self.config)
        build.adapt(self.data, self.config, sources)
        if provenance.fingerprint(self.config, self.data, named) != self.config.fingerprint:
            raise UserError("The data, weights or model source changed after the command began. Run it again.")
        self.net: nn.Module = build.net(self.config, self.data, sources)
        self.only_tests = bool(sources) and not self.config.steps
        # With other classes and no training, the net is only there to be measured.
        self.can_be_tested = not (self.only_tests and build.needs_new_head(self.config, self.data, sources))
        self.task = build.task(self.config, self.net, self.data)
        self.measurements = Measurements(self.config, self.net, self.data, job.folder)
        self._shown_at = time.monotonic()

    def fit(self, stop: Stop) -> None:
        config = self.config
        if self.job.finished and cluster.starts_all_ranks(config.machine):
            self.tracker.start(records.Record.read(self.job.folder).rows)
            self.tracker.publish(self.data)
            return
        if not self.only_tests:
            self.measurements.before_training(torch.device("cpu"))
        if should_compile(self.job):
            compile_step(config, self.task)
        loop = Loop(self.job, self.data, stop, self.tracker, self._finish)
        make_trainer(self.job, loop).fit(self.task, datamodule=self.data)

    def _finish(self, loop: Loop) -> None:
        config, device = self.config, self.task.device
        seed_noise(config.seed, config.steps, self.task.global_rank, device)
        precision = hardware.precision(config.eval.precision, device.type)
        start, count = time.monotonic(), self.data.sizes[1] * self.can_be_tested
        tested = Scorer(self.task, self.data, config.eval, precision, self._show).final(config.model) if count else {}
        test_rate = count / (time.monotonic() - start) if count else None
        if not all(map(math.isfinite, tested.values())):
            raise Diverged("The test result was", config.steps)
        self.net.load_state_dict(self.task.tested.state_dict())
        self.measurements.sample_on_every_rank(device)
        if self.task.trainer.is_global_zero:
            self._record(loop, tested, count, loop.examples_per_second if config.steps else test_rate)
            self.tracker.publish(self.data)
        self.task.trainer.strategy.barrier()

    def _show(self, done: int, total: int) -> None:
        if self.task.trainer.is_global_zero and time.monotonic() - self._shown_at > PROGRESS_SECONDS:
            self.job.show(self.config.steps, self.tracker.note, (done, total))
            self._shown_at = time.monotonic()

    def _record(self, loop: Loop, tested: dict[str, float], count: int, rate: float | None) -> None:
        config, folder, device = self.config, self.job.folder, self.task.device
        if config.steps:
            loop.curves.rows[-1] |= tested
            loop.curves.write(folder / records.CURVES)
            self.tracker.log(loop.curves.rows[-1])
        if not self.only_tests:
            run_weights.save(self._trained())
        self.measurements.after_training(device)
        result = {
            "format": records.FORMAT,
            "metrics": tested | loop.curves.final() | self.measurements.metrics(),
            "params": parameters(self.net),
            "multiply_adds": self.job.multiply_adds,
            "depth": getattr(self.net, "depth", None) if is_ours(config.model) else None,
            "averaged_weights": bool(self.task.average),
            "steps": config.steps,
            "train_examples": self.data.sizes[0],
            "examples_evaluated": count,
            "examples_per_second": rate,
            "data_digest": self.data.digest,
            "official_data": self.data.is_official(),
            "commit": provenance.commit(),
            "versions": provenance.versions(),
            "hardware": {
                "device": hardware.device_name(device),
                "devices": config.machine.world,
                "threads": torch.get_num_threads(),
                "precision": hardware.precision(config.machine.precision, device.type),
                "compiled": should_compile(self.job),
                "batch_norm_batch": config.device_batch,
            },
        }
        write_json(folder / records.RESULT, result | self.measurements.save())

    def _trained(self) -> Trained:
        """A data set and a task are named like their modules, and like their files under conf/."""
        data, task = (type(part).__module__.rpartition(".")[2] for part in (self.data, self.task))
        mean, std = self.data.normalisation.mean, self.data.normalisation.std
        about = self.data.classes, self.data.image_shape, data, task, self.config.augment.pixels
        views = self.data.views.model_dump() | {"crops": self.data.views.crops or 1} if self.data.streams else {}
        path = self.job.folder / records.WEIGHTS
        return Trained(path, self.net.state_dict(), self.config.model, mean, std, *about, views)
