"""The nets that are timed. Batches are small enough for two cores, and alike on every path."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    family: str
    overrides: str  # for `classics train`
    batch_size: int
    steps: int
    published: str = ""  # weights for `classics predict`
    workers: int = 2  # of the baselines' DataLoader


CASES = {
    "ResNet-20": Case("cifar_resnet", "recipe=resnet_cifar model.depth=20", 128, 60),
    "ResNet-56": Case("cifar_resnet", "recipe=resnet_cifar model.depth=56", 128, 25),
    "VAE-20": Case("vae", "recipe=vae_mnist model.latent=20", 100, 1000, workers=0),
    "LeNet-5": Case("lenet", "recipe=lineage_cifar model=lenet", 128, 150),
    "AlexNet": Case("alexnet", "recipe=alexnet_imagenet", 64, 5),
    "VGG-16": Case("vgg", "recipe=vgg_imagenet", 8, 4, "timm/vgg16.tv_in1k"),
    "GoogLeNet": Case("googlenet", "recipe=googlenet_imagenet", 32, 4),
    "ResNet-50": Case("resnet", "recipe=resnet_imagenet", 16, 4, "timm/resnet50.a1_in1k"),
    "DenseNet-121": Case("densenet", "recipe=densenet_imagenet", 16, 4, "timm/densenet121.tv_in1k"),
    "ViT-B/16": Case(
        "vit", "recipe=vit_imagenet model.head=linear model.dropout=0", 8, 4, "google/vit-base-patch16-224"
    ),
    "DDPM": Case("ddpm", "recipe=ddpm_cifar eval.timesteps=0", 16, 4),
}
