"""Parses the command line, and turns expected errors into one line."""

import argparse
import atexit
import io
import logging
import os
import sys
import warnings
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from classics.cli.help import COMMANDS, epilog, overview
from classics.errors import UserError, unknown
from classics.machine import environment
from classics.machine.imports import load_libraries

SWEEP_COMMANDS = ("reproduce", "train", "evaluate")  # each run has a process of its own
RUN_COMMANDS = (*SWEEP_COMMANDS, "tour")
NET_COMMANDS = ("predict", "sample", "send", "receive")  # the net runs in this one
HYDRA_COMMANDS = (*SWEEP_COMMANDS, *NET_COMMANDS, "data")
FOLDER_COMMANDS = ("status", "clean", "scoreboard")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def _parser(command: str) -> _Parser:
    parser = _Parser(
        f"classics {command}",
        description=COMMANDS[command].summary,
        epilog=epilog(command),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    if command == "report":
        what = "folders of runs (default: runs). out=FOLDER writes elsewhere, and compact=true each figure once"
        add("folders", nargs="*", metavar="FOLDER", help=what)
        return parser
    if command in FOLDER_COMMANDS:
        add("folder", type=Path, nargs="?", default=Path("runs"), help="a folder of runs (default: runs)")
        if command == "clean":
            add("--unfinished", action="store_true", help="also runs that were stopped or that failed")
            add("--superseded", action="store_true", help="also runs that newer code has made again")
            add("-y", "--yes", action="store_true", help="delete without asking")
            add("--dry-run", action="store_true", help="only list")
        return parser
    if command in ("reproduce", "dashboard"):
        add("experiment", help="a name from `classics list`, or a YAML file")
    if command == "data":
        add("action", choices=["check"])
    if command == "list":
        add("what", nargs="?", default="experiments", help="experiments, models, or an experiment's name or file")
    else:
        add("overrides", nargs="*", default=[], metavar="key=value", help="in Hydra's grammar")
    add("-cd", "--config-dir", type=_folder, action="append", default=[], help="a folder with configs of your own")
    if command in HYDRA_COMMANDS:
        add("-m", "--multirun", action="store_true", help="sweep over comma-separated values")
        add("-c", "--cfg", choices=["job", "hydra", "all"], help="print the config and stop")
        add("--resolve", action="store_true", help="accepted with --cfg, whose job config is resolved")
    if command in RUN_COMMANDS:
        add("--dry-run", action="store_true", help="list the due runs, their cost and any downloads, and stop")
    if command == "dashboard":
        add("--dry-run", action="store_true", help="list the panels and contact no server")
    return parser


def _check_early(command: str, arguments: argparse.Namespace) -> None:
    """Add to `arguments` all that can be had without torch, so that a mistyped name or key is answered at once."""
    if command == "dashboard":
        experiments = import_module("classics.experiment")
        arguments.path = experiments.find(arguments.experiment, arguments.config_dir)
        arguments.loaded = experiments.load(arguments.path, arguments.config_dir)
    elif command in NET_COMMANDS:
        composer = import_module("classics.config.compose").Composer(command, arguments.config_dir)
        own = composer.combinations(arguments.overrides, arguments.multirun)[0]
        composer.raw({key: word for key, word in own.items() if not key.startswith("hydra")})
    elif command in SWEEP_COMMANDS:
        if command == "reproduce":
            import_module("classics.experiment").find(arguments.experiment, arguments.config_dir)
        requests, given = import_module("classics.api.request"), (arguments.overrides, arguments.config_dir)
        if command == "reproduce":
            arguments.request = requests.ExperimentRequest(arguments.experiment, *given)
        else:
            arguments.request = requests.SweepRequest(command, *given, arguments.multirun)
        arguments.request.dry_run, arguments.request.owns_process = arguments.dry_run, True


def _fork_servers(command: str, arguments: argparse.Namespace) -> None:
    if command in RUN_COMMANDS and not (arguments.dry_run or getattr(arguments, "cfg", None)):
        is_sweep = command in ("reproduce", "tour") or arguments.multirun
        import_module("classics.sweep.supervisor").fork_servers(is_sweep)


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text}")
    return Path(text)


def run(words: list[str], is_fresh: bool = False) -> int:
    """Run a command. The exit code is 1 if a run failed, 2 for a mistake in the input, and 128 + N after signal N.

    `is_fresh` says that this process has done nothing else, so that runs can be forked from it.
    """
    try:
        if not words or words[0] in ("-h", "--help", "help"):
            print(overview())
            return 0
        if words[0] in ("-V", "--version"):
            print("classics", import_module("classics").__version__)
            return 0
        if words[0] in ("-sc", "--shell-completion"):
            return import_module("classics.cli.completion").main(words[1:])
        if words[0] not in COMMANDS:
            raise unknown("command", words[0], COMMANDS)
        arguments = _parser(words[0]).parse_intermixed_args(words[1:])
        _check_early(words[0], arguments)
        module = f"classics.cli.{COMMANDS[words[0]].module}"
        load_libraries(module)
        if is_fresh:
            _fork_servers(words[0], arguments)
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
    environment.restart_if_needed(runs_a_net=any(word in (*NET_COMMANDS, *RUN_COMMANDS) for word in sys.argv[1:2]))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    last_of_all = ExitStack()
    atexit.register(last_of_all.close)  # before the libraries register their handlers, so that it runs after them
    code = run(sys.argv[1:], is_fresh=True)
    last_of_all.callback(_exit_at_once, code)
    sys.exit(code)


def _exit_at_once(code: int) -> NoReturn:
    """End the process without freeing its objects one by one, which takes over a second once torch is loaded."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)
