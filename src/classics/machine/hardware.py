"""The devices that this machine has, and the choices that follow from it. None of them touches a recipe."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

from classics.config.schema import Machine, Precision
from classics.errors import UserError
from classics.machine import apple, nvidia, system

DTYPES = {"bf16": torch.bfloat16, "fp16": torch.float16, "fp32": torch.float32}


def accelerator(machine: Machine) -> str:
    return device_type(machine.accelerator, machine.world)


def device_type(wanted: str, devices: int = 1) -> str:
    if wanted != "auto":
        return wanted
    return "cuda" if gpus() else "mps" if devices == 1 and apple.is_there() else "cpu"


def first_device(machine: Machine) -> torch.device:
    kind = accelerator(machine)
    return torch.device(kind) if kind == "cpu" else torch.device(kind, 0)


def gpus() -> list[str]:
    """Return the NVIDIA GPUs that can be used, as CUDA_VISIBLE_DEVICES names them."""
    return nvidia.usable()


def notes(wanted: str) -> list[str]:
    """Return a line for the user if a GPU is there, and `auto` has to pass it over."""
    return [f"Running on the CPU. {nvidia.problem()}"] if wanted == "auto" and nvidia.problem() else []


def check_gpus(wanted: str, devices: int) -> None:
    if wanted == "mps" and (devices > 1 or not apple.is_there()):
        raise UserError("machine.accelerator=mps needs a Mac with Apple's GPU, and machine.devices=1.")
    if wanted == "cuda" and nvidia.problem():
        raise UserError(f"machine.accelerator=cuda cannot be used. {nvidia.problem()}")
    if (wanted == "cuda" or (wanted == "auto" and gpus())) and len(gpus()) < devices:
        raise UserError(
            f"machine.devices={devices} needs that many GPUs, and {len(gpus())} are visible. "
            "Ask for fewer, or add machine.accelerator=cpu."
        )


@contextmanager
def naming_the_cure(key: str, now: int | None) -> Iterator[None]:
    """Turn a GPU's running out of memory into one line, which names the `key` that sets the examples in a pass."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        smaller = f"={now // 2}" if now and now % 2 == 0 else "=1" if now else "="
        raise UserError(
            f"The GPU ran out of memory. Try {key}{smaller}, or jobs=1 if several runs share it."
        ) from error


def check(machine: Machine) -> None:
    check_gpus(machine.accelerator, machine.devices)
    if machine.compile is True and accelerator(machine) == "cpu" and not system.has_compiler():
        raise UserError("machine.compile=true needs a C++ compiler and Python's headers. Install them, or drop it.")


def precision(wanted: Precision, device_type: str) -> str:
    if wanted != "auto":
        return wanted
    if device_type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    if device_type == "mps":
        return "fp32"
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
    return "Apple GPU" if apple.holds(device) else system.processor_name()


def generators(device: torch.device) -> list[torch.Generator]:
    """Return the generators that noise is drawn from: the host's, and the device's."""
    if device.type == "cuda":
        return [torch.default_generator, torch.cuda.default_generators[device.index]]
    return [torch.default_generator, *([torch.mps._get_default_mps_generator()] if device.type == "mps" else [])]


def has_fused_kernel(optimizer: str, device: torch.device) -> bool:
    """Whether an optimiser that takes `fused` can be given it here. Adagrad's kernel came late to GPUs."""
    is_missing = apple.holds(device) or (device.type == "cuda" and torch.__version__ < "2.14")
    return not (optimizer.endswith(".Adagrad") and is_missing)
