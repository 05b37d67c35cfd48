"""Who starts the ranks of a run: Lightning, torchrun, or SLURM's srun."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from classics.errors import UserError

if TYPE_CHECKING:  # every command imports this module before it has read its arguments
    from classics.config.schema import Machine


def under_torchrun() -> bool:
    return "TORCHELASTIC_RUN_ID" in os.environ


def srun_tasks() -> int:
    return int(os.environ.get("SLURM_STEP_NUM_TASKS", 1))


def srun_nodes() -> int:
    return int(os.environ.get("SLURM_STEP_NUM_NODES") or os.environ.get("SLURM_NNODES", "1"))


def settle() -> None:
    """Make the variables describe this command's own ranks, and not the allocation around it. Lightning reads them."""
    if srun_tasks() > 1:
        tasks, nodes = srun_tasks(), srun_nodes()
        os.environ.update(SLURM_NTASKS=str(tasks), SLURM_NNODES=str(nodes), SLURM_NTASKS_PER_NODE=str(tasks // nodes))
    else:
        os.environ.pop("SLURM_NTASKS", None)
    if under_torchrun() and os.environ.get("OMP_NUM_THREADS") == "1":
        del os.environ["OMP_NUM_THREADS"]  # torchrun's own default, which would leave a rank one thread to decode with


def started_outside() -> bool:
    """Whether this command itself runs once per rank."""
    return under_torchrun() or srun_tasks() > 1


def starts_all_ranks(machine: Machine) -> bool:
    """Whether no rank exists until this command starts it."""
    return machine.nodes == 1 and not started_outside()


def is_leader() -> bool:
    """Whether this process speaks and writes for all ranks."""
    if under_torchrun():
        return os.environ["RANK"] == "0"
    if srun_tasks() > 1:
        return os.environ["SLURM_PROCID"] == "0"
    return os.environ.get("NODE_RANK", "0") == os.environ.get("LOCAL_RANK", "0") == "0"


def torchrun_overrides() -> list[str]:
    if not under_torchrun():
        return []
    devices = int(os.environ["LOCAL_WORLD_SIZE"])
    return [f"machine.devices={devices}", f"machine.nodes={int(os.environ['WORLD_SIZE']) // devices}"]


def check(machine: Machine) -> None:
    if started_outside():
        ranks = int(os.environ["WORLD_SIZE"]) if under_torchrun() else srun_tasks()
        if ranks != machine.world:
            raise UserError(f"{ranks} ranks were started, but machine.devices × machine.nodes is {machine.world}.")
        if not under_torchrun() and srun_nodes() != machine.nodes:
            raise UserError(f"srun started ranks on {srun_nodes()} nodes, but machine.nodes is {machine.nodes}.")
    elif machine.nodes > 1 and not {"MASTER_ADDR", "MASTER_PORT", "NODE_RANK"} <= os.environ.keys():
        raise UserError(
            f"machine.nodes={machine.nodes} needs torchrun, srun or hydra/launcher=submitit_slurm, "
            "or else MASTER_ADDR, MASTER_PORT and NODE_RANK set on each node."
        )
