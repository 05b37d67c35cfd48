"""What is timed: each feature's command and its peers', for a small input and one ten times as large."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import inputs
from timing import OUT, classics, peer

from classics.machine import hardware

Paths = dict[str, list[list[str]]]  # by "stock", "tuned", "classics" or an override of that: commands to run at once
RESNET_20 = "recipe=resnet_cifar model.depth=20"
RESNET_18, RESNET_50 = "timm/resnet18.a1_in1k", "timm/resnet50.a1_in1k"
VGG, DENSENET, VIT = "timm/vgg16.tv_in1k", "timm/densenet121.tv_in1k", "google/vit-base-patch16-224"


@dataclass(frozen=True)
class Feature:
    name: str
    small: int
    unit: str
    paths: Callable[[int], Paths]
    rounds: int = 1


def _beside(ours: list[str], script: str, *overrides: str, **arguments: object) -> Paths:
    peers = {variant: [peer(script, variant, **arguments)] for variant in ("stock", "tuned")}
    return peers | {"classics": [ours]} | {word: [[*ours, word]] for word in overrides}


def training(overrides: str, steps: int, batch_size: int) -> list[str]:
    """The peers test nothing, so the test is cut to one view of two images."""
    sizes = f"steps={steps} batch_size={batch_size} machine.micro_batch=null data.test_size=2 eval.every={steps}"
    return classics("train -m", overrides, sizes, f"out={OUT}")


def train(family: str, overrides: str, batch_size: int, steps: int, *also: str) -> Paths:
    inputs.small_sets()
    folder = inputs.imagenet("train") if "imagenet" in overrides else ""
    overrides += " eval.crops=1 eval.scales=[256]" * bool(folder)
    workers = 0 if family == "vae" else 2  # they would slow MNIST down
    arguments = {"family": family, "steps": steps, "batch_size": batch_size, "workers": workers, "folder": folder}
    return _beside(training(overrides, steps, batch_size), "train", *also, job="train", **arguments)


def train_large(family: str, overrides: str, small: int, *also: str) -> tuple[int, str, Callable[[int], Paths]]:
    """Two steps of a small batch, or four of a batch five times as large."""

    def paths(images: int) -> Paths:
        steps = 2 if images == small else 4
        return train(family, overrides, images // steps, steps, *also)

    return small, "images", paths


def sweep(steps: int) -> Paths:
    """Stock trains one seed after the other. Tuned trains both at once, as classics does."""
    inputs.small_sets()
    script = partial(peer, "train", job="train", family="resnet20", batch_size=128)
    return {
        "stock": [script("stock", steps=2 * steps, workers=2)],
        "tuned": [script("tuned", steps=steps, workers=0)] * 2,
        "classics": [training(f"{RESNET_20} seed=0,1 machine.compile=true", steps, 128)],
    }


def through(prefix: list[str], paths: Paths) -> Paths:
    return {path: [[*prefix, *command] for command in commands] for path, commands in paths.items()}


def with_avx2(steps: int) -> Paths:
    """As on a laptop without AVX-512 or bf16. The peers and classics then all work in fp32."""
    limits = ["env", "ONEDNN_MAX_CPU_ISA=AVX2", "ATEN_CPU_CAPABILITY=avx2"]
    return through(limits, train("resnet20", f"{RESNET_20} machine.precision=fp32", 128, steps, COMPILED))


def beside_a_busy_program(steps: int) -> Paths:
    busy = [sys.executable, str(Path(__file__).with_name("busy.py"))]
    return through(busy, train("resnet20", RESNET_20, 128, steps, "machine.threads=1"))


def mcem(steps: int) -> Paths:
    inputs.small_sets()
    ours = training("recipe=vae_mnist task=mcem model.latent=3 model.hidden=100", steps, 1000)
    return _beside(ours, "latent", job="mcem", steps=steps, count=1000)


def evaluate(repository: str | None, crops: int | str, count: int) -> Paths:
    weights = inputs.published(repository) if repository else str(inputs.trained("resnet_cifar"))
    protocol = f"eval.crops='{crops}'" if isinstance(crops, str) else f"eval.crops={crops}"
    protocol += " eval.scales=[256] eval.filter=bilinear" * (crops not in (144, "whole"))
    ours = classics(f"evaluate weights={weights} data.test_size={count} out={OUT}", protocol * bool(repository))
    arguments = {"weights": weights, "count": count, "folder": repository and inputs.imagenet("test"), "crops": crops}
    also = ["machine.precision=auto"] * (hardware.precision("auto", "cuda" if hardware.gpus() else "cpu") != "fp32")
    return _beside(ours, "classify", *also, job="evaluate", **arguments)


def predict(repository: str, count: int) -> Paths:
    weights, folder = inputs.published(repository), str(inputs.photos(count))
    ours, crops = classics(f"predict weights={weights} images={folder}"), "whole" if repository == VIT else 1
    return _beside(ours, "classify", job="predict", weights=weights, folder=folder, crops=crops)


def sample_ddpm(steps: int) -> Paths:
    ours = classics(f"sample weights={inputs.ddpm()} n=12 steps={steps} out={OUT}")
    return _beside(ours, "diffusion", job="sample", count=12, steps=steps, out=OUT)


def sample_vae(count: int) -> Paths:
    weights = str(inputs.trained("vae_mnist"))
    ours = classics(f"sample weights={weights} n={count} out={OUT}")
    return _beside(ours, "latent", job="sample", weights=weights, count=count, out=OUT)


def bits_per_dim(count: int) -> Paths:
    ours = classics(f"evaluate weights={inputs.ddpm()} eval.timesteps=16 data.test_size={count} out={OUT}")
    return _beside(ours, "diffusion", job="bound", count=count, timesteps=16)


def check(count: int) -> Paths:
    folder = str(inputs.photos(count))
    return _beside(classics(f"data check data=folder data.root={folder}"), "check", folder=folder)


def alone(words: Callable[[int], str]) -> Callable[[int], Paths]:
    return lambda size: {"classics": [classics(words(size))]}


def called(code: Callable[[int], str]) -> Callable[[int], Paths]:
    return lambda size: {"classics": [[sys.executable, "-c", f"import classics, pathlib; {code(size)}"]]}


def planned(runs: int) -> str:
    return f"train -m budget=smoke optimizer.lr=range(1,{runs + 1}) out={OUT} --dry-run"


def planned_beside(runs: int) -> str:
    return f"train budget=smoke out={inputs.sweep(runs)} --dry-run"


def mistyped(runs: int) -> Paths:
    command = classics(f"train -m budget=smoke seed=range({runs}) model.dept=20 out={OUT}")
    return through(["sh", "-c", '"$@"; test $? = 2', "expecting a refusal"], {"classics": [command]})


def searched(trials: int) -> str:
    search = f"hydra/sweeper=optuna hydra.sweeper.n_trials={trials} optimizer.lr=interval(0.001,0.01)"
    return f"train -m budget=smoke steps=1 data.val_size=0.1 {search} out={OUT}"


def confusion(count: int) -> str:
    return f"evaluate weights={inputs.trained('resnet_cifar')} data.test_size={count} measure=[confusion] out={OUT}"


def from_arrays(count: int) -> str:
    return f"train budget=smoke data=npz data.root={inputs.arrays(count)} data.test_size=100 out={OUT}"


def trained_from_python(runs: int) -> str:
    return f"classics.train('budget=smoke', 'steps=1', 'seed=range({runs})', 'out={OUT}')"


def loaded(count: int) -> str:
    photos = f"pathlib.Path('{inputs.photos(count)}').glob('*/*')"
    net = f"net = classics.load('{inputs.published(RESNET_18)}')"
    return f"{net}; [net(net.preprocess(each)[None]).argmax() for each in {photos}]"


def send(size: int) -> str:
    return f"send weights={inputs.ddpm()} image={inputs.picture()} bytes={size} out={OUT}/sent.bits"


def receive(size: int) -> str:
    return f"receive weights={inputs.ddpm()} bits={inputs.bit_file(size)} out={OUT}/received.png"


COMPILED = "machine.compile=true"  # what a long run gets by itself
FEATURES = [
    Feature("train ResNet-20", 7, "steps", lambda n: train("resnet20", RESNET_20, 128, n, COMPILED), rounds=3),
    Feature("train with AVX2 only, ResNet-20", 4, "steps", with_avx2),
    Feature("train beside a busy program, ResNet-20", 3, "steps", beside_a_busy_program),
    Feature("train ResNet-56", 2, "steps", lambda n: train("resnet56", "model.depth=56", 128, n, COMPILED)),
    Feature("train two ResNet-20s, compiled", 4, "steps", sweep),
    Feature("train VAE", 100, "steps", partial(train, "vae", "recipe=vae_mnist", 100)),
    Feature("train LeNet-5", 20, "steps", partial(train, "lenet", "recipe=lineage_cifar model=lenet", 128)),
    Feature("train AlexNet", *train_large("alexnet", "recipe=alexnet_imagenet", 20)),
    Feature("train VGG-16", *train_large("vgg", "recipe=vgg_imagenet", 4)),
    Feature("train GoogLeNet", *train_large("googlenet", "recipe=googlenet_imagenet", 12)),
    Feature("train ResNet-50", *train_large("resnet", "recipe=resnet_imagenet", 8, COMPILED)),
    Feature("train DenseNet-121", *train_large("densenet", "recipe=densenet_imagenet", 8, COMPILED)),
    Feature("train ViT-B/16", *train_large("vit", "recipe=vit_imagenet model.head=linear model.dropout=0", 4)),
    Feature("train DDPM", *train_large("ddpm", "recipe=ddpm_cifar eval.timesteps=0", 8)),
    Feature("train by Monte Carlo EM", 6, "steps", mcem),
    Feature("evaluate ResNet-20 on CIFAR-10", 1000, "images", partial(evaluate, None, 1)),
    Feature("evaluate ResNet-50, 1 crop", 12, "images", partial(evaluate, RESNET_50, 1)),
    Feature("evaluate ResNet-18, 10 crops", 3, "images", partial(evaluate, RESNET_18, 10)),
    Feature("evaluate ResNet-18, 50 crops", 1, "images", partial(evaluate, RESNET_18, 50)),
    Feature("evaluate ResNet-18, 144 crops", 1, "images", partial(evaluate, RESNET_18, 144)),
    Feature("evaluate VGG-16, dense", 1, "images", partial(evaluate, VGG, "dense")),
    Feature("evaluate ResNet-18, dense+50", 1, "images", partial(evaluate, RESNET_18, "dense+50")),
    Feature("evaluate ViT-B/16, whole", 4, "images", partial(evaluate, VIT, "whole")),
    Feature("evaluate DDPM's bits/dim, 16 terms", 1, "images", bits_per_dim),
    Feature("predict ResNet-50", 25, "images", partial(predict, RESNET_50)),
    Feature("predict DenseNet-121", 25, "images", partial(predict, DENSENET)),
    Feature("predict ViT-B/16", 7, "images", partial(predict, VIT)),
    Feature("sample 12 from DDPM", 2, "steps", sample_ddpm),
    Feature("sample from a VAE", 2000, "images", sample_vae),
    Feature("data check", 800, "photos", check),
    Feature("send", 60, "bytes", alone(send)),
    Feature("receive", 60, "bytes", alone(receive)),
    Feature("report", 100, "runs", alone(lambda n: f"report {inputs.sweep(n)}")),
    Feature("status", 100, "runs", alone(lambda n: f"status {inputs.sweep(n)}")),
    Feature("clean --dry-run", 100, "runs", alone(lambda n: f"clean {inputs.sweep(n)} --dry-run")),
    Feature("plan a sweep with --dry-run", 1000, "runs", alone(planned)),
    Feature("plan one run beside earlier ones", 100, "runs", alone(planned_beside)),
    Feature("refuse a mistyped key", 10, "runs", mistyped),
    Feature("search with Optuna", 2, "trials", alone(searched)),
    Feature("measure=[confusion]", 1000, "images", alone(confusion)),
    Feature("start on an .npz file", 5000, "images", alone(from_arrays)),
    Feature("classics.read", 100, "runs", called(lambda n: f"classics.read('{inputs.sweep(n)}').runs")),
    Feature("classics.train", 1, "runs", called(trained_from_python)),
    Feature("classics.load, then one photo at a time", 10, "photos", called(loaded)),
    Feature(
        "start-up: a sweep of one-step runs",
        1,
        "runs",
        alone(lambda n: f"train -m budget=smoke steps=1 seed=range({n}) out={OUT}"),
    ),
]
