"""Preprocessing and augmentation of a whole batch at once, on the device that holds it."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor


@dataclass(frozen=True)
class Normalisation:
    """(pixels / 255 - mean) / std. Both broadcast against one image of shape (C, H, W)."""

    mean: Tensor
    std: Tensor

    def __call__(self, pixels: Tensor) -> Tensor:
        return pixels.float().div_(255).sub_(self.mean).div_(self.std)

    def to(self, device: torch.device) -> "Normalisation":
        return Normalisation(self.mean.to(device), self.std.to(device))


def crop_and_mirror(images: Tensor, pad: int, top: Tensor, left: Tensor, mirrored: Tensor) -> Tensor:
    """Pad with zeros, then cut each image at its own corner and mirror it where `mirrored` is 1."""
    count, channels, height, width = images.shape
    pixels = F.pad(images.permute(0, 2, 3, 1), (0, 0, pad, pad, pad, pad))  # (N, H + 2 pad, W + 2 pad, C)
    x = torch.arange(width, device=images.device)
    columns = left[:, None] + torch.where(mirrored[:, None] == 1, width - 1 - x, x)  # (N, W)
    first_rows = torch.arange(count, device=images.device) * pixels.shape[1] + top
    rows = first_rows[:, None] + torch.arange(height, device=images.device)  # (N, H)
    wanted = rows[:, :, None] * pixels.shape[2] + columns[:, None, :]  # (N, H, W)
    cut = pixels.reshape(-1, channels).index_select(0, wanted.flatten())
    return cut.view(count, height, width, channels).permute(0, 3, 1, 2)  # channels-last
