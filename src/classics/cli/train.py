"""`classics train`"""

import shlex
from argparse import Namespace

from classics.api import searching, training
from classics.cli.configs import print_configs
from classics.console.terminal import say, shortest


def main(arguments: Namespace) -> int:
    request = arguments.request
    if arguments.cfg:
        return print_configs(arguments.cfg, training.configs(request), request.composer, request.combinations[0])
    outcome = searching.run(request) if request.search else training.run(request)
    if len(outcome.jobs) == 1:
        say(f"Run folder: {shortest(outcome.jobs[0].folder)}")
    elif outcome.jobs and not outcome.signal:
        say(f"For a table and curves: classics report {shlex.quote(str(shortest(outcome.jobs[0].folder.parent)))}")
    return outcome.exit_code
