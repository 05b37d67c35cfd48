"""A DDPM for points of a few numbers, with a multilayer perceptron in place of the U-Net. It is not in the paper."""

import math

import torch
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.ddpm import DDPM
from classics.models.diffusion import PAPER_T
from classics.models.unet import time_embedding

TIME_FEATURES = 32


class Perceptron(nn.Module):
    """Predicts the noise from a point and its time, through three hidden layers."""

    def __init__(self, numbers: int, width: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(numbers + TIME_FEATURES, width),
            nn.SiLU(),
            nn.Linear(width, width),
            nn.SiLU(),
            nn.Linear(width, width),
            nn.SiLU(),
            nn.Linear(width, numbers),
        )

    def forward(self, x: Tensor, t: Tensor) -> Tensor:
        return self.layers(torch.cat([x.flatten(1), time_embedding(t, TIME_FEATURES)], 1)).view(x.shape)


class PointDDPM(DDPM):
    """The paper's process, loss and sampler around a `Perceptron`."""

    def __init__(self, width: int = 128, timesteps: int = PAPER_T, image_shape: tuple[int, ...] = (1, 1, 2)) -> None:
        if not 1 <= width <= 10_000:
            raise UserError("model.width must be between 1 and 10,000.")
        super().__init__(width=8, multipliers=[1], attention=[], blocks=1, timesteps=timesteps, image_shape=image_shape)
        self.unet = Perceptron(math.prod(image_shape), width)  # replaces that smallest U-Net
