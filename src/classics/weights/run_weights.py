"""A run's `weights.safetensors`: the net's state dict, with its description in the file's metadata."""

import base64
import json
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
from pydantic import BaseModel, Field, JsonValue
from safetensors import SafetensorError, safe_open
from safetensors.torch import save as serialise

from classics.errors import UserError
from classics.files import replacing
from classics.records import FORMAT, WEIGHTS, check_format
from classics.schema import checked
from classics.weights.trained import Trained


class _Description(BaseModel):
    """The file's metadata. Its names are used in overrides, so they must be plain words."""

    model: dict[str, JsonValue]
    mean: JsonValue
    std: JsonValue
    classes: tuple[str, ...]
    image_shape: tuple[int, ...]
    data: Annotated[str, Field(pattern=r"^\w+$")]
    task: Annotated[str, Field(pattern=r"^\w+$")]
    pixels: Annotated[str, Field(pattern=r"^\w+$")] | None
    views: dict[str, JsonValue] = {}
    seen: str | None = None


def save(trained: Trained) -> None:
    description = {
        "format": FORMAT,
        "model": trained.model,
        "mean": trained.mean.tolist(),
        "std": trained.std.tolist(),
        "classes": trained.classes,
        "image_shape": trained.image_shape,
        "data": trained.data,
        "task": trained.task,
        "pixels": trained.pixels,
        "views": trained.views,
    }
    if trained.seen is not None:
        description["seen"] = base64.b64encode(trained.seen.astype("<u8").tobytes()).decode()
    tensors = {
        name: tensor.to("cpu", memory_format=torch.contiguous_format, copy=True).contiguous()
        for name, tensor in trained.state.items()
    }
    with replacing(trained.file) as file:
        file.write(serialise(tensors, {"classics": json.dumps(description)}))


def load(folder: Path) -> Trained:
    path = folder if folder.suffix == ".safetensors" else folder / WEIGHTS
    if not path.is_file():
        raise UserError(f"There is no file {path}. Give the folder of a finished run, hf:REPO or akamaster:FILE.")
    try:
        with safe_open(path, "pt") as file:
            about = json.loads(file.metadata()["classics"])
            state = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        check_format(about, path)
        stated = checked(_Description, about)
        mean, std = torch.tensor(stated.mean), torch.tensor(stated.std)
        seen = None if stated.seen is None else np.frombuffer(base64.b64decode(stated.seen), "<u8")
        rest = stated.classes, stated.image_shape, stated.data, stated.task, stated.pixels, stated.views
        return Trained(path, state, stated.model, mean, std, *rest, seen=seen)
    except (SafetensorError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise UserError(f"{path} is damaged, or was not written by this version of classics ({error})") from error
