"""`classics send`"""

from argparse import Namespace

from classics.cli import using
from classics.cli.terminal import say
from classics.inference import compress


def main(arguments: Namespace) -> int:
    for config in using.configs("send", compress.Sending, arguments):
        say(compress.send(config))
    return 0
