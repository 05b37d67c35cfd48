"""Training. The ViT is timm's and the DDPM is diffusers'. The other nets are ours, so only the paths differ."""

import itertools
import tempfile
import time
from collections.abc import Callable

import photos
import torch
import torch.nn.functional as F
from script import DATA, DEVICE, LAYOUT, TUNED, autocast, report, run
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torchvision import datasets
from torchvision import transforms as T

from classics.analysis.vae.bounds import estimator_b
from classics.models import alexnet, densenet, googlenet, lenet, resnet, vae, vgg


def network(family: str) -> nn.Module:
    if family == "vit":
        import timm

        return timm.create_model("vit_base_patch16_224")
    if family == "ddpm":
        from diffusers import UNet2DModel

        return UNet2DModel.from_config(UNet2DModel.load_config("google/ddpm-cifar10-32"), dropout=0.1)
    return {
        "resnet20": lambda: resnet.CifarResNet(20),
        "resnet56": lambda: resnet.CifarResNet(56),
        "lenet": lambda: lenet.LeNet(3),
        "alexnet": alexnet.AlexNet,
        "vgg": vgg.VGG,
        "googlenet": googlenet.GoogLeNet,
        "resnet": resnet.ResNet,
        "densenet": densenet.DenseNet,
        "vae": vae.VAE,
    }[family]()


def cifar(padding: int) -> Dataset:
    crop = [T.RandomCrop(32, padding=padding)] * bool(padding)
    return photos.CIFAR10(DATA, transform=T.Compose([*crop, T.RandomHorizontalFlip(), photos.NORMALISED]))


def setting(family: str, net: nn.Module, folder: str) -> tuple[Dataset, torch.optim.Optimizer, Callable]:
    def cross_entropy(images: Tensor, labels: Tensor) -> Tensor:
        outputs = net(images)
        logits, *auxiliary = outputs if isinstance(outputs, tuple) else (outputs,)
        return F.cross_entropy(logits, labels) + 0.3 * sum(F.cross_entropy(each, labels) for each in auxiliary)

    fused = TUNED or None
    if family == "vae":
        optimizer = torch.optim.Adagrad(net.parameters(), 0.01, weight_decay=1 / 60_000, fused=fused)
        dataset = datasets.MNIST(DATA, transform=T.ToTensor())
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

        return cifar(padding=0), optimizer, denoising
    dataset = photos.training_folder(folder, family) if family in photos.GEOMETRY else cifar(padding=4)
    if family == "vit":
        return dataset, torch.optim.AdamW(net.parameters(), 1e-6, fused=fused), cross_entropy
    return dataset, torch.optim.SGD(net.parameters(), 1e-3, 0.9, 0, 1e-4, fused=fused), cross_entropy


def train(family: str, steps: int, batch_size: int, workers: int, folder: str = "") -> None:
    net = network(family).to(DEVICE, memory_format=LAYOUT)
    dataset, optimizer, objective = setting(family, net, folder)
    loader = DataLoader(
        dataset,
        batch_size,
        shuffle=True,
        drop_last=True,
        num_workers=workers,
        persistent_workers=workers > 0,
        pin_memory=DEVICE == "cuda",
    )
    scaler = torch.amp.GradScaler(DEVICE, enabled=TUNED and autocast().fast_dtype == torch.float16)
    batches = itertools.chain.from_iterable(itertools.repeat(loader))
    for step, (images, labels) in enumerate(itertools.islice(batches, steps)):
        with autocast():
            loss = objective(images.to(DEVICE, non_blocking=True, memory_format=LAYOUT), labels.to(DEVICE))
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
    report((steps - 1) * batch_size, start, loss=loss.item())
    with tempfile.TemporaryFile() as file:
        torch.save({"net": net.state_dict(), "optimizer": optimizer.state_dict()}, file)


if __name__ == "__main__":
    run(train)
