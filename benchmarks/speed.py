"""Times every command beside the stock and tuned scripts, interleaved in one run, and prints a Markdown table.

It needs CIFAR-10, MNIST, and ImageNet in class folders, of which a sample will do. Keep the machine idle.
"""

import argparse
import statistics
import sys
from dataclasses import dataclass

from features import FEATURES, Feature
from timing import Timing, timed

LARGER = 10
PEERS = ("stock", "tuned")
HEADINGS = "Command", "Input", "Over stock", "Over tuned", "Small (s)", "Large (s)", "Peak memory (GB)"


@dataclass(frozen=True)
class Pair:
    small: Timing
    large: Timing

    @property
    def pace(self) -> float:
        """Without start-up: by the command's own clock, or else from the time that the larger input adds."""
        return self.large.examples_per_second or 1 / (self.large.seconds - self.small.seconds)


def one_round(feature: Feature) -> dict[str, Pair]:
    small, large = (
        {path: timed(*commands) for path, commands in feature.paths(size).items()}
        for size in (feature.small, LARGER * feature.small)
    )
    return {path: Pair(small[path], large[path]) for path in small}


def rows(feature: Feature, rounds: list[dict[str, Pair]]) -> list[list[str]]:
    """A ratio is taken within a round. Several rounds give the median, and the range."""
    peers, found = [path for path in PEERS if path in rounds[0]], []
    for path in [path for path in rounds[0] if path not in PEERS]:
        sizes = f"{feature.small:,}, {LARGER * feature.small:,} {feature.unit}"
        cells = [feature.name, sizes] if path == "classics" else [f"… `{path}`", ""]
        for peer in PEERS:
            ratios = [each[path].pace / each[peer].pace for each in rounds if peer in each]
            spread = f" ({min(ratios):.2f}–{max(ratios):.2f})" if ratios[1:] else ""
            cells.append(f"{statistics.median(ratios):.2f}×{spread}" if ratios else "")
        for figure in (lambda p: p.small.seconds, lambda p: p.large.seconds, lambda p: p.large.peak_bytes / 1e9):
            medians = [f"{statistics.median(figure(each[name]) for each in rounds):.1f}" for name in (*peers, path)]
            cells.append(" / ".join([*medians[:-1], f"**{medians[-1]}**"]))
        found.append(cells)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="parts of the names of the rows to time")
    parser.add_argument("--rounds", type=int, help="by default three for the first row, and one for the others")
    arguments = parser.parse_args()
    chosen = [each for each in FEATURES if any(part in each.name for part in arguments.only or [""])]
    if not chosen:
        parser.error(f"the rows are: {'; '.join(each.name for each in FEATURES)}")
    print(f"| {' | '.join(HEADINGS)} |\n|---|---|--:|--:|--:|--:|--:|")
    failed = False
    for feature in chosen:
        try:
            rounds = [one_round(feature) for _ in range(arguments.rounds or feature.rounds)]
        except (RuntimeError, ValueError) as error:
            failed = True
            print(f"{feature.name}: {error}", file=sys.stderr)
            continue
        for cells in rows(feature, rounds):
            print(f"| {' | '.join(cells)} |", flush=True)
    return failed


if __name__ == "__main__":
    sys.exit(main())
