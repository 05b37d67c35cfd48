"""`classics receive`"""

from argparse import Namespace

from classics.cli import using
from classics.cli.terminal import say
from classics.engine import transfer


def main(arguments: Namespace) -> int:
    for config in using.configs("receive", transfer.Receiving, arguments):
        say(transfer.receive(config))
    return 0
