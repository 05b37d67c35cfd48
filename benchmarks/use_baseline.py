"""The usual scripts for using a trained net. They print a line for each image that they finish.

stock  fp32; for photos, PIL transforms in two DataLoader workers; for samples, diffusers' DDPMPipeline
tuned  the same with autocast and channels-last

Published nets are timm's. The two that it lacks are this project's own.
"""

import argparse
import time

import torch
from baseline import network
from cases import CASES
from torch.utils.data import DataLoader
from torchvision import datasets
from torchvision import transforms as T

from classics.engine.hardware import autocast, precision

BATCH = 16


@torch.inference_mode()
def main(variant: str, name: str, what: str) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    layout = torch.channels_last if variant == "tuned" else torch.contiguous_format
    arithmetic = autocast(device, precision("auto", device) if variant == "tuned" else "fp32")
    if name == "DDPM":
        from diffusers import DDPMPipeline

        pipeline = DDPMPipeline.from_pretrained("google/ddpm-cifar10-32").to(device)
        pipeline.unet.to(memory_format=layout)
        pipeline.set_progress_bar_config(disable=True)
        start = time.perf_counter()
        with arithmetic:
            pipeline(batch_size=BATCH, num_inference_steps=int(what))
        print(time.perf_counter() - start)
        return

    if (repository := CASES[name].published).startswith("timm/"):
        import timm

        net = timm.create_model(f"hf_hub:{repository}", pretrained=True)
    else:
        net = network(name)
    net = net.eval().to(device, memory_format=layout)
    transform = T.Compose([T.Resize(256), T.CenterCrop(224), T.ToTensor(), T.Normalize([0.45] * 3, [0.25] * 3)])
    for images, _ in DataLoader(datasets.ImageFolder(what, transform), BATCH, num_workers=2):
        with arithmetic:
            best = net(images.to(device, memory_format=layout)).float().softmax(1).topk(5)
        for labels, chances in zip(best.indices.tolist(), best.values.tolist(), strict=True):
            print(labels, chances)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variant", choices=["stock", "tuned"])
    parser.add_argument("net", choices=CASES)
    parser.add_argument("what", help="a folder of class folders, or the number of sampling steps")
    main(*vars(parser.parse_args()).values())
