"""What the commands that use trained weights in their own process have in common."""

from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

import yaml
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from classics.config import user_code
from classics.config.compose import Composer
from classics.console.terminal import ERR, say
from classics.errors import UserError
from classics.machine import hardware
from classics.schema import Schema, checked

S = TypeVar("S", bound=Schema)


def import_paths(arguments: Namespace, *others: Path) -> list[Path]:
    return [*others, Path.cwd(), *arguments.config_dir]


def configs(name: str, kind: type[S], arguments: Namespace) -> list[S]:
    """Return the configs to carry out: none with --cfg, which only prints them."""
    composer = Composer(name, arguments.config_dir)
    user_code.search_in(map(str, import_paths(arguments)))
    if launcher := next((word for word in arguments.overrides if word.lstrip("+").startswith("hydra")), None):
        raise UserError(f"{launcher} has no effect here: this command runs in its own process.")
    sweep = composer.combinations(arguments.overrides, arguments.multirun)
    found = [checked(kind, composer.resolved(composer.raw(own))) for own in sweep]
    if arguments.cfg:
        print(yaml.safe_dump_all((config.model_dump() for config in found), sort_keys=False), end="")
        return []
    machine = getattr(found[0], "machine", None)
    for note in hardware.notes(machine.accelerator) if machine else ():
        say(note, error=True)
    return found


@contextmanager
def bar(what: str, total: int, done: int = 0, shown: bool = True) -> Iterator[Callable[[float], None]]:
    columns = TextColumn(what), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("left")
    settings = {"transient": True, "redirect_stdout": False, "disable": not (shown and ERR.is_terminal)}
    with Progress(*columns, console=ERR, refresh_per_second=2, **settings) as progress:  # type: ignore[arg-type]
        task = progress.add_task("", total=total, completed=done)
        yield lambda amount: progress.advance(task, amount)
