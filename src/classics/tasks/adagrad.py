"""Adagrad with the warm-up of the VAE paper's first author."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from pydantic import NonNegativeFloat, NonNegativeInt


class Adagrad(torch.optim.Adagrad):
    """Adagrad whose first `warm_up` steps only add up squared gradients, and leave the weights as they are.

    Plain Adagrad's first step moves every weight by the whole learning rate, however small its gradient.
    """

    def __init__(
        self,
        params: Iterable[Any],
        lr: NonNegativeFloat = 0.01,
        warm_up: NonNegativeInt = 100,
        weight_decay: NonNegativeFloat = 0.0,
        fused: bool | None = None,
    ) -> None:
        super().__init__(params, lr, weight_decay=weight_decay, fused=fused)
        self.warm_up = warm_up

    def step(self, closure: Callable[[], float] | None = None) -> Any:
        # The step count stays on its device, so that nothing waits for the host and a CUDA graph can replay this.
        rates = [group["lr"] for group in self.param_groups]
        try:
            for group in self.param_groups:
                taken = self.state[group["params"][0]]["step"]
                group["lr"] = (taken >= self.warm_up) * group["lr"]
            return super().step(closure)
        finally:
            for group, rate in zip(self.param_groups, rates, strict=True):
                group["lr"] = rate
