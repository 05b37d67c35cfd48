"""The devices that this machine has, and the choices that follow from it. None of them touches a recipe."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from classics.config.schema import Machine, Precision
from classics.errors import UserError
from classics.machine import system

DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}


def accelerator(machine: Machine) -> str:
    if machine.accelerator != "auto":
        return machine.accelerator
    return "cuda" if gpus() else "cpu"


def gpus() -> list[str]:
    """Return the visible GPUs, as CUDA_VISIBLE_DEVICES names them. Asking does not open a CUDA context."""
    count = torch.cuda.device_count()
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",")[:count] if visible else [str(index) for index in range(count)]


def check_gpus(wanted: str, devices: int) -> None:
    if (wanted == "cuda" or (wanted == "auto" and gpus())) and len(gpus()) < devices:
        raise UserError(
            f"machine.devices={devices} needs that many GPUs, and {len(gpus())} are visible. "
            "Ask for fewer, or add machine.accelerator=cpu."
        )


def check(machine: Machine) -> None:
    check_gpus(machine.accelerator, machine.devices)
    if machine.compile is True and not system.has_compiler():
        raise UserError("machine.compile=true needs a C++ compiler and Python's headers. Install them, or drop it.")


def precision(wanted: Precision, device_type: str) -> str:
    if wanted != "auto":
        return wanted
    if device_type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    # Emulated bf16 is slower than fp32, so ask for the instructions themselves.
    return "bf16" if torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported() else "fp32"


def autocast(device_type: str, name: str) -> torch.autocast:
    return torch.autocast(device_type, None if name == "fp32" else DTYPES[name], enabled=name != "fp32")


@contextmanager
def arithmetic(device_type: str, name: str) -> Iterator[None]:
    """Compute in the precision `name`, for testing or predicting. fp32 then means all of its bits, and not TF32."""
    with autocast(device_type, name), full_fp32():
        yield


@contextmanager
def full_fp32() -> Iterator[None]:
    """Keep cuDNN from rounding the inputs of fp32 convolutions to TF32, as it does by default."""
    allowed, torch.backends.cudnn.allow_tf32 = torch.backends.cudnn.allow_tf32, False
    try:
        yield
    finally:
        torch.backends.cudnn.allow_tf32 = allowed


def device_name(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return system.processor_name()
