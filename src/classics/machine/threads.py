"""Shares a node's cores among the runs and ranks on it."""

import os

from classics.machine import cluster, system


def per_rank(devices: int, runs: int = 1) -> int:
    """Return the threads for each process, when `runs` runs go on at once with `devices` ranks each on this node."""
    if not cluster.started_outside():
        return max(1, system.cores() // (runs * devices))
    cores = system.allowed_cores()
    if cluster.under_torchrun():
        share = cores // devices
    else:  # srun may have bound this rank to its own cores, which must not be divided again
        on_node = int(os.environ.get("SLURM_CPUS_ON_NODE", cores))
        share = min(cores, int(os.environ.get("SLURM_CPUS_PER_TASK", on_node // devices)))
    return system.within_thread_limit(share)  # both give OMP_NUM_THREADS to each rank
