"""`classics send`"""

from argparse import Namespace

from classics import outputs
from classics.cli import using
from classics.console.terminal import say
from classics.inference import compress


def main(arguments: Namespace) -> int:
    configs = using.configs("send", compress.Sending, arguments)
    outputs.check_distinct([config.files()[1] for config in configs])
    for config in configs:
        say(compress.send(config))
    return 0
