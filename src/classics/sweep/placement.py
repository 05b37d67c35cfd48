"""Decides how many runs of a sweep go on at once on this machine, and which GPUs each gets."""

from collections.abc import Sequence

from classics.machine import cluster, hardware, system
from classics.training.job import Job


def runs_at_once(jobs: Sequence[Job]) -> int:
    first = jobs[0].config
    devices = max(job.config.machine.devices for job in jobs)
    if first.jobs:
        return min(first.jobs, len(jobs))
    if hardware.accelerator(first.machine) == "cuda":
        room = len(hardware.gpus()) // devices
    else:
        by_memory = int(0.75 * system.memory() / max(job.bytes for job in jobs))
        room = min(system.cores() // (devices * (first.machine.threads or 1)), by_memory)
    return max(1, min(room, len(jobs)))


def gpus_for(slot: int, job: Job) -> dict[str, str]:
    """Return the environment that gives a job its GPUs. Slots take them in turn, and may share them."""
    machine = job.config.machine
    if hardware.accelerator(machine) != "cuda" or cluster.started_outside():
        return {}
    gpus = hardware.gpus()
    chosen = (gpus[(slot * machine.devices + index) % len(gpus)] for index in range(machine.devices))
    return {"CUDA_VISIBLE_DEVICES": ",".join(chosen)}
