"""What the commands that use trained weights without a data set have in common."""

from collections.abc import Sequence
from typing import Any

import torch

from classics import fastpath
from classics.config.schema import Accelerator, Precision, Spec, Weights
from classics.machine import hardware
from classics.models.registry import is_ours
from classics.schema import Schema
from classics.weights import nets
from classics.weights.sources import open_source
from classics.weights.trained import Trained
from classics.weights.trust import model_of


class Hardware(Schema):
    accelerator: Accelerator
    fastpath: bool

    def device(self, index: int = 0) -> torch.device:
        hardware.check_gpus(self.accelerator, index + 1)
        kind = hardware.device_type(self.accelerator, getattr(self, "devices", 1))
        return torch.device(kind) if kind == "cpu" else torch.device(kind, index)


class MixedHardware(Hardware):
    precision: Precision

    @property
    def arithmetic(self) -> str:
        return hardware.precision(self.precision, self.device().type)


class Use(Schema):
    """The keys that all these commands have."""

    weights: Weights
    model: Spec
    machine: Hardware

    def sources(self) -> list[Trained]:
        return [open_source(each) for each in (self.weights if isinstance(self.weights, list) else [self.weights])]


def ready(sources: Sequence[Trained], use: Use, image_shape: tuple[int, ...] | None = None) -> Any:
    """Return the net of `sources`, in eval mode and in its fastest form."""
    fastpath.enabled = use.machine.fastpath
    net = nets.restored(sources, use.model, image_shape).eval().requires_grad_(False)
    if is_ours(model := model_of(sources[0], use.model)):
        nets.lay_out(net, torch.channels_last)
    return nets.for_inference(net, model)
