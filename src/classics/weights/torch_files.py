"""Reads what `torch.save` wrote, and runs no code from it.

Many published weights predate torch 1.6 and its zip files, and torch 2.16 opens those only by trusting their pickle.
"""

import pickle
import zipfile
from collections import OrderedDict
from io import BufferedReader
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

OLD_FORMAT = 0x1950A86A20F9469CFC6C
FLOATS = {"Half": torch.float16, "Float": torch.float32, "Double": torch.float64}
INTEGERS = {"Byte": torch.uint8, "Int": torch.int32, "Long": torch.int64}


def read(path: Path) -> Any:
    if zipfile.is_zipfile(path):
        return torch.load(path, map_location="cpu", weights_only=True)
    with path.open("rb") as file:
        return _read_old(file, path.stat().st_size)


def _read_old(file: BufferedReader, size: int) -> Any:
    """Read the old format: three pickles of versions, the content, the keys of its storages, and then their bytes."""
    storages: dict[str, Tensor] = {}
    pickles = (_TensorUnpickler(file, storages, size).load() for _ in range(5))
    if next(pickles) != OLD_FORMAT:
        raise pickle.UnpicklingError("torch did not write it")
    _version, _system, content, keys = pickles
    for storage in map(storages.pop, keys):
        count = int.from_bytes(file.read(8), "little")
        if count != len(storage) or file.readinto(storage.numpy().data) != storage.nbytes:
            raise pickle.UnpicklingError("it is cut short")
    if storages:
        raise pickle.UnpicklingError("it lacks the values of a tensor")
    return content


class _TensorUnpickler(pickle.Unpickler):
    """Builds dicts and tensors only. It adds the storages, still to be filled, to `storages`: `size` bytes at most."""

    def __init__(self, file: BufferedReader, storages: dict[str, Tensor], size: int) -> None:
        super().__init__(file, encoding="utf-8")
        self.storages, self.bytes_left = storages, size

    def find_class(self, module: str, name: str) -> Any:
        # Each function is a fresh one, since a pickle can set attributes on whatever it is given.
        allowed = {f"torch.{kind}Storage": dtype for kind, dtype in (FLOATS | INTEGERS).items()} | {
            "collections.OrderedDict": OrderedDict,
            "torch._utils._rebuild_tensor": lambda *view: _tensor(*view),
            "torch._utils._rebuild_tensor_v2": lambda *view: _tensor(*view),
            "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
        }
        if (found := allowed.get(f"{module.removesuffix('.cuda')}.{name}")) is None:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which a file of tensors has no use for")
        return found

    def persistent_load(self, description: Any) -> Tensor:
        _, dtype, key, _device, count, *view = description
        if key not in self.storages:
            self.bytes_left -= count * dtype.itemsize
            if self.bytes_left < 0:
                raise pickle.UnpicklingError("it is cut short")
            self.storages[key] = torch.zeros(count, dtype=dtype)
        return self.storages[key].narrow(0, *view[0][1:]) if any(view) else self.storages[key]


def _tensor(storage: Tensor, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], *_: object) -> Tensor:
    return storage.as_strided(shape, strides, storage.storage_offset() + offset)
