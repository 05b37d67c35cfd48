"""Where the papers cut their images: at random for training, and by a fixed protocol for testing."""

import math
from collections.abc import Iterator
from itertools import product

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor

from classics.data.io.picture import Box, Picture, as_tensor
from classics.data.settings import Augment, Views
from classics.errors import UserError

FILTERS = ("bilinear", "bicubic", Image.Resampling.BOX, Image.Resampling.NEAREST)  # GoogLeNet's four
AREA_TRIES = 10
MAX_ASPECT = 8  # a longer image is tested on its middle
COUNTS = {10: 10, 50: 50, 144: 36, "dense": 2, "dense+50": 52}  # views at each scale


def resized(image: Tensor, height: int, width: int, mode: str | None = None) -> Tensor:
    if image.shape[1:] == (height, width):
        return image
    batch = image.permute(1, 2, 0).contiguous()[None].permute(0, 3, 1, 2)
    return F.interpolate(batch, (height, width), mode=mode or "bilinear", antialias=True)[0]


def _centre(width: float, height: float, aspect: float = 1) -> Box:
    w, h = min(width, aspect * height), min(height, aspect * width)
    return (width - w) / 2, (height - h) / 2, (width + w) / 2, (height + h) / 2


def random_box(width: int, height: int, side: int, augment: Augment, random: np.random.Generator) -> Box:
    """Draw the part of the image that becomes the crop. Cutting before resizing leaves fewer pixels to resize."""
    left, top, right, bottom = _centre(width, height) if augment.crop == "square" else (0, 0, width, height)
    if augment.crop == "area":
        for share, ratio in random.random((AREA_TRIES, 2)).tolist():
            area = width * height * (1 - share * (1 - (augment.area or 0.08)))
            w = math.sqrt(area * (4 / 3) ** (2 * ratio - 1))
            if w <= width and (h := area / w) <= height:
                break
        else:
            return _centre(width, height, 4 / 3)
    elif augment.crop != "centre" and augment.scale:
        w = h = min(width, height) * side / max(side, int(random.integers(min(augment.scale), max(augment.scale) + 1)))
    else:
        return _centre(width, height)
    x, y = left + random.random() * (right - left - w), top + random.random() * (bottom - top - h)
    return x, y, x + w, y + h


def random_crop(picture: Picture, side: int, augment: Augment, random: np.random.Generator) -> Tensor:
    box = random_box(*picture.size, side, augment, random)
    image = picture.rgb(min(box[2] - box[0], box[3] - box[1]) / side, box)
    chosen = FILTERS[random.integers(len(FILTERS)) if augment.mixed_filters else 0]
    if isinstance(chosen, str):
        return resized(as_tensor(image), side, side, chosen)
    return as_tensor(image.resize((side, side), chosen))


def scales_of(views: Views, side: int) -> list[int]:
    scales = views.scales or [
        round(side * each / 224) for each in ((256, 288, 320, 352)[: 1 + 3 * (views.crops == 144)])
    ]
    if min(scales) < side and views.crops != "whole":
        raise UserError(f"eval.scales={scales} are short sides, and cannot be under the net's {side} pixels.")
    return scales


def count(views: Views, side: int) -> int:
    return COUNTS.get(views.crops, 1) * len(scales_of(views, side))


def views_of(picture: Picture, side: int, views: Views) -> Iterator[Tensor]:
    """Yield a test protocol's groups of views, each (views, 4, H, W) uint8. Each group counts equally in the mean."""
    scales = [side] if views.crops == "whole" else scales_of(views, side)
    width, height = picture.size
    box = None
    if views.crops != "whole" and max(width, height) > MAX_ASPECT * min(width, height):
        box = _centre(width, height, MAX_ASPECT)
        width, height = round(box[2] - box[0]), round(box[3] - box[1])
    short = min(width, height)
    whole = as_tensor(picture.rgb(short / (2 * max(scales)), box))  # twice the size that is needed is as good as all
    for scale in scales:
        if views.crops == "whole":
            yield resized(whole, side, side, views.filter)[None]
            continue
        image = resized(whole, height * scale // short, width * scale // short, views.filter)
        image = _cut(image, scale, 0.5, 0.5) if views.square else image
        if views.crops in (None, 1):
            yield _cut(image, side, 0.5, 0.5)[None]
        elif views.crops == 10:  # AlexNet, section 4.1
            yield _with_mirrors(_five(image, side))
        elif views.crops == 144:  # GoogLeNet, section 7
            squares = [_cut(image, scale, place, place) for place in (0, 0.5, 1)]
            yield _with_mirrors([v for each in squares for v in (*_five(each, side), resized(each, side, side))])
        if views.is_dense:  # VGG, section 3.2
            yield _with_mirrors([image])
        if views.crops in (50, "dense+50"):
            yield _with_mirrors([_cut(image, side, y / 4, x / 4) for y, x in product(range(5), repeat=2)])


def _cut(image: Tensor, side: int, down: float, across: float) -> Tensor:
    top, left = round(down * (image.shape[1] - side)), round(across * (image.shape[2] - side))
    return image[:, top : top + side, left : left + side]


def _five(image: Tensor, side: int) -> list[Tensor]:
    return [_cut(image, side, *place) for place in ((0, 0), (0, 1), (1, 0), (1, 1), (0.5, 0.5))]


def mirrored(image: Tensor) -> Tensor:
    """Flip an image from left to right. A pixel's four bytes move as one number, which is faster."""
    return image.permute(1, 2, 0).contiguous().view(torch.int32).flip(1).view(torch.uint8).permute(2, 0, 1)


def _with_mirrors(images: list[Tensor]) -> Tensor:
    return torch.stack([each.permute(1, 2, 0) for each in (*images, *map(mirrored, images))]).permute(0, 3, 1, 2)


def thumbnail(picture: Picture, side: int) -> Tensor:
    """Return the central square at `side` pixels."""
    return next(views_of(picture, side, Views(scales=[side])))[0, :3]
