"""Checkpoints of Yerlan Idelbayev's akamaster/pytorch_resnet_cifar10, at any of its depths.

Those nets centre the kept channels of an option A shortcut, where ours come first. That is only
another order of the channels, so the weights are permuted and the model needs no second variant.
"""

from pathlib import Path

import torch
from torch import Tensor

from classics.data.cifar10 import CLASSES
from classics.data.images import data_folder
from classics.data.io.download import Remote, fetch
from classics.errors import UserError
from classics.weights import torch_files
from classics.weights.trained import Trained

# That repository normalises CIFAR-10 with ImageNet's statistics.
MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)
MIRRORS = (
    "https://github.com/akamaster/pytorch_resnet_cifar10/raw/d5489e8995e81e91ce6b1d69dcc98ad579b0b153/pretrained_models",
)
PUBLISHED = {  # each file's size and SHA-256
    "resnet20": (1_099_231, "12fca82f0bebc4135bf1f32f6e3710e61d5108578464b84fd6d7f5c1b04036c8"),
    "resnet32": (1_890_043, "d509ac1820d7f25398913559d7e81a13229b1e7adc5648e3bfa5e22dc137f850"),
    "resnet44": (2_680_855, "014dd6541728a1c700b1642ab640e211dc6eb8ed507d70697458dc8f8a0ae2e4"),
    "resnet56": (3_471_733, "4bfd97631478d6b638d2764fd2baff3edb1d7d82252d54439343b6596b9b5367"),
}


def open_named(name: str) -> Trained:
    """Load the file `name`, or if there is none, the published net of that name, which is downloaded if need be."""
    path = Path(name).expanduser()
    if path.is_file() or name not in PUBLISHED:
        return load(path)
    size, sha256 = PUBLISHED[name]
    return load(fetch(Remote(f"{name}-{sha256[:8]}.th", size, sha256), data_folder() / "akamaster", MIRRORS))


def load(path: Path) -> Trained:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    try:
        content = torch_files.read(path)
        state = content.get("state_dict", content)
        theirs = {key.removeprefix("module."): value for key, value in state.items()}
        n = len({key.split(".")[1] for key in theirs if key.startswith("layer1.")})
        ours = _convert(theirs, n)
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise UserError(
            f"{path} is damaged, or is not a checkpoint of akamaster/pytorch_resnet_cifar10 "
            f"that holds only tensors ({type(error).__name__})."
        ) from error
    model = {"_target_": "classics.models.resnet.CifarResNet", "depth": 6 * n + 2, "shortcut": "A"}
    mean, std = (torch.tensor(values).view(3, 1, 1) for values in (MEAN, STD))
    return Trained(path, ours, model, mean, std, CLASSES, (3, 32, 32), "cifar10")


def _convert(theirs: dict[str, Tensor], n: int) -> dict[str, Tensor]:
    ours = {}

    def copy_layer(to: str, conv: str, norm: str, inputs: Tensor | slice, outputs: Tensor | slice) -> None:
        ours[f"{to}.0.weight"] = theirs[f"{conv}.weight"][outputs][:, inputs]
        for name in ("weight", "bias", "running_mean", "running_var"):
            ours[f"{to}.1.{name}"] = theirs[f"{norm}.{name}"][outputs]

    same = slice(None)
    order = torch.arange(16)  # for each of our channels on the shortcut path, its place in theirs
    copy_layer("stem", "conv1", "bn1", same, order)
    for index in range(3 * n):
        stage, place = divmod(index, n)
        block, before = f"layer{stage + 1}.{place}", order
        if stage and not place:
            margin = len(order) // 2
            order = torch.cat([order + margin, torch.arange(margin), torch.arange(3 * margin, 4 * margin)])
        copy_layer(f"blocks.{index}.first", f"{block}.conv1", f"{block}.bn1", before, same)
        copy_layer(f"blocks.{index}.second", f"{block}.conv2", f"{block}.bn2", same, order)
    return ours | {"fc.weight": theirs["linear.weight"][:, order], "fc.bias": theirs["linear.bias"]}
