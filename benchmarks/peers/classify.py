"""Testing and predicting. The published nets are timm's and transformers' own."""

import time
from collections.abc import Callable
from functools import partial

import photos
import torch
from safetensors.torch import load_file
from script import DATA, DEVICE, LAYOUT, autocast, report, run
from torch import Tensor
from torch.utils.data import DataLoader, Subset
from torchvision import datasets

VIEWS_AT_ONCE = 16


def network(weights: str) -> Callable[[Tensor], Tensor]:
    if weights.startswith("hf:timm/"):
        import timm

        net = timm.create_model(weights.replace("hf:", "hf_hub:"), pretrained=True)
    elif weights.startswith("hf:"):
        from transformers import ViTForImageClassification

        net = ViTForImageClassification.from_pretrained(weights.removeprefix("hf:"))
    else:
        from classics.models.resnet import CifarResNet

        (net := CifarResNet(20)).load_state_dict(load_file(f"{weights}/weights.safetensors"))
    net.eval().to(DEVICE, memory_format=LAYOUT)

    @torch.inference_mode()
    def probabilities(images: Tensor) -> Tensor:
        with autocast():
            output = net(images.to(DEVICE, memory_format=LAYOUT))
        return getattr(output, "logits", output).float().softmax(1).cpu()

    return probabilities


def evaluate(weights: str, count: int, folder: str | None, crops: int | str) -> None:
    """Without a `folder`, on CIFAR-10."""
    net, wrong = network(weights), 0
    if folder:
        images = datasets.ImageFolder(folder, partial(photos.views, crops=crops), allow_empty=True)
        size = {1: VIEWS_AT_ONCE, "whole": VIEWS_AT_ONCE, 10: 2}.get(crops, 1)
    else:
        images, size = photos.CIFAR10(DATA, False, lambda image: [photos.NORMALISED(image)[None]]), 128
    start = time.perf_counter()
    for groups, labels in DataLoader(Subset(images, range(count)), size, num_workers=2):
        votes = sum(net(views.flatten(0, 1)).unflatten(0, views.shape[:2]).mean(1) for views in groups)
        wrong += (votes.argmax(1) != labels).sum().item()
    report(count, start, error=100 * wrong / count)


def predict(weights: str, folder: str, crops: int | str) -> None:
    net, images = network(weights), datasets.ImageFolder(folder, lambda image: photos.views(image, crops)[0][0])
    for batch, _ in DataLoader(images, VIEWS_AT_ONCE, num_workers=2):
        best = net(batch).topk(5)
        for labels, chances in zip(best.indices.tolist(), best.values.tolist(), strict=True):
            print(labels, chances)


if __name__ == "__main__":
    run(evaluate, predict)
