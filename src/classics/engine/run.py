"""One run: build, train or resume, test, and record."""

import math
import time

import torch
from torch import nn

from classics import records
from classics.engine import build, cluster, hardware, provenance
from classics.engine.compiling import compile_step
from classics.engine.evaluation import evaluate, measure
from classics.engine.job import Diverged, Job
from classics.engine.loop import Loop, seed_noise
from classics.engine.stopping import Stop
from classics.engine.tracking import Tracker
from classics.engine.trainer import make_trainer
from classics.errors import UserError
from classics.files import write_json
from classics.pretrained import run_weights
from classics.pretrained.sources import open_source
from classics.pretrained.trained import Trained


def run(job: Job, stop: Stop) -> None:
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
        self.data = build.data(self.config)
        self.net: nn.Module = build.net(self.config, self.data)
        trained = open_source(self.config.weights) if self.config.weights else None
        if trained:
            build.load_weights(trained, self.net, self.data)
        if provenance.fingerprint(self.config, self.data, trained) != self.config.fingerprint:
            raise UserError("The data, weights or model source changed after the command began. Run it again.")
        self.task = build.task(self.config, self.net)

    def fit(self, stop: Stop) -> None:
        config = self.config
        if self.job.finished and cluster.starts_all_ranks(config.machine):
            self.tracker.start(records.Record.read(self.job.folder).rows)
            self.tracker.publish(self.data)
            return
        prefix = "initial_" if config.recipe else ""
        initial = measure(config.measure, self.net, self.data, torch.device("cpu"))
        self.measured = {prefix + name: measurement for name, measurement in initial.items()}
        if self.job.compiled:
            compile_step(config, self.task)
        loop = Loop(self.job, self.data, stop, self.tracker, self._finish)
        make_trainer(self.job, loop).fit(self.task, datamodule=self.data)

    def _finish(self, loop: Loop) -> None:
        config, device = self.config, self.task.device
        seed_noise(config.seed, config.steps, self.task.global_rank, device)
        precision = hardware.precision(config.eval.precision, device.type)
        start = time.monotonic()
        tested, count = evaluate(self.task, self.data, precision)
        test_rate = count / (time.monotonic() - start)
        if not all(map(math.isfinite, tested.values())):
            raise Diverged("The test loss was", config.steps)
        if self.task.trainer.is_global_zero:
            self._record(loop, tested, count, loop.examples_per_second if config.steps else test_rate)
            self.tracker.publish(self.data)
        self.task.trainer.strategy.barrier()

    def _record(self, loop: Loop, tested: dict[str, float], count: int, rate: float | None) -> None:
        config, folder, device = self.config, self.job.folder, self.task.device
        if config.steps:
            loop.curves.rows[-1] |= tested
            loop.curves.write(folder / records.CURVES)
            self.tracker.log(loop.curves.rows[-1])
            self.measured |= measure(config.measure, self.net, self.data, device)
        if config.recipe:
            mean, std = self.data.normalisation.mean, self.data.normalisation.std
            name = type(self.data).__name__.lower()
            state = self.net.state_dict()
            run_weights.save(Trained(folder / records.WEIGHTS, state, config.model, mean, std, self.data.classes, name))
        summaries = {
            f"{name}/{key}": value
            for name, measurement in self.measured.items()
            for key, value in measurement.summary.items()
            if math.isfinite(value)
        }
        result = {
            "format": records.FORMAT,
            "metrics": tested | loop.curves.final() | summaries,
            "params": sum(parameter.numel() for parameter in self.net.parameters()),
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
                "compiled": self.job.compiled,
                "batch_norm_batch": config.device_batch,
            },
            "by_layer": {
                name: [float(f"{value:.5g}") if math.isfinite(value) else None for value in measurement.by_layer]
                for name, measurement in self.measured.items()
            },
        }
        write_json(folder / records.RESULT, result)
