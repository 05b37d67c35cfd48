"""Parses the command line, and turns expected errors into one line."""

import argparse
import io
import logging
import os
import sys
import textwrap
import warnings
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from classics.errors import UserError, unknown
from classics.files import CONF
from classics.machine import environment
from classics.machine.imports import load_libraries

# Command: its module, what it does, and examples.
COMMANDS = {
    "list": ("catalogue", "show the experiments and what they cost, or the models", ["list", "list models"]),
    "reproduce": (
        "reproduce",
        "run an experiment's sweep, then write its report",
        ["reproduce resnet-cifar budget=short", "reproduce resnet-cifar model.depth=20 seed=0", "reproduce mine.yaml"],
    ),
    "train": (
        "train",
        "train one net by a paper's recipe, or several with -m",
        ["train recipe=resnet_cifar model.depth=56 seed=1", "train -m budget=demo model.depth=20,56 seed=0,1,2"],
    ),
    "evaluate": (
        "evaluate",
        "test trained weights",
        [
            "evaluate weights=runs/RUN",
            "evaluate weights=hf:timm/resnet50.a1_in1k data.root=imagenet eval.crops=10",
            "evaluate weights=hf:google/ddpm-cifar10-32 eval.timesteps=16 data.test_size=256",
        ],
    ),
    "predict": (
        "predict",
        "name the likeliest classes of your images",
        [
            "predict weights=hf:timm/resnet50.a1_in1k images=photos",
            "predict weights=runs/RUN images=photos out=all.csv",
        ],
    ),
    "sample": (
        "sample",
        "draw new images from a trained VAE or DDPM",
        ["sample weights=runs/RUN n=64 seed=1", "sample weights=hf:google/ddpm-cifar10-32 n=16 sampler=ddim steps=50"],
    ),
    "send": (
        "send",
        "compress an image with a DDPM",
        ["send weights=hf:google/ddpm-cifar10-32 image=cat.png out=cat.bits bytes=110"],
    ),
    "receive": (
        "receive",
        "rebuild an image from a bit file, or from its beginning",
        ["receive weights=hf:google/ddpm-cifar10-32 bits=cat.bits out=back.png"],
    ),
    "data": ("data", "check a data set, and name every damaged file", ["data check data=folder data.root=photos"]),
    "report": ("report", "build the report of a folder of runs", ["report runs/resnet-cifar", "report runs"]),
    "scoreboard": ("scoreboard", "list every claim's verdict in a folder of experiments", ["scoreboard results"]),
    "dashboard": (
        "dashboard",
        "build an experiment's workspace on Weights & Biases",
        ["dashboard resnet-cifar logger.entity=my-team", "dashboard resnet-cifar --dry-run"],
    ),
}
KEYS = """common keys (--cfg job shows all):
  budget=paper|short|demo|smoke  seed  steps  epochs  batch_size  image_size  weights  out  jobs  debug
  data.root  data.train_size  data.val_size  data.test_size  eval.crops  measure
  machine.devices  machine.nodes  machine.precision  machine.micro_batch  machine.compile
  model.*  task.*  optimizer.*  schedule.*  callbacks.*  trainer.*"""
CHOICES = ("recipe", "model", "task", "data", "logger", "callbacks")  # each is a folder of conf/
SWEEP_COMMANDS = ("reproduce", "train", "evaluate")  # each run has a process of its own
NET_COMMANDS = ("predict", "sample", "send", "receive")  # the net runs in this one
HYDRA_COMMANDS = (*SWEEP_COMMANDS, *NET_COMMANDS, "data")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def _overview() -> str:
    lines = [f"  {name:<10} {summary}" for name, (_, summary, _) in COMMANDS.items()]
    return "\n".join(
        [
            "usage: classics COMMAND [key=value ...]\n",
            "Rerun the experiments of landmark vision papers and see, claim by claim, whether they hold.\n",
            "commands:",
            *lines,
            "\nStart with `classics reproduce resnet-cifar budget=demo`. Each command has its own --help.",
            'For completion: eval "$(classics --shell-completion install=bash)"',
        ]
    )


def _parser(command: str) -> _Parser:
    _, summary, examples = COMMANDS[command]
    epilog = "\n  classics ".join(["examples:", *examples])
    if command in ("reproduce", "train"):
        epilog = "\n\n".join([epilog, KEYS, "\n".join(["choices:", *map(_choices, CHOICES)])])
    parser = _Parser(
        f"classics {command}", description=summary, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if command == "report":
        what = "folders of runs (default: runs). out=FOLDER writes elsewhere, and compact=true each figure once"
        parser.add_argument("folders", nargs="*", metavar="FOLDER", help=what)
        return parser
    if command == "scoreboard":
        parser.add_argument(
            "folder", type=Path, nargs="?", default=Path("runs"), help="the folder to read, and to write into"
        )
        return parser
    if command in ("reproduce", "dashboard"):
        parser.add_argument("experiment", help="a name from `classics list`, or a YAML file")
    if command == "data":
        parser.add_argument("action", choices=["check"])
    if command == "list":
        parser.add_argument("what", nargs="?", choices=["experiments", "models"], default="experiments")
    else:
        parser.add_argument("overrides", nargs="*", default=[], metavar="key=value", help="in Hydra's grammar")
    parser.add_argument(
        "-cd", "--config-dir", type=_folder, action="append", default=[], help="a folder with configs of your own"
    )
    if command in HYDRA_COMMANDS:
        parser.add_argument("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
        parser.add_argument("-c", "--cfg", choices=["job", "hydra", "all"], help="print the config and stop")
        parser.add_argument("--resolve", action="store_true", help="accepted with --cfg, whose job config is resolved")
    if command == "dashboard":
        parser.add_argument("--dry-run", action="store_true", help="list the panels and contact no server")
    return parser


def _choices(group: str) -> str:
    names = ", ".join(sorted(path.stem for path in (CONF / group).glob("*.yaml")))
    return textwrap.fill(f"{group}= {names}", 100, initial_indent="  ", subsequent_indent="      ")


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text}")
    return Path(text)


def run(words: list[str]) -> int:
    """Run a command. The exit code is 1 if a run failed, 2 for a mistake in the input, and 128 + N after signal N."""
    try:
        if not words or words[0] in ("-h", "--help", "help"):
            print(_overview())
            return 0
        if words[0] in ("-sc", "--shell-completion"):
            return import_module("classics.cli.completion").main(words[1:])
        if words[0] not in COMMANDS:
            raise unknown("command", words[0], COMMANDS)
        arguments = _parser(words[0]).parse_intermixed_args(words[1:])
        if "experiment" in arguments:  # a mistyped name is answered before torch has loaded
            experiments = import_module("classics.experiment")
            arguments.path = experiments.find(arguments.experiment, arguments.config_dir)
            arguments.loaded = experiments.load(arguments.path, arguments.config_dir)
        if words[0] in SWEEP_COMMANDS and not arguments.cfg and "debug=true" not in arguments.overrides:
            import_module("classics.sweep.fork_server").warm_up()
        module = f"classics.cli.{COMMANDS[words[0]][0]}"
        load_libraries(module)
        return import_module(module).main(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        print("Error:", *str(error).split(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def main() -> NoReturn:
    environment.settle()
    environment.restart_if_needed(runs_a_net=any(word in NET_COMMANDS for word in sys.argv[1:2]))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    sys.exit(run(sys.argv[1:]))
