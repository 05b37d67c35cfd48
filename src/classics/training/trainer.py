"""A Lightning Trainer for one run: its devices, precision and DDP, with the user's flags and callbacks."""

import inspect
import os
from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed as dist
from lightning import Callback, Trainer
from lightning.pytorch.loggers import Logger
from lightning.pytorch.plugins import MixedPrecision
from lightning.pytorch.plugins.environments import LightningEnvironment, SLURMEnvironment, TorchElasticEnvironment
from lightning.pytorch.strategies import DDPStrategy

from classics.config.instantiate import create, nested
from classics.config.schema import Config, Precision
from classics.errors import UserError, one_line, unknown
from classics.machine import cluster, hardware
from classics.training.checkpoint import DurableCheckpointIO
from classics.training.job import Job

QUIET: dict[str, Any] = {"enable_model_summary": False, "enable_progress_bar": False, "num_sanity_val_steps": 0}
# The flags that would change a recipe or break a promise of the runner, by the key to use in their place.
RESERVED = {
    "steps= or epochs=": ("max_steps", "min_steps", "max_epochs", "min_epochs", "max_time", "limit_train_batches"),
    "budget=smoke": ("fast_dev_run",),
    "data.train_size=": ("overfit_batches",),
    "data.test_size=": ("limit_test_batches", "limit_predict_batches"),
    "machine.accelerator=": ("accelerator",),
    "machine.devices= and machine.nodes=": ("devices", "num_nodes", "strategy", "use_distributed_sampler"),
    "machine.precision=": ("precision", "plugins"),
    "machine.micro_batch=": ("accumulate_grad_batches", "sync_batchnorm"),
    "machine.checkpoint_seconds=": ("enable_checkpointing", "barebones", "model_registry"),
    "callbacks.NAME._target_=": ("callbacks",),
    "logger=": ("logger",),
    "out=": ("default_root_dir",),
}


def users_callbacks(config: Config) -> list[Callback]:
    found = {name: create(f"callbacks.{name}", spec) for name, spec in config.callbacks.items() if spec}
    for name, callback in found.items():
        if not isinstance(callback, Callback):
            raise UserError(f"callbacks.{name} should be a Lightning Callback, and is a {type(callback).__name__}.")
    return list(found.values())


def check(config: Config, validates: bool, clips: bool) -> None:
    """Refuse flags and callbacks that cannot work, before any run starts. `clips` says that the task has `clip`."""
    reserved = RESERVED | ({"task.clip=": ("gradient_clip_val", "gradient_clip_algorithm")} if clips else {})
    flags = inspect.signature(Trainer.__init__).parameters
    for flag in config.trainer:
        if flag not in flags:
            raise unknown("key", f"trainer.{flag}", (f"trainer.{each}" for each in flags))
        if instead := next((key for key, names in reserved.items() if flag in names), None):
            raise UserError(f"trainer.{flag} is set by the recipe or the runner. Use {instead}.")
    callbacks = users_callbacks(config)
    for metric in (str(getattr(callback, "monitor", None) or "") for callback in callbacks):
        if metric.startswith("test"):
            raise UserError(f"A callback monitors {metric}, and nothing is selected on test data. Use val/loss.")
        if metric.startswith("val") and not validates:
            raise UserError(f"A callback monitors {metric}, and this run has no validation. Add data.val_size=0.1.")
    if config.trainer or callbacks:
        try:
            Trainer(accelerator="cpu", logger=False, callbacks=callbacks, **QUIET | nested("trainer", config.trainer))
        except Exception as error:
            raise UserError(f"Lightning refuses these trainer flags or callbacks: {one_line(error)}") from error


def make_trainer(
    job: Job, precision: Precision, callbacks: Sequence[Callback], logger: Logger | None, **flags: Any
) -> Trainer:
    machine = job.config.machine
    accelerator = hardware.accelerator(machine)
    plugins: list[Any] = [_environment(), DurableCheckpointIO()]
    match hardware.precision(precision, accelerator):
        case "bf16":
            plugins.append(MixedPrecision("bf16-mixed", accelerator))
        case "fp16":
            plugins.append(MixedPrecision("16-mixed", accelerator, torch.amp.GradScaler(accelerator)))
    strategy: str | DDPStrategy = "auto"
    if machine.world > 1:
        # DDP regroups its buckets after the first step unless it looks for unused parameters. That
        # changes the order of its sums, so on a CPU it would cost a resumed run its last bits.
        strategy = DDPStrategy(broadcast_buffers=False, find_unused_parameters=accelerator == "cpu")
        if cluster.under_torchrun() and not dist.is_initialized():
            _join_torchrun(job, accelerator)
    users_flags = nested("trainer", job.config.trainer)
    # Tensors made in inference mode could not be used by a measurement that takes gradients.
    usual = QUIET | {
        "inference_mode": False,
        "benchmark": accelerator == "cuda" and not users_flags.get("deterministic"),
    }
    return Trainer(
        accelerator=accelerator,
        devices=machine.devices,
        num_nodes=machine.nodes,
        strategy=strategy,
        plugins=plugins,
        callbacks=list(callbacks),
        logger=logger or False,
        default_root_dir=job.folder,
        **usual | flags | users_flags,
    )


def _environment() -> object:
    """Name the cluster environment. Inside one SLURM allocation, Lightning would take separate runs for ranks."""
    if cluster.under_torchrun():
        return TorchElasticEnvironment()
    return SLURMEnvironment(auto_requeue=False) if cluster.srun_tasks() > 1 else LightningEnvironment()


def _join_torchrun(job: Job, accelerator: str) -> None:
    """Join the other ranks. All runs of a sweep meet at torchrun's one store, so each has keys of its own there."""
    store, rank, world = next(dist.rendezvous("env://"))
    prefix = f"{job.folder.name}/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}"
    backend = "nccl" if accelerator == "cuda" else "gloo"
    dist.init_process_group(backend, store=dist.PrefixStore(prefix, store), rank=rank, world_size=world)
