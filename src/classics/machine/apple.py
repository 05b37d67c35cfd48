"""Apple's GPU, which torch calls mps. It has no float64, lacks some kernels, and is never more than one."""

import torch


def is_there() -> bool:
    return torch.backends.mps.is_available()


def holds(device: torch.device) -> bool:
    return device.type == "mps"


def device_for_measuring(device: torch.device) -> torch.device:
    """Return `device`, or the CPU in place of Apple's GPU. A measurement may use float64, and any operation."""
    return torch.device("cpu") if holds(device) else device


def needs_contiguous_images(device: torch.device) -> bool:
    """Whether training must avoid channels-last, where average pooling has a wrong gradient (pytorch#189233)."""
    return holds(device)
