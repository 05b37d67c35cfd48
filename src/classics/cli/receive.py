"""`classics receive`"""

from argparse import Namespace

from classics.cli import using
from classics.cli.terminal import say
from classics.inference import compress


def main(arguments: Namespace) -> int:
    for config in using.configs("receive", compress.Receiving, arguments):
        say(compress.receive(config))
    return 0
