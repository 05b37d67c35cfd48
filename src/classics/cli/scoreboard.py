"""`classics scoreboard`"""

from argparse import Namespace

from classics.console.terminal import say, shortest
from classics.report import scoreboard


def main(arguments: Namespace) -> int:
    say(f"Scoreboard: {shortest(scoreboard.write(arguments.folder))}")
    return 0
