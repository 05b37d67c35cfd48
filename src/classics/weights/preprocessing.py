"""Translates timm's and transformers' image preprocessing into a normalisation and a test protocol of ours."""

import re
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from classics.weights.hub import Repository

TIMM_FILTERS = {"bilinear": "bilinear", "bicubic": "bicubic"}
PILLOW_FILTERS = {2: "bilinear", 3: "bicubic"}
WARPED_FROM = 384  # from this size on, transformers' ConvNeXt processor resizes the whole image and cuts nothing

# What the libraries take for a setting that a file leaves out.
TIMM_DEFAULTS = {
    "input_size": [3, 224, 224],
    "interpolation": "bicubic",
    "crop_pct": 0.875,
    "crop_mode": "center",
    "mean": [0.485, 0.456, 0.406],
    "std": [0.229, 0.224, 0.225],
}
PROCESSOR_DEFAULTS: dict[str, dict[str, Any]] = {
    "ViT": {"size": 224, "resample": 2},
    "ConvNext": {"size": 384, "resample": 3, "crop_pct": 0.875},
}


@dataclass(frozen=True)
class Preprocessing:
    side: int
    views: dict[str, Any]
    mean: Tensor  # of pixels from 0 to 1
    std: Tensor


def of_timm(repository: Repository, stated: dict[str, Any], test: bool = False) -> Preprocessing:
    """Read a `pretrained_cfg`. With `test`, its test size and crop take the place of those used in training."""
    about: dict[str, Any] = TIMM_DEFAULTS | _without_nulls(stated)
    size_key, share_key = (
        f"test_{key}" if test and f"test_{key}" in about else key for key in ("input_size", "crop_pct")
    )
    if about[size_key][0] != 3:
        raise repository.unsupported(f"it has {size_key}={about[size_key]}, not 3 channels")
    side = repository.side(about, size_key)
    if about["crop_mode"] == "squash" and about[share_key] == 1:
        views: dict[str, Any] = {"crops": "whole"}
    else:
        repository.require(about, crop_mode="center")
        views = _central_crop(repository, side, int(side / about[share_key]), share_key)
    views["filter"] = repository.choose(about, "interpolation", TIMM_FILTERS)
    return Preprocessing(side, views, _by_channel(about["mean"]), _by_channel(about["std"]))


def of_transformers(repository: Repository, usual_kind: str) -> Preprocessing:
    """Read an image processor's settings. A file that names no processor has the `usual_kind` for its net."""
    advice = "Save the image processor beside the model, with its save_pretrained."
    stated = _without_nulls(repository.json("preprocessor_config.json", advice=advice))
    name = stated.get("image_processor_type") or stated.get("feature_extractor_type") or usual_kind
    kind = re.sub(r"(ImageProcessor|FeatureExtractor)(Fast|Pil)?$", "", name)
    if kind not in PROCESSOR_DEFAULTS:
        raise repository.unsupported(f"its image processor is {name}")
    about = PROCESSOR_DEFAULTS[kind] | stated
    repository.require(about, do_resize=True, do_pad=False)
    side, views = _convnext_views(repository, about) if kind == "ConvNext" else _vit_views(repository, about)
    if about.get("do_center_crop") and repository.side(about, "crop_size") != side:
        raise repository.unsupported(f"it has crop_size={about['crop_size']!r} after a resize to {side} pixels")
    views["filter"] = repository.choose(about, "resample", PILLOW_FILTERS)
    mean, std = (
        (about.get("image_mean", 0.5), about.get("image_std", 0.5)) if about.get("do_normalize", True) else (0, 1)
    )
    white = 255 * (about.get("rescale_factor", 1 / 255) if about.get("do_rescale", True) else 1)
    return Preprocessing(side, views, _by_channel(mean) / white, _by_channel(std) / white)


def _convnext_views(repository: Repository, about: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    side = about["size"]["shortest_edge"] if isinstance(about["size"], dict) else about["size"]
    if side >= WARPED_FROM:
        return side, {"crops": "whole"}
    return side, _central_crop(repository, side, int(side / about["crop_pct"]), "crop_pct")


def _vit_views(repository: Repository, about: dict[str, Any]) -> tuple[int, dict[str, Any]]:
    size = _without_nulls(about["size"]) if isinstance(about["size"], dict) else {}
    if size.keys() == {"shortest_edge"} and about.get("do_center_crop"):
        side = repository.side(about, "crop_size")
        return side, _central_crop(repository, side, size["shortest_edge"], "crop_size")
    return repository.side(about, "size"), {"crops": "whole"}


def _central_crop(repository: Repository, side: int, scale: int, key: str) -> dict[str, Any]:
    if scale < side:
        raise repository.unsupported(f"its {key} pads the image")
    return {"crops": 1, "scales": [scale]}


def _by_channel(values: float | list[float]) -> Tensor:
    return torch.tensor(values).float().view(-1, 1, 1).expand(3, 1, 1).clone()


def _without_nulls(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}
