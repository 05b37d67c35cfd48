"""Refuses what Apple's GPU cannot do, going by the table of kernels that comes with torch."""

from functools import cache
from importlib.resources import files

import torch
import yaml

PORTABLE = {"MPS", "CompositeImplicitAutograd", "CompositeExplicitAutograd", "CompositeExplicitAutogradNonFunctional"}


@cache
def operations():
    table = files("torchgen") / "packaged/ATen/native/native_functions.yaml"
    return {each["func"].partition("(")[0]: each for each in yaml.load(table.read_text(), yaml.CSafeLoader)}


def has_kernel(name):
    entry = operations().get(name, {})  # one that is not listed is generated from others
    backends = {backend for key in entry.get("dispatch", ()) for backend in key.split(", ")}
    if "structured_delegate" in entry:
        return "MPS" in backends or has_kernel(entry["structured_delegate"])
    return not backends or bool(backends & PORTABLE)


def check(function, tensors, dtype):
    name = function.name().removeprefix("aten::")
    if dtype == torch.float64 or any(each.is_cuda and each.dtype == torch.float64 for each in tensors):
        raise TypeError(f"Apple's GPU has no float64, which {name} was given")
    if not (name.startswith("cudnn_") or has_kernel(name)):
        raise NotImplementedError(f"Apple's GPU has no kernel for {name}")
    if name == "avg_pool2d_backward" and not tensors[1].is_contiguous():
        raise RuntimeError("Apple's GPU gives a wrong gradient for channels-last average pooling")
