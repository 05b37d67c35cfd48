"""What `--help` says: each command, its examples, and the meaning of its keys."""

import re
import textwrap
from typing import NamedTuple

from classics.files import CONF


class Command(NamedTuple):
    module: str  # in classics.cli
    summary: str
    examples: list[str]


COMMANDS = {
    "list": Command(
        "catalogue",
        "show the experiments and what they cost, one of them in full, or the models",
        ["list", "list resnet-cifar", "list models"],
    ),
    "tour": Command(
        "tour",
        "run one small experiment for each of the eight papers, and tell their story on one page",
        ["tour", "tour out=talk hours=0.1", "tour --dry-run"],
    ),
    "reproduce": Command(
        "reproduce",
        "run an experiment's sweep, then write its report",
        [
            "reproduce resnet-cifar budget=short",
            "reproduce resnet-cifar 'rows=[plain-20,ResNet-20]' seed=0",
            "reproduce resnet-cifar --dry-run",
            "reproduce resnet-cifar hours=2",
            "reproduce mine.yaml",
        ],
    ),
    "train": Command(
        "train",
        "train one net by a paper's recipe, or several with -m",
        [
            "train recipe=resnet_cifar model.depth=56 seed=1",
            "train -m budget=demo model.depth=20,56 seed=0,1,2",
            "train -m hydra/sweeper=optuna data.val_size=0.1 'optimizer.lr=interval(0.01,0.3)'",
        ],
    ),
    "evaluate": Command(
        "evaluate",
        "test trained weights",
        [
            "evaluate weights=runs/RUN",
            "evaluate weights=hf:timm/resnet50.a1_in1k data.root=imagenet eval.crops=10",
            "evaluate weights=hf:google/ddpm-cifar10-32 eval.timesteps=16 data.test_size=256",
        ],
    ),
    "predict": Command(
        "predict",
        "name the likeliest classes of your images",
        [
            "predict weights=hf:timm/resnet50.a1_in1k images=photos",
            "predict weights=runs/RUN images=photos out=all.csv",
        ],
    ),
    "sample": Command(
        "sample",
        "draw new images from a trained VAE or DDPM",
        ["sample weights=runs/RUN n=64 seed=1", "sample weights=hf:google/ddpm-cifar10-32 n=16 sampler=ddim steps=50"],
    ),
    "send": Command(
        "send",
        "compress an image with a DDPM",
        ["send weights=hf:google/ddpm-cifar10-32 image=cat.png out=cat.bits bytes=110"],
    ),
    "receive": Command(
        "receive",
        "rebuild an image from a bit file, or from its beginning",
        ["receive weights=hf:google/ddpm-cifar10-32 bits=cat.bits out=back.png"],
    ),
    "data": Command(
        "data", "check a data set, and name every damaged file", ["data check data=folder data.root=photos"]
    ),
    "status": Command(
        "status",
        "show where each run stands: done, running, stopped, failed or queued",
        ["status", "status runs/resnet-cifar"],
    ),
    "clean": Command(
        "clean",
        "free disk space: list the checkpoints of finished runs, ask, and delete them",
        ["clean", "clean runs/resnet-cifar --unfinished --superseded"],
    ),
    "report": Command(
        "report",
        "build the report of a folder of runs",
        ["report runs/resnet-cifar", "report runs", "report runs/cifar10 runs/cifar100 out=paper"],
    ),
    "scoreboard": Command(
        "scoreboard", "list every claim's verdict in a folder of experiments", ["scoreboard results"]
    ),
    "dashboard": Command(
        "dashboard",
        "build an experiment's workspace on Weights & Biases",
        ["dashboard resnet-cifar logger.entity=my-team", "dashboard resnet-cifar --dry-run"],
    ),
}
OF_ONE_COMMAND = {
    "reproduce": {
        "budget=NAME": "paper, short (an hour), demo (minutes) or smoke (seconds). Default: paper on a GPU, else short",
        "rows=[A,B]": "only these rows of the experiment, which `classics list NAME` shows",
        "seed=0,1,2": "in place of the experiment's seeds",
    },
    "train": {
        "recipe=NAME": "how a paper trains one net. Default: the one that suits the model",
        "budget=NAME": "the schedule: paper (the default), short, demo or smoke",
        "seed=N": "decides the initial weights, the order of the data, augmentation and noise",
        "hydra/sweeper=optuna": "with -m, search the swept keys in place of trying every combination",
        "objective=METRIC": "what that search optimises. Default: val/error, or else val/loss",
    },
}
OF_TRAINING = {
    "steps=N": "the length of a run. epochs=N gives it in passes over the data",
    "batch_size=N": "examples in a step, over all devices",
    "image_size=N": "the side of the net's input",
    "weights=SOURCE": "start from a run folder or hf:REPO",
    "model=NAME": "the net. Its arguments are keys too, as in model.depth=56",
    "optimizer.lr=X": "the learning rate. The other arguments of optimizer, schedule and task are set alike",
    "data=NAME": "the data set",
    "data.root=FOLDER": "where it lies. Default: CLASSICS_DATA, or else your cache folder",
    "data.train_size=N": "train on this count or share of the images. data.test_size=N tests on the first N",
    "data.val_size=N": "hold out this count or share of the training set, for val/error and val/loss",
    "eval.crops=N": "views of each test image: 1, 10, 50, 144, whole, dense or dense+50",
    "measure=[A,B]": "what to measure besides the test, such as responses or confusion",
    "callbacks=NAME": "Lightning callbacks. trainer.FLAG=X sets a flag of its Trainer",
    "logger=NAME": "where else the curves go",
    "debug=true": "run in this process, so that breakpoint() works",
}
OF_SWEEPS = {
    "out=FOLDER": "where the run folders go. Default: runs",
    "hours=X": "save and stop after so long. The same command continues",
    "jobs=N": "runs at once. Default: as many as the machine has room for",
    "machine.accelerator=NAME": "auto, cpu, cuda or mps",
    "machine.devices=N": "devices for each run, on each of machine.nodes=N",
    "machine.precision=NAME": "auto, bf16, fp16 or fp32",
    "machine.micro_batch=N": "examples in one pass, to save memory. The step keeps its batch_size",
    "machine.compile=BOOL": "whether to compile the step. Default: auto",
}
CHOICES = ("recipe", "model", "task", "data", "logger", "callbacks")  # each is a folder of conf/
OWN_CONFIG = ("evaluate", "predict", "sample", "send", "receive")  # the comments in conf/NAME.yaml explain its keys
WIDTH = 110


def overview() -> str:
    return "\n".join(
        [
            "usage: classics COMMAND [key=value ...]\n",
            "Rerun the experiments of landmark vision papers and see, claim by claim, whether they hold.\n",
            "commands:",
            *(f"  {name:<10} {command.summary}" for name, command in COMMANDS.items()),
            "\nStart with `classics tour`, or `classics reproduce resnet-cifar budget=demo`.",
            "Each command has its own --help, and `classics --version` gives the version.",
            'For completion: eval "$(classics --shell-completion install=bash)"',
        ]
    )


def epilog(command: str) -> str:
    """Return what follows a command's flags."""
    sections = ["\n  classics ".join(["examples:", *COMMANDS[command].examples])]
    if command in OF_ONE_COMMAND:
        sections.append(_table("keys (--cfg job shows all):", OF_ONE_COMMAND[command] | OF_TRAINING))
    if command in OWN_CONFIG:
        text = (CONF / f"{command}.yaml").read_text("utf-8")
        keys = re.sub(r"^(#.*|defaults:(\n .*)*|)\n", "", text, flags=re.MULTILINE)
        sections.append(
            "keys, with their defaults (write a nested one as model._target_=):\n" + textwrap.indent(keys, "  ")
        )
    if command in (*OF_ONE_COMMAND, "evaluate", "tour"):
        sections.append(_table("keys for where and how it runs:", OF_SWEEPS))
    if command in OF_ONE_COMMAND:
        names = {f"{group}=": sorted(path.stem for path in (CONF / group).glob("*.yaml")) for group in CHOICES}
        sections.append(_table("choices:", {group: ", ".join(each) for group, each in names.items()}))
    return "\n\n".join(section.rstrip() for section in sections)


def _table(heading: str, meanings: dict[str, str]) -> str:
    width = max(map(len, meanings)) + 4
    lines = (
        textwrap.fill(meaning, WIDTH, initial_indent=f"  {key}".ljust(width), subsequent_indent=" " * width)
        for key, meaning in meanings.items()
    )
    return "\n".join([heading, *lines])
