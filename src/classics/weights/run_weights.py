"""A run's `weights.safetensors`: the net's state dict, with its description in the file's metadata."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save as serialise

from classics.errors import UserError
from classics.files import replacing
from classics.records import FORMAT, WEIGHTS, check_format
from classics.weights.trained import Trained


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
        mean, std = torch.tensor(about["mean"]), torch.tensor(about["std"])
        classes, shape = tuple(map(str, about["classes"])), tuple(map(int, about["image_shape"]))
        names = str(about["data"]), str(about["task"]), about["pixels"], dict(about.get("views", {}))
        return Trained(path, state, dict(about["model"]), mean, std, classes, shape, *names)
    except (SafetensorError, json.JSONDecodeError, KeyError, TypeError) as error:
        raise UserError(f"{path} is damaged, or was not written by classics ({error}).") from error
