"""Testing a net: every example counts exactly once, however many ranks share the work."""

from collections import Counter
from typing import cast

import torch
import torch.distributed as dist
from lightning import LightningModule
from torch import Tensor

from classics.data.resident import ResidentImages, Split
from classics.engine import hardware


def evaluate(
    task: LightningModule,
    data: ResidentImages,
    precision: str,
    size: int | None = None,
    on_train: bool | None = False,
    batch_size: int | None = None,
) -> tuple[dict[str, float], int]:
    """The means of `test_step` over the first `size` test examples, and their count.

    `on_train` adds the same means over as many training examples.
    """
    splits = {"test": data.test[:size]}
    if on_train:
        splits["train"] = data.as_scored(data.train[: len(splits["test"])])
    means = {name: _means(task, data, split, precision, batch_size) for name, split in splits.items()}
    metrics = {f"{name}/{key}": value for name, (values, _) in means.items() for key, value in values.items()}
    return metrics, means["test"][1]


def _means(
    task: LightningModule, data: ResidentImages, split: Split, precision: str, batch_size: int | None
) -> tuple[dict[str, float], int]:
    rank, world = (dist.get_rank(), dist.get_world_size()) if dist.is_initialized() else (0, 1)
    if world > 1:
        for buffer in task.buffers():  # test the batch-norm statistics that will be saved
            dist.broadcast(buffer, 0)
    sums: dict[str, Tensor] = {}
    share = split[rank::world]
    task.eval()
    full_fp32 = torch.backends.cudnn.flags(enabled=True, benchmark=False, allow_tf32=False)
    with torch.no_grad(), hardware.autocast(task.device.type, precision), full_fp32:
        for batch in data.unaltered_batches(share, task.device, batch_size):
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
    return {name: total / count for name, total in totals.items()}, count
