"""ImageNet the usual way: ImageFolder, with each paper's augmentation as torchvision transforms on PIL images."""

import random

import torch
from PIL import Image
from torchvision import datasets
from torchvision import transforms as T

from classics.data.imagenet import ImageNet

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


def train_folder() -> str:
    return str(ImageNet().train.listing.root)


def image_folder(family: str) -> datasets.ImageFolder:
    colour = [] if family == "vit" else [lighting]
    steps = [*GEOMETRY[family], T.RandomHorizontalFlip(), T.ToTensor(), *colour, T.Normalize([0.45] * 3, [0.25] * 3)]
    return datasets.ImageFolder(train_folder(), T.Compose(steps), allow_empty=True)
