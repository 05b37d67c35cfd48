"""What a finished run leaves: its weights file, and the facts in `result.json`."""

from base64 import b64encode
from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from classics import records
from classics.analysis.counts import parameters
from classics.data.foreign import ForeignData
from classics.machine import hardware
from classics.models.registry import is_ours
from classics.tasks.task import Task
from classics.training import provenance
from classics.training.build import Parts
from classics.training.job import Job
from classics.weights import run_weights
from classics.weights.trained import Trained

BATCH_NORMS = (nn.BatchNorm1d, nn.BatchNorm2d, nn.BatchNorm3d)


def save_weights(job: Job, parts: Parts) -> dict[str, str]:
    """Write the weights file, and return the field of result.json that identifies it."""
    data, config = parts.data, job.config
    seen = data.seen.and_also(data.whole.train)
    trained = Trained(
        job.folder / records.WEIGHTS,
        parts.net.state_dict(),
        config.model,
        data.normalisation.mean,
        data.normalisation.std,
        data.classes,
        data.image_shape,
        data="custom" if isinstance(data, ForeignData) else _group_name(data),
        task="classifier" if parts.classifies else _group_name(parts.module),
        pixels=config.augment.pixels,
        views=data.views.model_dump() | {"crops": data.views.crops or 1} if data.streams else {},
        seen=seen if len(seen) else None,
    )
    run_weights.save(trained)
    return {"weights_sha256": trained.digest}


def described(job: Job, parts: Parts, device: torch.device, used: dict[str, Any]) -> dict[str, Any]:
    """Return the fields of result.json that say what was run, and on what. `used` adds to the hardware."""
    config, data, net = job.config, parts.data, parts.net
    is_our_data = not isinstance(data, ForeignData)
    return {
        "format": records.FORMAT,
        "params": parameters(net),
        "multiply_adds": job.multiply_adds,
        "depth": getattr(net, "depth", None) if is_ours(config.model) else None,
        "batch_norm": any(isinstance(layer, BATCH_NORMS) for layer in net.modules()),
        "averaged_weights": isinstance(parts.module, Task) and bool(parts.module.average),
        "train_examples": data.sizes[0],
        "trained_on_test": data.whole.trained_on_test,
        "chance_error": _chance_error(data.test.labels) if parts.classifies and is_our_data else None,
        "data_digest": data.digest,
        "official_data": data.is_official(),
        "commit": provenance.commit(),
        "versions": provenance.versions(),
        "hardware": {
            "device": hardware.device_name(device),
            "devices": config.machine.world,
            "threads": torch.get_num_threads(),
            **used,
            "batch_norm_batch": config.device_batch,
        },
    }


def mistakes(scores: Mapping[str, Tensor], examples: int) -> dict[str, dict[str, str]]:
    """Return the field of result.json that says which test images were wrong: one bit for each, in base 64."""
    wrong = {name: each > 0 for name, each in scores.items() if name.endswith("error") and len(each) == examples}
    packed = {f"test/{name}": b64encode(np.packbits(each.numpy()).tobytes()).decode() for name, each in wrong.items()}
    return {"mistakes": packed} if packed else {}


def _chance_error(labels: np.ndarray) -> float | None:
    """Return the error, in percent, of always naming the commonest class."""
    return float(100 * (1 - np.unique(labels, return_counts=True)[1].max() / len(labels))) if len(labels) else None


def _group_name(part: object) -> str:
    """Return the name in conf/ of a data set or task: that of our module with its class, or with its base."""
    modules = (kind.__module__ for kind in type(part).__mro__)
    return next((name.rpartition(".")[2] for name in modules if name.startswith("classics.")), "custom")
