"""`classics tour`"""

import time
from argparse import Namespace
from pathlib import Path

from classics import outputs
from classics.api import reproducing
from classics.api.request import ExperimentRequest
from classics.config.overrides import key_of
from classics.console.terminal import say, shortest
from classics.errors import UserError
from classics.report import assemble, page, render, tour
from classics.report.tour import Tour, Visit

DEFAULTS = ("budget=demo", "out=runs/tour")
OWN_KEYS = ("budget", "out", "jobs", "hours")


def main(arguments: Namespace) -> int:
    """Run each stop's experiment and write its report, then write the page of the stops that have run."""
    route = Tour.load()
    requests = [_request(stop.experiment, arguments) for stop in route.stops]
    folder = Path(reproducing.configs(requests[0])[0].out).expanduser()
    outputs.check([folder / tour.PAGE])
    visits, code = {}, 0
    for number, (stop, request) in enumerate(zip(route.stops, requests, strict=True), 1):
        if request.deadline and time.monotonic() > request.deadline:
            say("The time is up. The same command continues the tour from here.")
            break
        say(f"\n{number}/{len(requests)}  {stop.paper} ({stop.year}): {stop.idea}", style="bold")
        outcome = reproducing.run(request)
        code = max(code, outcome.exit_code)
        if outcome.signal:
            break
        if outcome.report_folder:
            report = assemble.from_folder(outcome.report_folder)
            render.write(report, outcome.report_folder)
            visit = visits[stop.experiment] = Visit.of(report)
            say(f"{visit.answer} ({page.tally(visit.claims) or 'no verdict'})", style="bold")
    if visits:
        say(f"\nThe tour's page: {shortest(tour.write(route, visits, folder))}")
    return code


def _request(experiment: str, arguments: Namespace) -> ExperimentRequest:
    typed = [key_of(word) for word in arguments.overrides]
    for key in typed:
        if key not in OWN_KEYS and not key.startswith(("machine.", "logger")):
            raise UserError(
                f"{key} is not for the tour, which takes {', '.join(OWN_KEYS)}, machine.* and logger. "
                f"To change an experiment, run it alone, as in `classics reproduce {experiment} budget=demo`."
            )
    defaults = [word for word in DEFAULTS if key_of(word) not in typed]
    request = ExperimentRequest(experiment, [*defaults, *arguments.overrides], arguments.config_dir)
    request.dry_run, request.owns_process = arguments.dry_run, True
    return request
