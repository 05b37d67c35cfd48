"""`last.ckpt`: tensors and plain values only, so it opens with `weights_only=True` anywhere.

It holds no random state and no data position, because both follow from the step.
"""

import io
from pathlib import Path
from typing import Any

import torch
from lightning import Trainer

from classics.errors import UserError
from classics.files import replacing
from classics.records import FORMAT, check_format


def save(path: Path, trainer: Trainer, **extra: object) -> None:
    state = {
        "format": FORMAT,
        "state_dict": trainer.lightning_module.state_dict(),
        "optimizer_states": [optimizer.state_dict() for optimizer in trainer.optimizers],
        "loss_scaler": trainer.precision_plugin.state_dict(),
    }
    buffer = io.BytesIO()  # torch.save would turn a full disk into an obscure RuntimeError
    torch.save(state | extra, buffer)
    with replacing(path) as file:
        file.write(buffer.getbuffer())


def restore(path: Path, trainer: Trainer) -> dict[str, Any] | None:
    """Load the leader's checkpoint into every rank, and return it."""
    state = trainer.strategy.broadcast(_read(path) if trainer.is_global_zero and path.exists() else None)
    if state:
        trainer.lightning_module.load_state_dict(state["state_dict"])
        for optimizer, saved in zip(trainer.optimizers, state["optimizer_states"], strict=True):
            optimizer.load_state_dict(saved)
        if state["loss_scaler"]:
            trainer.precision_plugin.load_state_dict(state["loss_scaler"])
    return state


def _read(path: Path) -> dict[str, Any]:
    try:
        state = dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise UserError(
            f"{path} is damaged, or holds more than tensors ({type(error).__name__}). Delete it to start the run again."
        ) from error
    check_format(state, path)
    return state
