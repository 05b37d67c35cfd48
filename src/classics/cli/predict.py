"""`classics predict`"""

import csv
import io
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from classics import outputs
from classics.cli import using
from classics.console.terminal import printable, say
from classics.errors import UserError
from classics.files import inert
from classics.inference.predict import Prediction, Predictor

HEADER = ("image", "rank", "class", "probability")
MAX_NAME_WIDTH = 60


def main(arguments: Namespace) -> int:
    configs = using.configs("predict", Prediction, arguments)
    paths = [_out(config) for config in configs]
    outputs.check_distinct(filter(None, paths))
    outputs.check(filter(None, paths))
    return max(map(_predict, configs, paths), default=0)


def _out(config: Prediction) -> Path | None:
    out = Path(config.out).expanduser() if config.out else None
    if out and (out.suffix.lower() != ".csv" or out.is_dir()):
        raise UserError(f"out={out} should name a .csv file.")
    return out


def _predict(config: Prediction, out: Path | None) -> int:
    predictor = Predictor(config)
    for note in predictor.notes:
        say(note, error=True)
    faults, as_csv = 0, out or config.format == "csv"
    width = min(MAX_NAME_WIDTH, max(map(len, predictor.paths)))
    with _opened(out) as file, using.bar("predicting", len(predictor.paths), shown=not file.isatty()) as advance:
        writer = csv.writer(file, lineterminator="\n")
        if as_csv:
            writer.writerow(HEADER)
        for answer in predictor.answers():
            advance(1)
            if answer.fault:
                faults += 1
                say(printable(answer.fault), style="red", error=True)
            elif as_csv:
                writer.writerows(map(inert, (answer.path, rank, *each)) for rank, each in enumerate(answer.best, 1))
            else:
                classes = "  ".join(f"{chance:6.1%} {name:<18}" for name, chance in answer.best)
                print(printable(f"{answer.path:<{width}}  {classes}".rstrip()), file=file)
    if out:
        say(f"{len(predictor.paths) - faults:,} images: {out}")
    return int(faults > 0)


@contextmanager
def _opened(out: Path | None) -> Iterator[IO[str]]:
    if out is None:
        yield sys.stdout
        return
    with outputs.writing(out) as file:
        text = io.TextIOWrapper(file, "utf-8", "backslashreplace", newline="")
        yield text
        text.detach()
