"""`classics sample`"""

from argparse import Namespace
from pathlib import Path

import yaml

from classics import records
from classics.cli import sweeping
from classics.cli.terminal import say, shortest
from classics.engine import user_code
from classics.engine.compose import Composer, resolved
from classics.engine.sampling import Sampling, write_samples
from classics.pretrained.sources import open_source
from classics.schema import checked


def main(arguments: Namespace) -> int:
    composer = Composer("sample", arguments.config_dir)
    user_code.make_importable(map(str, sweeping.import_paths(arguments)))
    configs = [checked(Sampling, resolved(composer.raw(own))) for own in sweeping.combinations(arguments)]
    if arguments.cfg:
        print(yaml.safe_dump_all((config.model_dump() for config in configs), sort_keys=False), end="")
        return 0
    for config in configs:
        trained = open_source(config.weights)
        mark = records.digest([trained.digest, config.model, config.seed, config.n])
        folder = Path(config.out).expanduser().resolve() / f"sample-seed{config.seed}-{mark}"
        write_samples(config, trained, folder)
        say(f"{config.n:,} images, and a grid of them: {shortest(folder / 'grid.png')}")
    return 0
