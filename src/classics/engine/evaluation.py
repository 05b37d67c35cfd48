"""Testing a net: every example counts exactly once, however many ranks share the work."""

from collections import Counter
from collections.abc import Sequence
from typing import cast

import torch
import torch.distributed as dist
from lightning import LightningModule
from torch import Tensor, nn

from classics.analysis import layers
from classics.data.resident import ResidentImages
from classics.engine import hardware


def evaluate(
    task: LightningModule, data: ResidentImages, precision: str, size: int | None = None
) -> tuple[dict[str, float], int]:
    """The means of `test_step` over the first `size` test examples, and their count."""
    rank, world = (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
    if world > 1:
        for buffer in task.buffers():  # test the batch-norm statistics that will be saved
            dist.broadcast(buffer, 0)
    sums: dict[str, Tensor] = {}
    share = data.test[:size][rank::world]
    task.eval()
    full_fp32 = torch.backends.cudnn.flags(enabled=True, benchmark=False, allow_tf32=False)
    with torch.no_grad(), hardware.autocast(task.device.type, precision), full_fp32:
        for batch in data.unaltered_batches(share, task.device):
            for name, values in cast(dict[str, Tensor], task.test_step(batch)).items():
                sums[name] = values.double().sum() + sums.get(name, 0)
    task.train()

    shares = [{"examples": len(share)} | {name: total.item() for name, total in sums.items()}] * world
    if world > 1:
        dist.all_gather_object(shares, shares[0])
    totals: Counter[str] = Counter()
    for part in shares:
        totals.update(part)
    count = totals.pop("examples")
    return {f"test/{name}": total / count for name, total in totals.items()}, count


def measure(
    names: Sequence[str], net: nn.Module, data: ResidentImages, device: torch.device
) -> dict[str, layers.Measurement]:
    """The measurements of analysis/layers.py, on one batch of unaltered training images."""
    if not names:
        return {}
    batch = next(data.unaltered_batches(data.train[: data.batch_size], device))
    return {name: getattr(layers, name)(net, *batch) for name in names}
