"""A Lightning Trainer for one run: its devices, precision and DDP, and nothing that chatters."""

import os
from typing import Any

import torch
import torch.distributed as dist
from lightning import Callback, Trainer
from lightning.pytorch.plugins import MixedPrecision
from lightning.pytorch.plugins.environments import LightningEnvironment, SLURMEnvironment, TorchElasticEnvironment
from lightning.pytorch.strategies import DDPStrategy

from classics.config.schema import Config
from classics.machine import cluster, hardware
from classics.training import build
from classics.training.job import Job


def micro_batches_per_step(config: Config) -> int:
    """As Lightning sees them. A task with a stride accumulates by itself."""
    return 1 if build.task_class(config).stride else config.accumulate


def make_trainer(job: Job, callback: Callback) -> Trainer:
    machine = job.config.machine
    accelerator = hardware.accelerator(machine)
    plugins: list[Any] = [_environment()]
    match hardware.precision(machine.precision, accelerator):
        case "bf16":
            plugins.append(MixedPrecision("bf16-mixed", accelerator))
        case "fp16":
            plugins.append(MixedPrecision("16-mixed", accelerator, torch.amp.GradScaler(accelerator)))
    strategy: str | DDPStrategy = "auto"
    if machine.world > 1:
        # DDP regroups its buckets after the first step unless it looks for unused parameters. That
        # changes the order of its sums, so on a CPU it would cost a resumed run its last bits.
        strategy = DDPStrategy(broadcast_buffers=False, find_unused_parameters=accelerator == "cpu")
        if cluster.under_torchrun():
            _join_torchrun(job, accelerator)
    return Trainer(
        accelerator=accelerator,
        devices=machine.devices,
        num_nodes=machine.nodes,
        strategy=strategy,
        plugins=plugins,
        callbacks=[callback],
        max_epochs=1,
        accumulate_grad_batches=micro_batches_per_step(job.config),
        benchmark=accelerator == "cuda",
        use_distributed_sampler=False,
        logger=False,
        enable_checkpointing=False,
        enable_model_summary=False,
        enable_progress_bar=False,
        default_root_dir=job.folder,
    )


def _environment() -> object:
    """Named outright: inside one SLURM allocation, Lightning would take separate runs for ranks."""
    if cluster.under_torchrun():
        return TorchElasticEnvironment()
    return SLURMEnvironment(auto_requeue=False) if cluster.srun_tasks() > 1 else LightningEnvironment()


def _join_torchrun(job: Job, accelerator: str) -> None:
    """All runs of a sweep meet at torchrun's one store, so each needs keys of its own there."""
    store, rank, world = next(dist.rendezvous("env://"))
    prefix = f"{job.folder.name}/{os.environ.get('TORCHELASTIC_RESTART_COUNT', 0)}"
    backend = "nccl" if accelerator == "cuda" else "gloo"
    dist.init_process_group(backend, store=dist.PrefixStore(prefix, store), rank=rank, world_size=world)
