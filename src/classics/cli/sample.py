"""`classics sample`"""

from argparse import Namespace

from classics.cli import using
from classics.cli.terminal import say, shortest
from classics.inference.sample import Commission, Sampling


def main(arguments: Namespace) -> int:
    for config in using.configs("sample", Sampling, arguments):
        commission = Commission(config)
        if not commission.as_published:
            say(f"{config.sampler.upper()} in {commission.order.steps:,} steps: this is not the paper's sampler.")
        with using.bar("sampling", config.n, commission.done()) as advance:
            commission.fulfil(advance)
        say(f"{config.n:,} images, and a grid of them: {shortest(commission.folder / 'grid.png')}")
    return 0
