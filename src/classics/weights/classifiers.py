"""timm's ResNet, VGG and DenseNet weights, and transformers' ViT and ResNet weights, under our names."""

from dataclasses import replace
from typing import Any

import torch

from classics.data import synsets
from classics.models import densenet, resnet, vit
from classics.models.scaling import is_small
from classics.weights import preprocessing
from classics.weights.hub import Repository, Rule, Tensors, renamed
from classics.weights.preprocessing import Preprocessing
from classics.weights.trained import Trained

STEMS = ("model", "pytorch_model")  # of a safetensors file, and of a pickled one
VGGS = {"vgg11": "A", "vgg13": "B", "vgg16": "D", "vgg19": "E"}
VGG_SIDE = 224
ORDINALS = ("first", "second", "third")
# The `model_args` of timm that may be stated, with the values that our nets have.
TIMM_ARGUMENTS = {
    "in_chans": 3,
    "global_pool": "avg",
    "output_stride": 32,
    "act_layer": "relu",
    "aa_layer": None,
    "stem_type": "",
    "stem_width": 64,
    "base_width": 64,
    "cardinality": 1,
    "avg_down": False,
}
TIMM_IDLE_ARGUMENTS = ("num_classes", "zero_init_last", "memory_efficient")  # these and drop rates change no output


def from_timm(repository: Repository, config: dict[str, Any]) -> Trained:
    name, about = config["architecture"], config["pretrained_cfg"]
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
    _check_timm_arguments(repository, config)
    usual, test = (preprocessing.of_timm(repository, about, test) for test in (False, True))
    for side in (usual.side, test.side):
        _check_side(repository, "input_size", side)
        if name in VGGS and side != VGG_SIDE:
            raise repository.unsupported(f"it is a VGG with an input_size of {side} pixels, not {VGG_SIDE}")

    tensors = repository.tensors(*STEMS)
    state = {
        key: each.flatten(1) if "hidden" in key and each.ndim == 4 else each
        for key, each in renamed(tensors.state, [(r"^timm_model\.", ""), *rules]).items()
    }
    labels = config.get("label_names") or about.get("label_names") or config.get("id2label")
    trained = _trained(repository, replace(tensors, state=state), model, usual, labels)
    return replace(trained, test_protocol=(test.side, test.views))


def _check_timm_arguments(repository: Repository, config: dict[str, Any]) -> None:
    arguments = config.get("model_args") or {}
    repository.require(config, global_pool="avg")
    repository.require(arguments, **TIMM_ARGUMENTS)
    for key, value in arguments.items():
        is_drop_rate = "drop" in key and key.endswith("_rate")
        if not (key in TIMM_ARGUMENTS or key in TIMM_IDLE_ARGUMENTS or is_drop_rate):
            raise repository.unsupported(f"it has {key}={value!r} in its model_args")


def from_transformers(repository: Repository, config: dict[str, Any]) -> Trained:
    if config["model_type"] not in ("vit", "resnet"):
        raise repository.unsupported(f"it is transformers' {config['model_type']}")
    repository.require(config, num_channels=3)
    if config.get("problem_type"):  # the others take no softmax
        repository.require(config, problem_type="single_label_classification")
    is_vit = config["model_type"] == "vit"
    model = _transformers_vit(repository, config) if is_vit else _transformers_resnet(repository, config)
    images = preprocessing.of_transformers(repository, "ViT" if is_vit else "ConvNext")
    if not is_vit:
        _check_side(repository, "size", images.side)
    elif images.side != repository.side(config, "image_size"):
        raise repository.unsupported(f"it has image_size={config['image_size']}, and its processor {images.side}")

    tensors = repository.tensors(*STEMS)
    state = renamed(tensors.state, _VIT_RULES if is_vit else _transformers_resnet_rules(tuple(config["depths"])))
    for key in [key for key in state if ".query." in key]:
        parts = [state.pop(key.replace("query", part)) for part in ("query", "key", "value")]
        state[key.replace("query", "qkv")] = torch.cat(parts)
    labels = config.get("id2label") or [f"LABEL_{number}" for number in range(len(state.get("fc.bias", ())))]
    return _trained(repository, replace(tensors, state=state), model, images, labels)


def _transformers_vit(repository: Repository, config: dict[str, Any]) -> dict[str, Any]:
    repository.require(config, hidden_act="gelu", qkv_bias=True)
    shape = tuple(
        config[key] for key in ("num_hidden_layers", "hidden_size", "intermediate_size", "num_attention_heads")
    )
    if not (size := {shape: name for name, shape in vit.SIZES.items()}.get(shape)):
        raise repository.unsupported(f"its layers, width, MLP size and heads are {shape}")
    patch, epsilon = repository.side(config, "patch_size"), config["layer_norm_eps"]
    return {"_target_": "classics.models.vit.ViT", "size": size, "patch": patch, "epsilon": epsilon}


def _transformers_resnet(repository: Repository, config: dict[str, Any]) -> dict[str, Any]:
    blocks, narrow = tuple(config["depths"]), config["layer_type"] == "basic"
    depth = sum(blocks) * (2 if narrow else 3) + 2
    if resnet.TABLE_1.get(depth) != blocks:
        raise repository.unsupported(f"its stages have {blocks} blocks")
    widths = [width * (1 if narrow else 4) for width in (64, 128, 256, 512)]
    repository.require(config, hidden_act="relu", downsample_in_first_stage=False)
    repository.require(config, embedding_size=64, hidden_sizes=widths)
    return _resnet(depth, "1x1" if config.get("downsample_in_bottleneck") else "3x3")


def _check_side(repository: Repository, key: str, side: int) -> None:
    if is_small(side):
        raise repository.unsupported(f"its {key} is {side} pixels, for which our net has other layers")


def _trained(
    repository: Repository, tensors: Tensors, model: dict[str, Any], images: Preprocessing, labels: Any
) -> Trained:
    if "fc.bias" not in tensors.state:
        raise repository.unsupported("it has no classifier")
    classes, shape = _classes(repository, labels, len(tensors.state["fc.bias"])), (3, images.side, images.side)
    described = model, images.mean, images.std, classes, shape, "imagenet"
    return Trained(tensors.file, tensors.state, *described, views=images.views, shards=tensors.shards)


def _classes(repository: Repository, labels: list[str] | dict[str, str] | None, count: int) -> tuple[str, ...]:
    """Return the names of `count` classes, from a list or from a mapping by number, which may have gaps."""
    if isinstance(labels, dict):
        if strange := labels.keys() - set(map(str, range(count))):
            raise repository.unsupported(f"it has {count} outputs, and a label for number {min(strange)}")
        labels = [labels.get(str(number), str(number)) for number in range(count)]
    names = tuple(map(str, labels or range(count)))
    if len(names) != count:
        raise repository.unsupported(f"it has {count} outputs, and {len(names)} labels")
    if count == len(synsets.IDS) and (not labels or names[0].startswith("tench")):
        return synsets.imagenet_names()
    return synsets.named(names)


def _resnet(depth: int, stride_in: str = "3x3") -> dict[str, Any]:
    return {"_target_": "classics.models.resnet.ResNet", "depth": depth, "shortcut": "B", "stride_in": stride_in}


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
    (r"vit\.(encoder\.layer|layers)", "layers"),
    (r"([qkv])_proj", lambda m: {"q": "query", "k": "key", "v": "value"}[m[1]]),
    (r"attention\.attention", "attention"),
    (r"attention\.(output\.dense|o_proj)", "attention.out"),
    (r"intermediate\.dense|mlp\.fc1", "expand"),
    (r"output\.dense|mlp\.fc2", "contract"),
    ("layernorm_before", "norm1"),
    ("layernorm_after", "norm2"),
    (r"vit\.layernorm", "norm"),
    ("classifier", "fc"),
]
