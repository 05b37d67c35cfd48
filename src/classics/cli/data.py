"""`classics data check`"""

from argparse import Namespace

from classics.cli import using
from classics.cli.data_check import CheckSettings, Inspection
from classics.console.terminal import printable, say


def main(arguments: Namespace) -> int:
    faults = 0
    for config in using.configs("check", CheckSettings, arguments):
        inspection = Inspection(config)
        for fault in inspection.faults():
            faults += 1
            say(printable(fault), style="red")
        for line in inspection.summary():
            say(printable(line))
    if not arguments.cfg:
        say(f"{faults:,} fault{'s' * (faults != 1)}.")
    return int(faults > 0)
