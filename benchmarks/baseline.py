"""The usual training scripts, timed. This prints their examples per second as JSON.

stock  fp32, torchvision transforms, DataLoader workers
tuned  the same with autocast, channels-last and a fused optimiser

Both train this project's own nets, so the comparison is of the training paths alone.
"""

import argparse
import itertools
import json
import time

import torch
import torch.nn.functional as F
from PIL import Image
from torch.utils.data import DataLoader, Dataset
from torchvision import datasets, transforms

from classics.analysis.bounds import estimator_b
from classics.data.cifar10 import CIFAR10
from classics.data.mnist import MNIST
from classics.engine.hardware import autocast, precision
from classics.models.resnet import CifarResNet
from classics.models.vae import VAE


class Images(Dataset):
    """What torchvision's CIFAR10 does for each item. That class itself accepts only the publisher's files."""

    def __init__(self) -> None:
        train = CIFAR10().train
        self.images, self.labels = train.images.transpose(0, 2, 3, 1), train.labels.tolist()
        self.transform = transforms.Compose(
            [
                transforms.RandomCrop(32, padding=4),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize((0.491, 0.482, 0.447), (0.247, 0.243, 0.262)),
            ]
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        return self.transform(Image.fromarray(self.images[index])), self.labels[index]


def resnet(depth: int, tuned: bool, device: str) -> tuple:
    layout = torch.channels_last if tuned else torch.contiguous_format
    net = CifarResNet(depth).to(device, memory_format=layout)
    optimizer = torch.optim.SGD(net.parameters(), 0.1, 0.9, weight_decay=1e-4, fused=tuned or None)

    def loss(images: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        return F.cross_entropy(net(images.to(memory_format=layout)), labels)

    return Images(), 128, optimizer, loss


def vae(latent: int, tuned: bool, device: str) -> tuple:
    data = MNIST()
    data.read()
    net = VAE(latent).to(device)
    optimizer = torch.optim.Adagrad(net.parameters(), 0.01, weight_decay=1 / 60_000, fused=tuned or None)

    def loss(images: torch.Tensor, _labels: torch.Tensor) -> torch.Tensor:
        return -estimator_b(net, images.flatten(1).bernoulli()).mean()

    return datasets.MNIST(data.root, transform=transforms.ToTensor()), 100, optimizer, loss


def examples_per_second(tuned: bool, net: str, steps: int, workers: int) -> float:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    arithmetic = precision("auto", device) if tuned else "fp32"
    family, size = net.split("-")
    dataset, batch_size, optimizer, objective = {"ResNet": resnet, "VAE": vae}[family](int(size), tuned, device)
    loader = DataLoader(
        dataset,
        batch_size,
        shuffle=True,
        drop_last=True,
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=device == "cuda",
    )
    scaler = torch.amp.GradScaler(device, enabled=arithmetic == "fp16")
    batches = itertools.chain.from_iterable(itertools.repeat(loader))
    for step, batch in enumerate(itertools.islice(batches, steps)):
        with autocast(device, arithmetic):
            loss = objective(*(part.to(device, non_blocking=True) for part in batch))
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimizer)
        scaler.update()
        if step == 0:  # as in classics, the first step is not timed
            loss.item()
            start = time.perf_counter()
    loss.item()
    return (steps - 1) * batch_size / (time.perf_counter() - start)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variant", choices=["stock", "tuned"])
    parser.add_argument("net", help="ResNet-DEPTH or VAE-LATENTS")
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    rate = examples_per_second(arguments.variant == "tuned", arguments.net, arguments.steps, arguments.workers)
    print(json.dumps({"examples_per_second": rate}))
