"""Decides where a sweep's runs go on this machine: on which kind of device, how many at once, and on which GPUs."""

import math
from collections.abc import Sequence

from classics.machine import cluster, hardware, nvidia, system
from classics.training.job import Job

MOST_ON_ONE_GPU = 8
USABLE_MEMORY = 0.75
# The estimates are rough, so a sweep leaves the GPU only for a clear gain.
LEAST_SPEED_UP, LEAST_SECONDS_SAVED = 1.5, 30


def choose_device(jobs: Sequence[Job]) -> None:
    """Move a sweep of tiny nets from the GPU to the cores, if it would end sooner there and the user has not chosen."""
    machines = [job.config.machine for job in jobs]
    gpu = hardware.accelerator(machines[0])
    if gpu == "cpu" or any(each.accelerator != "auto" or each.world > 1 or each.compile is True for each in machines):
        return
    on_gpu = _duration([job.seconds for job in jobs], runs_at_once(jobs))
    on_cpu = _duration([job.cpu_seconds for job in jobs], min(jobs[0].config.jobs or len(jobs), _room_on_cpu(jobs)))
    if on_gpu > LEAST_SPEED_UP * on_cpu and on_gpu - on_cpu > LEAST_SECONDS_SAVED:
        for job in jobs:
            job.config.machine.accelerator, job.seconds = "cpu", job.cpu_seconds
            job.notes.append(
                f"These nets are so small that the cores should be faster. For the GPU, add machine.accelerator={gpu}."
            )


def runs_at_once(jobs: Sequence[Job]) -> int:
    first = jobs[0].config
    room = {"cpu": _room_on_cpu, "cuda": _room_on_gpus, "mps": lambda _: 1}[hardware.accelerator(first.machine)]
    return min(first.jobs or room(jobs), len(jobs))


def _room_on_cpu(jobs: Sequence[Job]) -> int:
    threads = max(job.config.machine.devices * (job.config.machine.threads or 1) for job in jobs)
    by_memory = int(USABLE_MEMORY * system.memory() / max(job.bytes for job in jobs))
    return max(1, min(system.cores() // threads, by_memory))


def _room_on_gpus(jobs: Sequence[Job]) -> int:
    """A small net keeps a GPU waiting for Python, so several share one. Each still needs a core, and its memory."""
    devices, gpus = max(job.config.machine.devices for job in jobs), len(hardware.gpus())
    if devices > 1 or not gpus:
        return max(1, gpus // devices)
    by_work = math.ceil(1 / max(*(job.gpu_share for job in jobs), 1 / MOST_ON_ONE_GPU))
    if by_work == 1 or not nvidia.can_be_shared():
        return gpus
    by_memory = int(USABLE_MEMORY * nvidia.memory() / max(job.gpu_bytes for job in jobs))
    return gpus * max(1, min(by_work, by_memory, _room_on_cpu(jobs) // gpus))


def _duration(seconds: Sequence[float], at_once: int) -> float:
    return max(sum(seconds) / at_once, *seconds)


def gpus_for(slot: int, job: Job) -> dict[str, str]:
    """Return the environment that gives a job its GPUs. Slots take them in turn, and may share them."""
    machine = job.config.machine
    if hardware.accelerator(machine) != "cuda" or cluster.started_outside():
        return {}
    gpus = hardware.gpus()
    chosen = (gpus[(slot * machine.devices + index) % len(gpus)] for index in range(machine.devices))
    return {"CUDA_VISIBLE_DEVICES": ",".join(chosen)}
