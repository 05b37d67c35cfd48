"""`classics --shell-completion`: completes commands, experiments, keys and their values, as Hydra's apps do."""

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from classics import experiment as experiments
from classics.cli.help import COMMANDS
from classics.cli.main import HYDRA_COMMANDS
from classics.config.compose import COMMAND_KEYS, Composer
from classics.config.overrides import keyed
from classics.errors import UserError
from classics.schema import BUDGETS

# Bash splits words at = and :, so only what follows the last of those is replaced.
BASH = """_classics() {
    local IFS=$'\\n' line="${COMP_LINE:0:COMP_POINT}"
    local word="${line##* }"
    COMPREPLY=($(COMP_LINE="$line" "$1" --shell-completion query=bash 2>/dev/null))
    [[ ${COMPREPLY[0]} == *= ]] && compopt -o nospace 2>/dev/null
    [[ -n $BASH_VERSION ]] && COMPREPLY=("${COMPREPLY[@]#"${word%"${word##*[=:]}"}"}")
}
complete -o default -F _classics classics"""
SCRIPTS = {
    "bash": BASH,
    "zsh": f"autoload -Uz compinit bashcompinit && compinit && bashcompinit\n{BASH}".replace('"$1"', "classics"),
    "fish": "complete -c classics -a '(env COMP_LINE=(commandline -cp) classics --shell-completion query=fish)'",
}
CONFIG_OF = {"reproduce": "train", "data": "check"}


def main(words: Sequence[str]) -> int:
    action, _, shell = "".join(words).partition("=")
    if action not in ("install", "query") or shell not in SCRIPTS:
        raise UserError(f"Write --shell-completion install=SHELL, for one of {', '.join(SCRIPTS)}.")
    if action == "install":
        print(SCRIPTS[shell])
        return 0
    *before, typed = (os.environ.get("COMP_LINE", "") + "\0").split()
    with suppress(UserError, OSError):  # what is typed so far may not compose
        for word in sorted(set(_candidates(before[1:], typed := typed[:-1]))):
            if word.startswith(typed):
                print(word)
    return 0


def _candidates(before: list[str], typed: str) -> Iterable[str]:
    if not before:
        return COMMANDS
    command, config_dirs = (
        before[0],
        [Path(value) for flag, value in pairwise(before) if flag in ("-cd", "--config-dir")],
    )
    if len(before) == 1 and command in ("reproduce", "dashboard", "data", "list"):
        others = ["experiments", "models"] if command == "list" else []
        return ["check"] if command == "data" else [*others, *experiments.available(config_dirs)]
    if command not in HYDRA_COMMANDS:
        return ()
    composer = Composer(CONFIG_OF.get(command, command), config_dirs)
    key, has_value, _ = typed.partition("=")
    if has_value:
        values = BUDGETS if key == "budget" else composer.loader.get_group_options(key)
        return (f"{key}={value}" for value in values)
    chosen = [word for word in before if "=" in word]
    if command == "reproduce":
        experiment = experiments.load(experiments.find(before[1], config_dirs), config_dirs)
        chosen = [*experiment.set, *next(iter(experiment.rows.values())).set, *chosen]
    return (f"{key}=" for key in (*composer.keys(keyed(chosen)), *COMMAND_KEYS.get(composer.name, ())))
