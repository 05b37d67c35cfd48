"""Runs each operation on cuda tensors with the CPU's kernel, after checking it as CUDA would. See runtime.c."""

import json
import os
import sys
from collections import Counter
from pathlib import Path

import pretend_apple
import torch
from torch.utils._python_dispatch import TorchDispatchMode

aten = torch.ops.aten
launches, waits, copies = Counter(), Counter(), Counter()  # by operation; by line of the product; likewise
recording = None  # the graph that is being recorded
NATIVE = {"empty", "empty_like", "empty_strided", "new_empty", "new_empty_strided", "set_", "resize_", "record_stream"}
NATIVE |= {"_unsafe_view", "is_pinned", "_pin_memory", "is_same_size", "_has_compatible_shallow_copy_type"}
WAITS = {"_local_scalar_dense", "nonzero", "equal", "_unique2", "masked_select", "_linalg_check_errors"}
TENSOR_CORES = {"convolution", "convolution_backward", "mm", "addmm", "bmm"}  # 16 bits in and out, 32 between
COPIES = {"copy_", "_to_copy"}
INDEXING = {"index", "index_put", "index_put_", "_index_put_impl_"}  # their indices may be on the host


def tensors_in(value):
    """Return the tensors in nested lists, tuples and dicts. torch's own tree functions would take most of the time."""
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return [tensor for each in items for tensor in tensors_in(each)]
    return [value] if isinstance(value, torch.Tensor) else []


def map_tensors(function, value):
    if isinstance(value, dict):
        return {name: map_tensors(function, each) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return type(value)([map_tensors(function, each) for each in value])
    return function(value) if isinstance(value, torch.Tensor) else value


def site():
    """Return the line of the product that asked for this operation."""
    frame = sys._getframe(1)
    while frame and "/classics/" not in frame.f_code.co_filename:
        frame = frame.f_back
    return f"{frame.f_code.co_filename.rpartition('/classics/')[2]}:{frame.f_lineno}" if frame else "?"


def on_host(tensor):
    """Return the same memory as a CPU tensor."""
    storage = tensor.untyped_storage()
    memory = torch._C._construct_storage_from_data_pointer(storage.data_ptr(), torch.device("cpu"), storage.nbytes())
    return torch.empty(0, dtype=tensor.dtype).set_(memory, tensor.storage_offset(), tensor.shape, tensor.stride())


def on_device(tensor, device):
    moved = torch.empty_like(tensor, device=device)
    on_host(moved).copy_(tensor)
    return moved


def check(function, name, args, tensors, device):
    """Raise what CUDA would: for a missing kernel, a tensor on another device, or a fused optimiser's layouts."""
    if not torch._C._dispatch_has_computed_kernel_for_dispatch_key(function.name(), "CUDA"):
        raise NotImplementedError(f"{function} has no CUDA kernel")
    if name in COPIES:
        return
    if name in INDEXING:
        if not args[0].is_cuda:
            raise RuntimeError("indices should be either on cpu or on the same device as the indexed tensor (cpu)")
        tensors = tensors_in([args[0], args[2:3]])
    written = args[0] if name.endswith("_") and isinstance(args[0], torch.Tensor) else None
    for each in tensors:
        if each.device != device and not (each.is_cpu and each.ndim == 0 and each is not written):
            raise RuntimeError(f"Expected all tensors on the same device: {device} and {each.device} in {function}")
    if name in ("_fused_sgd_", "_fused_adam_", "_fused_adamw_", "_fused_adagrad_"):
        for group in zip(*(each for each in args[:3] if each), strict=True):
            if (
                len({tuple(step for step, size in zip(t.stride(), t.shape, strict=True) if size > 1) for t in group})
                > 1
            ):
                raise RuntimeError("params, grads and states must have same dtype, device, and layout")


def compute(function, name, args, kwargs):
    """Run an operation on CPU tensors, with the signatures and precisions that it has on CUDA."""
    if name == "cudnn_batch_norm":
        return *aten.native_batch_norm(*args), torch.empty(0, dtype=torch.uint8)
    if name == "cudnn_batch_norm_backward":
        return aten.native_batch_norm_backward(args[1], args[0], *args[2:7], True, args[7], [True] * 3)
    if name in ("_softmax", "_log_softmax") and args[2]:
        return function(args[0].float(), args[1], False)
    if name in ("_softmax_backward_data", "_log_softmax_backward_data"):
        return function(*args[:3], args[0].dtype).to(args[3])
    if (
        name == "convolution_backward"
        and args[2].shape[2:] == (1, 1)
        and args[4][0] > 1
        and torch._C._get_mkldnn_enabled()
    ):
        torch._C._set_mkldnn_enabled(False)  # oneDNN crashes on these when they are narrow and channels-last
        try:
            return compute(function, name, args, kwargs)
        finally:
            torch._C._set_mkldnn_enabled(True)
    if name in TENSOR_CORES and (dtype := args[0].dtype) in (torch.float16, torch.bfloat16):
        if dtype == torch.bfloat16 and int(os.environ.get("PRETEND_SM", 90)) < 80:
            raise RuntimeError("this GPU has no bf16")
        wide = map_tensors(torch.Tensor.float, args)
        return map_tensors(lambda each: each.to(dtype), function(*wide, **kwargs))
    return function(*args, **kwargs)


def draw(function, name, args, kwargs, device):
    """Run a random operation from the CUDA generator's seed and offset, and advance the offset, as Philox does."""
    generator = kwargs.pop("generator", None) or torch.cuda.default_generators[device.index]
    kept, offset = torch.default_generator.get_state(), generator.get_offset()
    generator.set_offset(offset + 4)
    torch.default_generator.manual_seed(hash((generator.initial_seed(), offset)) % 2**32)
    if any(each.name == "generator" for each in function._schema.arguments):
        kwargs["generator"] = None
    result = compute(function, name, args, kwargs)
    torch.default_generator.set_state(kept)
    return result


def on_cpu(function, name, args, kwargs, device):
    is_random = torch.Tag.nondeterministic_seeded in function.tags
    return draw(function, name, args, kwargs, device) if is_random else compute(function, name, args, kwargs)


def execute(function, name, args, kwargs, device):
    """Run an operation on the memory of its cuda tensors, and return its results on `device`."""
    originals = {}

    def alias(each):
        if not each.is_cuda:
            return each
        originals[id(host := on_host(each))] = each
        return host

    def back(each):
        if id(each) in originals:
            return originals[id(each)]
        return each if device.type == "cpu" or name == "copy_" else on_device(each, device)

    args, kwargs = map_tensors(alias, (args, kwargs))
    if kwargs.get("device"):
        kwargs["device"] = torch.device("cpu")
    return map_tensors(back, on_cpu(function, name, args, kwargs, device))


def wait(name):
    if recording or torch.cuda.get_sync_debug_mode() == 2:
        raise RuntimeError(f"{name} at {site()} is a synchronizing CUDA operation, which is not permitted here")
    waits[site()] += 1


def count(name, args, kwargs, device):
    ends = {args[0].device.type, (args[1].device if name == "copy_" else device).type} if name in COPIES else ()
    if len(ends) == 2:
        copies[site()] += 1
        if recording or not (kwargs.get("non_blocking") or args[2:] == (True,)):
            wait(name)
    elif name in WAITS or (name == "index" and any(each.dtype == torch.bool for each in tensors_in(args[1]))):
        wait(name)
    else:
        launches[name] += 1


class Gpu(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls):
        return False  # or the first operation imports all of dynamo

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        kwargs, name = dict(kwargs or {}), function.overloadpacket.__name__
        tensors = tensors_in((args, kwargs))
        if function.namespace == "c10d":
            own = torch.device("cuda", torch.cuda.current_device())
            strays = [each.device for each in tensors if each.device != own]
            if strays and name != "monitored_barrier_":  # Lightning makes a gloo group for that one
                raise RuntimeError(f"NCCL on {own} was given a tensor on {strays[0]} in {name}")
            return function(*args, **kwargs)
        source, asked = next((each.device for each in tensors if each.is_cuda), None), kwargs.get("device")
        if asked and asked.type == "cuda" and asked.index is None:
            asked = torch.device("cuda", torch.cuda.current_device())
        target, generator = asked or source, kwargs.get("generator")
        if generator is not None and generator.device.type != (target or torch.device("cpu")).type:
            raise RuntimeError(f"Expected a '{target}' generator but found '{generator.device}'")
        is_view = function.is_view or torch.Tag.inplace_view in function.tags
        if name == "lift_fresh" and source:  # torch.tensor(..., device="cuda") has copied from the host
            wait(name)
        if not (source or (asked and asked.type == "cuda")) or name in NATIVE or is_view:
            return function(*args, **kwargs)
        check(function, name, args, tensors, source or target)
        if os.environ.get("PRETEND_APPLE") == "1":
            pretend_apple.check(function, tensors, kwargs.get("dtype") if target.type == "cuda" else None)
        count(name, args, kwargs, target)
        return (recording.record if recording else execute)(function, name, args, kwargs, target)


def report():
    if path := os.environ.get("PRETEND_LOG"):
        peak = torch.cuda.max_memory_allocated() if torch.cuda.is_initialized() else 0
        with Path(path).open("a") as file:
            print(json.dumps({"launches": launches, "waits": waits, "copies": copies, "peak": peak}), file=file)


def install():
    for kernel in ("flash", "mem_efficient", "cudnn"):
        getattr(torch.backends.cuda, f"enable_{kernel}_sdp")(False)
    join, leave = torch.distributed.init_process_group, os._exit

    def without_nccl(backend=None, *args, **kwargs):
        """Use gloo for cuda tensors alone, so that a CPU tensor finds no backend, as under NCCL."""
        kwargs.pop("device_id", None)
        return join("cuda:gloo" if backend == "nccl" else backend, *args, **kwargs)

    torch.distributed.init_process_group = without_nccl
    os._exit = lambda code: (report(), leave(code))
    Gpu().__enter__()
