"""timm's ResNet, VGG and DenseNet weights, and transformers' ViT and ResNet weights, under our names."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from classics.data.synsets import imagenet_names
from classics.models import densenet, resnet, vit
from classics.weights.hub import Repository, Rule, renamed
from classics.weights.trained import Trained

WEIGHTS = "model.safetensors"
VGGS = {"vgg11": "A", "vgg13": "B", "vgg16": "D", "vgg19": "E"}
ORDINALS = ("first", "second", "third")
PILLOW_FILTERS = {2: "bilinear", 3: "bicubic"}


def from_timm(repository: Repository, config: dict[str, Any]) -> Trained:
    name, about = config["architecture"], config["pretrained_cfg"]
    repository.require(config, global_pool="avg", model_args={})
    repository.require(about, crop_mode="center")
    model: dict[str, Any]
    if depth := {f"resnet{depth}": depth for depth in resnet.TABLE_1}.get(name):
        model, rules = _resnet(depth), _timm_resnet_rules(resnet.TABLE_1[depth])
    elif name in VGGS:
        model = {"_target_": "classics.models.vgg.VGG", "configuration": VGGS[name]}
        rules = [(r"pre_logits\.fc1", "hidden.0"), (r"pre_logits\.fc2", "hidden.3"), (r"head\.", "")]
    elif depth := {f"densenet{depth}": depth for depth in densenet.TABLE_1}.get(name):
        model = {"_target_": "classics.models.densenet.DenseNet", "depth": depth, "growth": 48 if depth == 161 else 32}
        rules = _TIMM_DENSENET_RULES
    else:
        raise repository.unsupported(f"it is timm's {name}")
    file, state = repository.tensors(WEIGHTS)
    state = {
        key: each.flatten(1) if "hidden" in key and each.ndim == 4 else each
        for key, each in renamed(state, rules).items()
    }
    side = about["input_size"][1]
    views = {"crops": 1, "scales": [int(side / about["crop_pct"])], "filter": about["interpolation"]}
    names = config.get("label_names") or about.get("label_names")
    return _trained(repository, file, state, model, about["mean"], about["std"], names, side, views)


def from_transformers(repository: Repository, config: dict[str, Any]) -> Trained:
    if config["model_type"] not in ("vit", "resnet"):
        raise repository.unsupported(f"it is transformers' {config['model_type']}")
    about = repository.json("preprocessor_config.json")
    repository.require(about, do_normalize=True, do_resize=True)
    file, state = repository.tensors(WEIGHTS)
    views: dict[str, Any] = {"filter": PILLOW_FILTERS[about.get("resample", 2)]}
    if config["model_type"] == "vit":
        repository.require(config, hidden_act="gelu", qkv_bias=True)
        shape = tuple(
            config[key] for key in ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads")
        )
        if not (size := {shape: name for name, shape in vit.SIZES.items()}.get(shape)):
            raise repository.unsupported(f"its layers, width, MLP size and heads are {shape}")
        model = {"_target_": "classics.models.vit.ViT", "size": size, "patch": config["patch_size"]}
        model["epsilon"], side, views["crops"] = config["layer_norm_eps"], config["image_size"], "whole"
        state = renamed(state, _VIT_RULES)
        for key in [key for key in state if ".query." in key]:
            parts = [state.pop(key.replace("query", part)) for part in ("query", "key", "value")]
            state[key.replace("query", "qkv")] = torch.cat(parts)
    else:
        repository.require(config, hidden_act="relu", downsample_in_first_stage=False, downsample_in_bottleneck=False)
        blocks, narrow = tuple(config["depths"]), config["layer_type"] == "basic"
        depth = sum(blocks) * (2 if narrow else 3) + 2
        if resnet.TABLE_1.get(depth) != blocks:
            raise repository.unsupported(f"its stages have {blocks} blocks")
        side = about["size"]["shortest_edge"] if isinstance(about["size"], dict) else about["size"]
        model, state = _resnet(depth), renamed(state, _transformers_resnet_rules(blocks))
        views |= {"crops": 1, "scales": [int(side / about["crop_pct"])]}
    labels = config.get("id2label", {})
    names = [labels[str(number)] for number in range(len(labels))]
    return _trained(repository, file, state, model, about["image_mean"], about["image_std"], names, side, views)


def _trained(
    repository: Repository,
    file: Path,
    state: dict[str, Tensor],
    model: dict[str, Any],
    mean: list[float],
    std: list[float],
    names: list[str] | None,
    side: int,
    views: dict[str, Any],
) -> Trained:
    if "fc.bias" not in state:
        raise repository.unsupported("it has no classifier")
    count = len(state["fc.bias"])
    is_imagenet = count == 1000 and (not names or names[0].startswith(("tench", "n01440764")))
    classes = imagenet_names() if is_imagenet else tuple(map(str, names or range(count)))
    scale = (torch.tensor(values).float().view(3, 1, 1) for values in (mean, std))
    return Trained(
        file, state, model, next(scale), next(scale), classes, (3, int(side), int(side)), "imagenet", views=views
    )


def _resnet(depth: int) -> dict[str, Any]:
    return {"_target_": "classics.models.resnet.ResNet", "depth": depth, "shortcut": "B", "stride_in": "3x3"}


def _timm_resnet_rules(blocks: tuple[int, ...]) -> list[Rule]:
    return [
        (r"^(conv|bn)1", lambda m: f"stem.{int(m[1] == 'bn')}"),
        (r"^layer(\d)\.(\d+)", lambda m: f"blocks.{sum(blocks[: int(m[1]) - 1]) + int(m[2])}"),
        (r"(conv|bn)(\d)", lambda m: f"{ORDINALS[int(m[2]) - 1]}.{int(m[1] == 'bn')}"),
        ("downsample", "shortcut"),
    ]


def _transformers_resnet_rules(blocks: tuple[int, ...]) -> list[Rule]:
    return [
        (r"resnet\.embedder\.embedder", "stem"),
        (r"resnet\.encoder\.stages\.(\d)\.layers\.(\d+)", lambda m: f"blocks.{sum(blocks[: int(m[1])]) + int(m[2])}"),
        (r"layer\.(\d)", lambda m: ORDINALS[int(m[1])]),
        ("convolution", "0"),
        ("normalization", "1"),
        (r"classifier\.1", "fc"),
    ]


_TIMM_DENSENET_RULES: list[Rule] = [
    (r"features\.(conv|norm)0", lambda m: f"stem.{int(m[1] == 'norm')}"),
    (r"features\.denseblock(\d)\.denselayer(\d+)", lambda m: f"blocks.{int(m[1]) - 1}.{int(m[2]) - 1}"),
    (r"features\.transition(\d)", lambda m: f"transitions.{int(m[1]) - 1}"),
    (r"features\.norm5", "norm"),
    (r"(conv|norm)(\d)", lambda m: f"{ORDINALS[int(m[2]) - 1]}.{m[1]}"),
    ("classifier", "fc"),
]
_VIT_RULES: list[Rule] = [
    (r"vit\.embeddings\.cls_token", "token"),
    (r"vit\.embeddings\.position_embeddings", "positions"),
    (r"vit\.embeddings\.patch_embeddings\.projection", "embed"),
    (r"vit\.encoder\.layer", "layers"),
    (r"attention\.attention", "attention"),
    (r"attention\.output\.dense", "attention.out"),
    (r"intermediate\.dense", "expand"),
    (r"output\.dense", "contract"),
    ("layernorm_before", "norm1"),
    ("layernorm_after", "norm2"),
    (r"vit\.layernorm", "norm"),
    ("classifier", "fc"),
]
