"""New images from trained weights. It needs no data set."""

import math
from pathlib import Path
from typing import Annotated

import torch
from PIL import Image
from pydantic import Field

from classics.analysis.measurement import as_bytes, grid
from classics.engine import build
from classics.engine.config import Seed, Spec
from classics.engine.trust import model_of
from classics.errors import UserError
from classics.files import replacing
from classics.pretrained.trained import Trained
from classics.schema import Schema

BATCH = 256
MOST_IN_GRID = 400


class Sampling(Schema):
    weights: str | None
    model: Spec
    n: Annotated[int, Field(ge=1, le=1_000_000)]
    seed: Seed
    out: str


@torch.no_grad()
def write_samples(config: Sampling, trained: Trained, folder: Path) -> None:
    """The decoder's means for codes from the prior. A larger `n` begins with the same images."""
    net = build.create("model", model_of(trained, config.model), image_shape=trained.image_shape)
    if not hasattr(net, "decode"):
        raise UserError(f"{trained.file} holds a classifier, which cannot draw images.")
    build.load_state(trained, net)
    folder.mkdir(parents=True, exist_ok=True)
    random = torch.Generator().manual_seed(config.seed)
    first: list[torch.Tensor] = []
    for start in range(0, config.n, BATCH):
        z = torch.randn(BATCH, net.latent, generator=random)
        images = net.eval().decode(z).mean.view(BATCH, *trained.image_shape)[: config.n - start]
        first += list(images[: MOST_IN_GRID - len(first)])
        for index, image in enumerate(images, start):
            Image.fromarray(as_bytes(image)).save(folder / f"{index:06}.png")
    with replacing(folder / "grid.png") as file:
        Image.fromarray(grid(torch.stack(first), math.ceil(len(first) ** 0.5))).save(file, "png")
