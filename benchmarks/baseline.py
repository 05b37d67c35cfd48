"""The usual training scripts, timed. This prints their examples per second as JSON.

stock  fp32, torchvision transforms, DataLoader workers
tuned  the same with autocast, channels-last and a fused optimiser

The ViT is timm's and the DDPM is diffusers'. The others are this project's own nets, so the comparison is of
the training paths alone.
"""

import argparse
import itertools
import json
import time
from collections.abc import Callable

import torch
import torch.nn.functional as F
from cases import CASES
from PIL import Image
from stock_data import image_folder
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torchvision import datasets, transforms

from classics.analysis.bounds import estimator_b
from classics.data.cifar10 import CIFAR10
from classics.data.mnist import MNIST
from classics.engine.hardware import autocast, precision
from classics.models import alexnet, densenet, googlenet, lenet, resnet, vgg
from classics.models.vae import VAE


class Images(Dataset):
    """What torchvision's CIFAR10 does for each item. That class itself accepts only the publisher's files."""

    def __init__(self, padding: int) -> None:
        train = CIFAR10().train
        self.images, self.labels = train.images.transpose(0, 2, 3, 1), train.labels.tolist()
        self.transform = transforms.Compose(
            [
                *[transforms.RandomCrop(32, padding=padding)] * bool(padding),
                transforms.RandomHorizontalFlip(),
                transforms.ToTensor(),
                transforms.Normalize((0.491, 0.482, 0.447), (0.247, 0.243, 0.262)),
            ]
        )

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        return self.transform(Image.fromarray(self.images[index])), self.labels[index]


def network(name: str) -> nn.Module:
    match CASES[name].family:
        case "cifar_resnet":
            return resnet.CifarResNet(int(name.partition("-")[2]))
        case "vit":
            import timm

            return timm.create_model("vit_base_patch16_224")
        case "ddpm":
            from diffusers import UNet2DModel

            return UNet2DModel.from_config(UNet2DModel.load_config("google/ddpm-cifar10-32"), dropout=0.1)
        case "lenet":
            return lenet.LeNet(3)
    ours = {"alexnet": alexnet.AlexNet, "vgg": vgg.VGG, "googlenet": googlenet.GoogLeNet, "resnet": resnet.ResNet}
    return (ours | {"densenet": densenet.DenseNet, "vae": VAE})[CASES[name].family]()


def setting(family: str, net: nn.Module, fused: bool | None) -> tuple[Dataset, torch.optim.Optimizer, Callable]:
    def cross_entropy(images: Tensor, labels: Tensor) -> Tensor:
        outputs = net(images)
        logits, *auxiliary = outputs if isinstance(outputs, tuple) else (outputs,)
        return F.cross_entropy(logits, labels) + 0.3 * sum(F.cross_entropy(each, labels) for each in auxiliary)

    if family == "vae":
        (data := MNIST()).read()
        optimizer = torch.optim.Adagrad(net.parameters(), 0.01, weight_decay=1 / 60_000, fused=fused)
        dataset = datasets.MNIST(data.root, transform=transforms.ToTensor())
        return dataset, optimizer, lambda images, _: -estimator_b(net, images.flatten(1).bernoulli()).mean()
    if family == "ddpm":
        from diffusers import DDPMScheduler
        from diffusers.training_utils import EMAModel

        scheduler, average = DDPMScheduler(), EMAModel(net.parameters())
        optimizer = torch.optim.Adam(net.parameters(), 2e-4, fused=fused)
        optimizer.register_step_post_hook(lambda *_: average.step(net.parameters()))

        def denoising(images: Tensor, _labels: Tensor) -> Tensor:
            noise, t = torch.randn_like(images), torch.randint(1000, (len(images),), device=images.device)
            return F.mse_loss(net(scheduler.add_noise(images, noise, t), t).sample.float(), noise)

        return Images(padding=0), optimizer, denoising
    if family == "vit":
        return image_folder(family), torch.optim.AdamW(net.parameters(), 1e-6, fused=fused), cross_entropy
    is_small = family in ("cifar_resnet", "lenet")
    optimizer = torch.optim.SGD(net.parameters(), 0.1 if family == "cifar_resnet" else 1e-3, 0.9, 0, 1e-4, fused=fused)
    return Images(padding=4) if is_small else image_folder(family), optimizer, cross_entropy


def examples_per_second(tuned: bool, name: str, steps: int, workers: int) -> float:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    arithmetic = precision("auto", device) if tuned else "fp32"
    family, batch_size = CASES[name].family, CASES[name].batch_size
    layout = torch.channels_last if tuned else torch.contiguous_format
    net = network(name).to(device, memory_format=layout)
    dataset, optimizer, objective = setting(family, net, tuned or None)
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
    for step, (images, labels) in enumerate(itertools.islice(batches, steps)):
        with autocast(device, arithmetic):
            loss = objective(images.to(device, non_blocking=True, memory_format=layout), labels.to(device))
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        if family in ("vit", "ddpm"):
            scaler.unscale_(optimizer)
            nn.utils.clip_grad_norm_(net.parameters(), 1)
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
    parser.add_argument("net", choices=CASES)
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    rate = examples_per_second(arguments.variant == "tuned", arguments.net, arguments.steps, arguments.workers)
    print(json.dumps({"examples_per_second": rate}))
