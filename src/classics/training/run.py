"""One run: build it, train or resume it, test it, measure it and record it."""

import math
import shutil
import time
from contextlib import nullcontext
from typing import Any

import torch
from lightning import Callback, Trainer
from lightning.pytorch.loggers import Logger
from lightning.pytorch.loggers.logger import DummyLogger

from classics import fastpath, records
from classics.config.user_code import without_breakpoints
from classics.data.blank import Blank
from classics.data.foreign import ForeignData
from classics.data.images import Images
from classics.errors import UserError
from classics.files import write_json, write_text
from classics.machine import apple, cluster, hardware, system
from classics.tasks.task import Task
from classics.training import build, compiling, evaluate, loggers, provenance, result, resumable_test
from classics.training.callbacks.checkpoints import LastCheckpoint, OwnSignals
from classics.training.callbacks.curves import Curves, send
from classics.training.callbacks.precisions import Precisions
from classics.training.callbacks.progress import Progress
from classics.training.callbacks.seeding import SeedByStep, seed_noise
from classics.training.callbacks.testing import CurveOnTestImages, FasterNetForTest, SharedStatistics
from classics.training.callbacks.throughput import Throughput
from classics.training.checkpoint import ResumeWithoutLoops
from classics.training.job import Diverged, Job
from classics.training.logging_steps import LoggingSteps
from classics.training.measure import Measurements
from classics.training.resumable_test import SavedScores
from classics.training.stopping import Stop
from classics.training.trainer import make_trainer, users_callbacks
from classics.weights import nets, run_weights
from classics.weights.sources import open_source
from classics.weights.trained import Trained
from classics.weights.training_photos import seen_by

GPU_TEST_BATCHES = 8  # training batches in one test batch, which keeps nothing for a backward pass


def run(job: Job, stop: Stop) -> None:
    config = job.config
    fastpath.enabled = config.machine.fastpath
    if config.machine.threads:  # a fork server loaded torch before it knew of this run
        torch.set_num_threads(config.machine.threads)
    data, sources = _inputs(job)
    logger = loggers.open_logger(job) if cluster.is_leader() else None
    try:
        if job.finished and cluster.starts_all_ranks(config.machine):
            send(records.Record.read(job.folder).rows, [logger] if logger else [])
        elif job.only_measures:
            _Run(job, data, sources, logger, stop).measure_again()
        else:
            _Run(job, data, sources, logger, stop).complete()
    finally:
        if logger:
            loggers.close(logger, job, data if job.finished else None)
            if (note := getattr(logger, "note", "")) and job.finished:
                job.show(config.steps, note)


def _inputs(job: Job) -> tuple[Images, list[Trained]]:
    """Open the data and any trained weights, and check that they are what the command planned with."""
    config = job.config
    if unfinished := [folder.name for folder in job.needs if not (folder / records.RESULT).exists()]:
        raise UserError(f"It takes its weights from {unfinished[0]}, which did not finish.")
    named = [open_source(source) for source in config.sources]
    sources = named or [run_weights.load(folder) for folder in job.needs]
    data = build.data(config, seen_by(sources, only_tested=not config.trains and bool(named)))
    build.adapt(data, config, sources)
    now = provenance.fingerprint(config, data, named)
    if any(config.fingerprint.get(name) != value for name, value in now.items() if name not in provenance.OF_CODE):
        raise UserError("The data or the weights changed after the command began. Run it again.")
    return data, sources


class _Run:
    def __init__(self, job: Job, data: Images, sources: list[Trained], logger: Logger | None, stop: Stop) -> None:
        self.job, self.config, self.sources, self.logger, self.stop = job, job.config, sources, logger, stop
        config, folder = job.config, job.folder
        self.only_tests = bool(sources) and not config.steps
        self.only_counts = isinstance(data, Blank) and not config.steps  # its random weights could fill gigabytes
        if cluster.is_leader():
            self._note_provenance(data)
        system.release_memory()  # the probe's net, with its gradients and its optimiser
        self.parts = build.parts(config, data, sources)
        for trained in sources:
            trained.state.clear()  # the net has its own copy now
        system.release_memory()
        if isinstance(self.parts.module, Task):
            self.parts.module.logs_to_loggers = False
            self.parts.module.logs_steps = bool(config.callbacks or config.trainer)
        self.is_ours = isinstance(self.parts.module, Task) and not isinstance(data, ForeignData)
        self.device = hardware.first_device(config.machine)
        if self.device.type != "cpu" and config.steps and self.parts.classifies and not data.streams:
            data.evaluation_batch_size = data.evaluation_batch_size or GPU_TEST_BATCHES * config.device_batch
        if apple.needs_contiguous_images(self.device):
            nets.lay_out(self.parts.net, torch.contiguous_format)
        self.measurements = Measurements(config, self.parts.net, data, folder)
        self.curves = Curves(folder / records.CURVES, config.steps, LoggingSteps(config))
        self.throughput, self.precisions = Throughput(), Precisions(config.machine.precision)
        self.is_compiled = bool(config.steps) and compiling.should_compile(job, self.parts)
        self.in_both = [SeedByStep(config.seed, config.steps), OwnSignals(stop), SharedStatistics()]
        self.users_callbacks = users_callbacks(config)
        self.in_both += [Progress(job, data.sizes[1]), *self.users_callbacks]

    def complete(self) -> None:
        config, data, net, module = self.config, self.parts.data, self.parts.net, self.parts.module
        if not self.only_tests:
            self.measurements.before_training(torch.device("cpu"))
        if config.steps:
            self._fit()
            module.zero_grad()

        scores = SavedScores(self.job.folder, config.machine.checkpoint_seconds) if self.is_ours else None
        trainer = self._trainer(config.eval.precision, [FasterNetForTest(config.model), *filter(None, [scores])])
        # With other classes and no training, the net is only there to be measured.
        only_measured = self.only_counts or (self.only_tests and build.needs_new_head(config, data, self.sources))
        examples = 0 if only_measured else data.sizes[1]
        start = time.monotonic()
        tested = evaluate.final_metrics(trainer, self.parts, scores) if examples else {}
        test_rate = examples / (time.monotonic() - start) if examples else None
        if not all(map(math.isfinite, tested.values())):
            raise Diverged("The test result was", config.steps)

        mistakes = result.mistakes(scores.by_example(trainer), examples) if scores and self.parts.classifies else {}
        if isinstance(module, Task):
            net.load_state_dict(module.evaluation_net.state_dict())
        device = trainer.strategy.root_device
        self.measurements.sample_on_every_rank(device)
        if cluster.is_leader():
            weights = {} if self.only_tests or self.only_counts else result.save_weights(self.job, self.parts)
            rate = self.throughput.examples_per_second(config.batch_size) if config.steps else test_rate
            facts = {"steps": self.curves.collected, "examples_evaluated": examples, "examples_per_second": rate}
            facts |= {"curve_examples": min(examples, self.curves.marks.curve_size or examples)}
            used = {"precision": self.precisions.name(device), "compiled": self.is_compiled}
            found = {"metrics": tested | self.curves.finish(trainer, tested)} | facts | weights | mistakes
            self._measure_and_record(result.described(self.job, self.parts, device, used) | found, device)
            resumable_test.forget(self.job.folder)
        else:
            self._wait_for_leader()

    def _wait_for_leader(self) -> None:
        """Wait while the leader measures. That can take hours, and NCCL gives up on a barrier after ten minutes."""
        while not (self.job.finished or (self.job.folder / records.FAILURE).exists() or self.stop.requested):
            time.sleep(0.1)

    def measure_again(self) -> None:
        """Repeat the measurements of a finished run, whose code has changed, on the weights that it saved."""
        if not cluster.is_leader():
            return
        record = records.Record.read(self.job.folder)
        if not self.only_tests:
            self.measurements.before_training(torch.device("cpu"))
        if not (self.only_tests or self.only_counts):
            self.parts.net.load_state_dict(run_weights.load(self.job.folder).state)
        self.measurements.sample_on_every_rank(self.device)
        kept = dict(record.result or {})
        kept["metrics"] = {name: value for name, value in kept["metrics"].items() if not self.measurements.gives(name)}
        self._measure_and_record(kept, self.device)
        send(record.rows, [self.logger] if self.logger else [])

    def _measure_and_record(self, found: dict[str, Any], device: torch.device) -> None:
        seed_noise(self.config.seed, self.config.steps + 1, 0, device)
        self.measurements.after_training(apple.device_for_measuring(device))
        found["metrics"] |= self.measurements.metrics()
        found["measurement_code"] = provenance.measurement_code(self.config)
        write_json(self.job.folder / records.RESULT, found | self.measurements.save())

    def _fit(self) -> None:
        config, data, module = self.config, self.parts.data, self.parts.module
        graphed = compiling.compile_step(config, self.parts, self.users_callbacks) if self.is_compiled else None
        data.steps_per_call = getattr(module, "steps_per_call", None) if self.is_ours else None
        callbacks: list[Callback] = [ResumeWithoutLoops(), self.precisions, self.throughput, self.curves]
        if self.is_ours:
            callbacks.append(CurveOnTestImages(data, config.machine.precision, self.curves, self.throughput))
        if graphed:
            callbacks.append(graphed)
        path = self.job.folder / records.CHECKPOINT
        last = LastCheckpoint(path, config.machine.checkpoint_seconds, self.stop, self.curves)
        accumulate = config.accumulate if module.automatic_optimization else 1
        flags: dict[str, Any] = {"max_steps": config.steps, "max_epochs": -1, "accumulate_grad_batches": accumulate}
        if not evaluate.validates(module, data):
            flags["limit_val_batches"] = 0
        elif "check_val_every_n_epoch" not in config.trainer and "val_check_interval" not in config.trainer:
            batches = accumulate * math.ceil(self.curves.marks.every / (data.steps_per_call or 1))
            flags |= {"check_val_every_n_epoch": None, "val_check_interval": batches}
        trainer = self._trainer(config.machine.precision, [*callbacks, last], **flags)
        is_fp32 = hardware.precision(config.machine.precision, trainer.strategy.root_device.type) == "fp32"
        arithmetic = hardware.full_fp32() if is_fp32 else nullcontext()
        with arithmetic, hardware.naming_the_cure("machine.micro_batch", config.device_batch):
            trainer.fit(module, datamodule=data.for_trainer, ckpt_path=path if path.exists() else None)
        if self.device.type == "cuda":
            self.is_compiled = graphed is not None and graphed.has_replayed

    def _trainer(self, precision: Any, callbacks: list[Callback], **flags: Any) -> Trainer:
        """Make a Trainer. Our loaders share out their examples, and a foreign one is left to Lightning's sampler."""
        flags["use_distributed_sampler"] = isinstance(self.parts.data, ForeignData)
        logger = self.logger or (DummyLogger() if self.config.logger else None)  # only the leader has the real one
        torch.manual_seed(self.config.seed)  # a data module's setup may draw a split, each time that it is called
        return make_trainer(self.job, precision, [*self.in_both, *callbacks], logger, **flags)

    def _note_provenance(self, data: Images) -> None:
        config, folder = self.config, self.job.folder
        if not (folder / records.PROVENANCE).exists():
            with without_breakpoints():
                provenance.Provenance.of(config, data, self.sources).write(folder)
        marker, code = folder / ".measured-with", provenance.measurement_code(config)
        if code:
            if marker.exists() and marker.read_text() != code:  # another sampler made those
                shutil.rmtree(folder / "samples", ignore_errors=True)
            write_text(marker, code, durable=False)
