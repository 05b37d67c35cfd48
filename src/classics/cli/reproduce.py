"""`classics reproduce`"""

from argparse import Namespace

from classics.api import reproducing
from classics.cli import report
from classics.cli.configs import print_configs


def main(arguments: Namespace) -> int:
    request = arguments.request
    if arguments.cfg:
        configs = reproducing.configs(request)
        return print_configs(arguments.cfg, configs, request.composer, reproducing.for_launcher(request))
    outcome = reproducing.run(request)
    if outcome.report_folder:
        report.write(outcome.report_folder)
    return outcome.exit_code
