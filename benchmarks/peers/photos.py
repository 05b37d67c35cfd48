"""Images the usual way: torchvision's data sets, with each paper's crops as transforms on PIL images."""

import random
from itertools import product

import torch
from PIL import Image
from torchvision import datasets
from torchvision import transforms as T

EIGENVALUES = torch.tensor([0.2175, 0.0188, 0.0045])
EIGENVECTORS = torch.tensor([[-0.5675, 0.7192, 0.4009], [-0.5808, -0.0045, -0.8140], [-0.5836, -0.6948, 0.4203]])


def lighting(image: torch.Tensor) -> torch.Tensor:
    return image.add_((EIGENVECTORS @ (0.1 * torch.randn(3) * EIGENVALUES))[:, None, None])


def scale_jitter(image: Image.Image) -> Image.Image:
    return T.functional.resize(image, random.randint(256, 480))


GEOMETRY = {
    "alexnet": [T.Resize(256), T.CenterCrop(256), T.RandomCrop(224)],
    "vgg": [T.Resize(256), T.RandomCrop(224)],
    "googlenet": [T.RandomResizedCrop(224), T.ColorJitter(0.5, 0.5, 0.5)],
    "resnet": [scale_jitter, T.RandomCrop(224)],
    "densenet": [T.RandomResizedCrop(224), T.ColorJitter(0.4, 0.4, 0.4)],
    "vit": [T.RandomResizedCrop(224, (0.05, 1))],
}


NORMALISED = T.Compose([T.ToTensor(), T.Normalize((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))])


class CIFAR10(datasets.CIFAR10):
    """torchvision's, for any copy of the files."""

    def _check_integrity(self) -> bool:
        return True

    def _load_meta(self) -> None:
        pass


def training_folder(root: str, family: str) -> datasets.ImageFolder:
    colour = [] if family == "vit" else [lighting]
    steps = [*GEOMETRY[family], T.RandomHorizontalFlip(), T.ToTensor(), *colour, T.Normalize([0.45] * 3, [0.25] * 3)]
    return datasets.ImageFolder(root, T.Compose(steps), allow_empty=True)


def views(image: Image.Image, crops: int | str) -> list[torch.Tensor]:
    """A test protocol's groups of views."""
    if crops == "whole":
        return [T.ToTensor()(image.resize((224, 224), Image.Resampling.BILINEAR))[None] * 2 - 1]
    if crops == "dense+50":
        return views(image, "dense") + views(image, 50)
    cuts = []
    for scale in (256, 288, 320, 352) if crops == 144 else (256,):
        scaled = T.functional.resize(image, scale)
        if crops == 1:
            return [NORMALISED(T.functional.center_crop(scaled, 224))[None]]
        if crops == 10:
            cuts += T.functional.five_crop(scaled, 224)
        elif crops == 50:
            cuts += [_cut(scaled, 224, y / 4, x / 4) for y, x in product(range(5), repeat=2)]
        elif crops == 144:
            for square in (_cut(scaled, scale, place, place) for place in (0, 0.5, 1)):
                cuts += [*T.functional.five_crop(square, 224), T.functional.resize(square, 224)]
        else:
            cuts.append(scaled)
    return [torch.stack([NORMALISED(each) for cut in cuts for each in (cut, T.functional.hflip(cut))])]


def _cut(image: Image.Image, side: int, down: float, across: float) -> Image.Image:
    return T.functional.crop(
        image, round(down * (image.height - side)), round(across * (image.width - side)), side, side
    )
