"""Stands in for torch.cuda.CUDAGraph and torch.cuda.graph, with the ways in which a real graph goes stale.

A recording keeps each operation with the addresses of its tensors, and with the values of its Python numbers and host
tensors. A replay repeats them and runs no other Python. As on a GPU, recording changes no memory and may not wait for
the device, and a replay draws its noise from the generator's present seed and offset, which it advances.
"""

from contextlib import contextmanager

import pretend_cuda
import torch
from pretend_cuda import map_tensors, on_host, tensors_in
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.utils._python_dispatch import _disable_current_modes


def memory_of(tensor):
    return torch.empty(0, dtype=torch.uint8).set_(on_host(tensor).untyped_storage())


class Graph:
    def __init__(self):
        self.operations = []
        self.storages = []  # held, so that the allocator gives their memory to no other tensor
        self.before = {}  # by address: the memory, and what it held before the recording

    def record(self, function, name, args, kwargs, device):
        """Keep an operation. It is run too, for the shapes of its results, and `graph` then undoes that."""
        for tensor in tensors_in((args, kwargs)):
            self._hold(tensor, torch.clone)
        frozen = map_tensors(lambda each: on_host(each) if each.is_cuda else each.clone(), (args, kwargs))
        if kwargs.get("device"):
            frozen[1]["device"] = torch.device("cpu")
        result = pretend_cuda.execute(function, name, args, kwargs, device)
        for tensor in tensors_in(result):
            self._hold(tensor, lambda memory: torch.full_like(memory, 255))  # NaN, until a replay fills it
        self.operations.append((function, name, *frozen, device, [on_host(each) for each in tensors_in(result)]))
        return result

    def _hold(self, tensor, content):
        if tensor.is_cuda and (storage := tensor.untyped_storage()).data_ptr() not in self.before:
            self.storages.append(storage)
            self.before[storage.data_ptr()] = (memory := memory_of(tensor)), content(memory)

    def replay(self):
        pretend_cuda.launches["graph"] += 1
        with _disable_current_modes(), torch.no_grad():
            for function, name, args, kwargs, device, outputs in self.operations:
                result = pretend_cuda.on_cpu(function, name, args, dict(kwargs), device)
                for output, value in zip(outputs, tensors_in(result), strict=True):
                    if output.data_ptr() != value.data_ptr():
                        output.copy_(value)


def refuse_uncapturable(optimizer, *_):
    if not all(group.get("capturable", True) for group in optimizer.param_groups):
        raise RuntimeError("Attempting CUDA graph capture of step(), but param_groups' capturable is False.")


@contextmanager
def graph(recording, stream=None):
    generator = torch.cuda.default_generators[torch.cuda.current_device()]
    offset, pretend_cuda.recording = generator.get_offset(), recording
    try:
        with register_optimizer_step_pre_hook(refuse_uncapturable), torch.cuda.stream(stream):
            yield
    finally:
        pretend_cuda.recording = None
        generator.set_offset(offset)
        with _disable_current_modes():
            for memory, content in recording.before.values():
                memory.copy_(content)
        recording.before.clear()


def install():
    torch.cuda.CUDAGraph, torch.cuda.graph = Graph, graph
    torch.cuda.is_current_stream_capturing = lambda: pretend_cuda.recording is not None
