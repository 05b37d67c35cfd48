"""`classics.load`"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from PIL import Image, ImageOps
from torch import Tensor, nn

from classics.config import user_code
from classics.config.compose import Composer
from classics.config.overrides import expand, key_of
from classics.data.io.picture import Picture, as_tensor, open_file
from classics.data.settings import Views
from classics.data.transforms import crops
from classics.data.transforms.augment import Normalisation
from classics.data.transforms.colour import LUMA
from classics.errors import UserError
from classics.weights import nets
from classics.weights.defaults import brought_views
from classics.weights.sources import open_source
from classics.weights.trained import Trained


def load(source: str | Path | Sequence[str | Path], *overrides: str) -> nn.Module:
    """Return a trained net as a plain nn.Module on the CPU, in eval mode, with `preprocess` and `classes`.

    `source` is a run folder or "hf:REPO", and a list of them makes an ensemble. A file cannot have code imported by
    itself, so a net of your own also needs the override "model._target_=mine.Net".
    """
    if other := next((word for word in overrides if not key_of(word).startswith("model.")), None):
        raise UserError(f"{other} has no effect here: load() takes only the model's keys, such as model._target_.")
    own, *others = expand(overrides)
    if others:
        raise UserError("load() returns one net, so each key takes one value.")
    composer = Composer("predict")
    user_code.search_in([str(Path.cwd())])
    names = [source] if isinstance(source, str | Path) else list(source) or [""]
    sources = [open_source(str(name)) for name in names]
    with torch.random.fork_rng(devices=[]):
        net = nets.restored(sources, composer.resolved(composer.raw(own))["model"])
    for name, value in {"preprocess": Preprocess.of(sources[0]), "classes": list(sources[0].classes)}.items():
        if not callable(getattr(net, name, None)):  # a net of the user's may have a layer of that name
            setattr(net, name, value)
    return net.eval()


@dataclass(frozen=True)
class Preprocess:
    """Turns a PIL image or an image file into the (C, H, W) tensor that a net was tested on, as `predict` does."""

    image_shape: tuple[int, ...]
    views: Views
    normalisation: Normalisation | None  # None if a data module of the user's did that

    @classmethod
    def of(cls, trained: Trained) -> "Preprocess":
        side = trained.image_shape[1]
        views = brought_views(Views(), trained.views or {"crops": 1, "scales": [side]}, side, side).single()
        is_known = trained.data != "custom"
        return cls(trained.image_shape, views, Normalisation(trained.mean, trained.std) if is_known else None)

    def __call__(self, image: Image.Image | str | Path) -> Tensor:
        if self.normalisation is None:
            raise UserError("This net was trained on a data module of your own, whose preprocessing it does not know.")
        if isinstance(image, Image.Image):
            picture = Picture(ImageOps.exif_transpose(image))  # a copy, which decoding may change
        elif isinstance(image, str | Path):
            picture = open_file(Path(image).expanduser())
        else:
            raise UserError(f"preprocess takes a PIL image or the path of a file, and got a {type(image).__name__}.")
        channels, height, width = self.image_shape
        if height == width:
            pixels = next(crops.views_of(picture, height, self.views))[0, :3].float()
        else:
            pixels = crops.resized(as_tensor(picture.rgb()), height, width)[:3].float()
        if channels == 1:
            pixels = (pixels * torch.tensor(LUMA).view(3, 1, 1)).sum(0, keepdim=True)
        return self.normalisation(pixels).contiguous()
