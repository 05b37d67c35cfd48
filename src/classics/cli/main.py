"""Parses the command line, and turns expected errors into one line."""

import argparse
import io
import logging
import os
import sys
import warnings
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from classics.engine.imports import load_libraries
from classics.errors import UserError, unknown

# Command: its module, what it does, and examples.
COMMANDS = {
    "list": ("catalogue", "show the experiments and what they cost", ["list"]),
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
        ["evaluate weights=runs/RUN", "evaluate weights=akamaster:resnet20.th data.test_size=1000"],
    ),
    "sample": ("sample", "draw new images from a trained VAE", ["sample weights=runs/RUN n=64 seed=1"]),
    "report": ("report", "build the report of a folder of runs", ["report runs/resnet-cifar", "report runs"]),
    "dashboard": (
        "dashboard",
        "build an experiment's workspace on Weights & Biases",
        ["dashboard resnet-cifar logger.entity=my-team", "dashboard resnet-cifar --dry-run"],
    ),
}
KEYS = """common keys (--cfg job shows all):
  budget=paper|short|demo|smoke  seed  steps  batch_size  out  jobs  logger=wandb
  recipe=resnet_cifar  model.depth  model.shortcut
  recipe=vae_mnist|vae_frey  model.latent  samples  task=aevb|wake_sleep|mcem|autoencoder
  data=cifar10|mnist|frey|digits  data.train_size  data.test_size
  machine.devices  machine.nodes  machine.precision  machine.micro_batch  machine.compile"""
HYDRA_COMMANDS = ("reproduce", "train", "evaluate", "sample")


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
        ]
    )


def _parser(command: str) -> _Parser:
    _, summary, examples = COMMANDS[command]
    epilog = "\n  classics ".join(["examples:", *examples]) + f"\n\n{KEYS}" * (command in ("reproduce", "train"))
    parser = _Parser(
        f"classics {command}", description=summary, epilog=epilog, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    if command == "report":
        parser.add_argument("folder", type=Path, nargs="?", default=Path("runs"), help="a folder of run folders")
        return parser
    if command in ("reproduce", "dashboard"):
        parser.add_argument("experiment", help="a name from `classics list`, or a YAML file")
    if command != "list":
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


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text}")
    return Path(text)


def run(words: list[str]) -> int:
    """The exit code: 1 if a run failed, 2 for a mistake in the input, 128 + N after signal N."""
    try:
        if not words or words[0] in ("-h", "--help", "help"):
            print(_overview())
            return 0
        if words[0] not in COMMANDS:
            raise unknown("command", words[0], COMMANDS)
        arguments = _parser(words[0]).parse_intermixed_args(words[1:])
        if "experiment" in arguments:  # a mistyped name is answered before torch has loaded
            experiments = import_module("classics.experiment")
            arguments.path = experiments.find(arguments.experiment, arguments.config_dir)
            arguments.loaded = experiments.load(arguments.path, arguments.config_dir)
        if words[0] in HYDRA_COMMANDS:
            load_libraries()
        return import_module(f"classics.cli.{COMMANDS[words[0]][0]}").main(arguments)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (UserError, OSError) as error:
        print("Error:", *str(error).split(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    sys.exit(run(sys.argv[1:]))
