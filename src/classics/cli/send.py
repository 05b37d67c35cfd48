"""`classics send`"""

from argparse import Namespace

from classics.cli import using
from classics.cli.terminal import say
from classics.engine import transfer


def main(arguments: Namespace) -> int:
    for config in using.configs("send", transfer.Sending, arguments):
        say(transfer.send(config))
    return 0
