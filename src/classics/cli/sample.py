"""`classics sample`"""

from argparse import Namespace

from classics.cli import using
from classics.console.terminal import say, shortest
from classics.inference.sample import Sampling, SamplingJob


def main(arguments: Namespace) -> int:
    for config in using.configs("sample", Sampling, arguments):
        job = SamplingJob(config)
        if not job.as_published:
            say(f"{config.sampler.upper()} in {job.settings.steps:,} steps: this is not the paper's sampler.")
        with using.bar("sampling", config.n, job.done()) as advance:
            job.run(advance)
        say(f"{config.n:,} images, and a grid of them: {shortest(job.folder / 'grid.png')}")
    return 0
