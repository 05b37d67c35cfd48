"""How metrics and numbers are written for a reader."""

import re
import textwrap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Self

from classics.records import LARGEST, Record

NATS = ("likelihood", "bound", "importance", "reconstruction", "prior_likelihood")
HEADLINES = ("error", "bits_per_dim", *NATS, "loss")
COUNTS = ("params", "multiply_adds", "depth")  # the fields of result.json that serve as metrics
LONGEST_LABEL = 48
MOST_COLUMNS = 4  # for metrics that none of our tasks reports

SPLITS = {"test": "Test", "val": "Validation", "train": "Training"}
SCORES = {  # what the tasks report on a split. Measurements bring their own labels
    "error": "error (%)",
    "top5_error": "top-5 error (%)",
    "loss": "loss",
    "bits_per_dim": "bits/dim",
    "bits_per_dim_se": "bits/dim, standard error",
    "rate": "rate (bits/dim)",
    "decoder": "decoder's term (bits/dim)",
    "bound": "bound",
    "likelihood": "log-likelihood",
    "importance": "log-likelihood, importance-sampled",
    "reconstruction": "reconstruction",
    "prior_likelihood": "log-likelihood of random codes",
}
GENERIC = {f"{split}/{key}": f"{word} {score}" for split, word in SPLITS.items() for key, score in SCORES.items()} | {
    "test/top5_error": "Top-5 error (%)",
    "params": "Parameters",
    "multiply_adds": "Multiply-adds per image",
    "depth": "Layers",
    "examples": "Training samples evaluated",
    "train_examples": "Training images",
}


def split_metric(metric: str) -> tuple[str, str, str]:
    """Split 'test/bound@1e5' or 'train/error<25' into a curve, a sign and a number. Other metrics have no sign."""
    found = re.fullmatch(r"(.+?) *([@<]) *(-?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)", metric)
    return (found[1], found[2], found[3]) if found else (metric, "", "")


def is_error(metric: str) -> bool:
    """Return whether a metric is a classifier's final error on one of the splits."""
    split, _, score = metric.partition("/")
    return split in SPLITS and score in ("error", "top5_error")


def higher_is_better(metric: str) -> bool | None:
    """Return which way a metric of our tasks improves, or None for any other."""
    curve, sign, _ = split_metric(metric)
    score = re.sub(r"^(test|val|train)[/_]", "", curve)
    if sign != "<" and score in (*NATS, "quality/inception_score"):
        return True
    return False if sign == "<" or score in (*SCORES, "quality/fid") else None


def validation_metric(metrics: Collection[str]) -> str | None:
    """Return the validation metric that sums up a run, if it has one."""
    return next((name for name in (*(f"val/{each}" for each in HEADLINES), "val_loss") if name in metrics), None)


@dataclass(frozen=True)
class Names:
    """Gives a metric or an axis its name in a report: its label if it has one, else its key made readable."""

    labels: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, runs: Iterable[Record], written: Mapping[str, str] | None = None) -> Self:
        """Gather the labels that runs have recorded. Those `written` in an experiment's file win."""
        recorded = {key: label for run in runs for key, label in (run.result or {}).get("labels", {}).items()}
        return cls(recorded | dict(written or {}))

    def __call__(self, key: str) -> str:
        if label := self.labels.get(key) or GENERIC.get(key):
            return label
        curve, sign, number = split_metric(key)
        if sign and curve.partition("/")[2] in SCORES:
            name = self(curve)
            if sign == "@":
                return f"{name} after {number} samples"
            return f"Steps to {number}{'%' * name.endswith('(%)')} {name.removesuffix(' (%)').lower()}"
        if " " in key or ("." in key and "/" not in key):  # a panel's own text, or a config key as it is typed
            return key
        first, slash, rest = key.replace("_", " ").partition("/")
        words = f"{SPLITS[first]} {rest}" if slash and first in SPLITS else f"{first}{': ' * bool(slash)}{rest}"
        return words[:1].upper() + words[1:]

    def in_sentence(self, metric: str) -> str:
        name = self(metric).removesuffix(" (%)")
        return name[:1].lower() + name[1:]

    def unit(self, metric: str) -> str:
        """Return what follows a value of the metric in a sentence."""
        curve, sign, _ = split_metric(metric)
        if sign == "<":
            return ""
        if "(%)" in self(metric):
            return "%"
        return " nats" * (curve in GENERIC and curve.partition("/")[2] in NATS and "nats" not in self(metric))

    def axis(self, metrics: Collection[str]) -> str:
        """Name an axis, with one name for a metric that it shows on several splits."""
        kinds = {metric.partition("/")[2] for metric in metrics}
        if len(metrics) > 1 and len(kinds) == 1 and all(metric.partition("/")[0] in SPLITS for metric in metrics):
            name = self(f"test/{kinds.pop()}").removeprefix("Test ").capitalize()
        else:
            name = ", ".join(map(self, metrics))
        return name + " (nats)" * all(self.unit(metric) == " nats" for metric in metrics)


def shortened(labels: Sequence[str]) -> list[str]:
    """Cut long labels to fit a legend. If that would make two alike, break them into lines instead."""
    cut = [label if len(label) <= LONGEST_LABEL else f"{label[: LONGEST_LABEL - 1]}…" for label in labels]
    return cut if len(set(cut)) == len(set(labels)) else [textwrap.fill(label, LONGEST_LABEL) for label in labels]


def is_number(value: object) -> bool:
    """Return whether a value can be placed on an axis."""
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < LARGEST


def config_value(value: object) -> str:
    """Write a value as it is typed in an override."""
    return "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def number(value: float, metric: str, like: float | None = None) -> str:
    """Write a number with the decimals that suit its size, or that of `like`, as a spread takes its mean's."""
    if metric.endswith(("/error", "/top5_error")):
        return f"{value:.2f}"
    size = abs(value if like is None else like)
    for scale, word in ((1e9, "billion"), (1e6, "million")):
        if scale <= size < 1000 * scale:
            return f"{value / scale:,.{2 if size < 10 * scale else 1}f} {word}"
    is_whole = size >= 1000 or ((metric in COUNTS or "<" in metric) and size % 1 == 0)
    return f"{value:,.{0 if is_whole else 1}f}" if (is_whole or size >= 10) and size < 1e6 else f"{value:#.3g}"


def plain(value: float) -> str:
    """Write a number that someone typed or printed, with no more digits than it has."""
    for scale, word in ((1e9, "billion"), (1e6, "million")):
        if scale <= abs(value) < 1000 * scale:
            return f"{value / scale:g} {word}"
    return f"{value + 0:,g}"


def rounded(value: float) -> str:
    """Write a number with at most three significant digits."""
    return plain(float(f"{value:.3g}"))


def headline(metrics: Collection[str]) -> list[str]:
    """Return the test metric that sums up a run, between its twins on the validation and training sets, if any."""
    first = next((name for name in HEADLINES if f"test/{name}" in metrics), None)
    if first is None:
        return sorted(metrics, key=lambda metric: not metric.startswith(("test", "val")))[:2] or ["test/error"]
    return [metric for split in ("val", "test", "train") if (metric := f"{split}/{first}") in metrics]


def columns_for(rows: Sequence[Collection[str]]) -> list[str]:
    """Choose a table's metrics from those of its rows: their headlines, then test metrics of a user's own task."""
    own = (metric for row in rows for metric in row if metric.startswith(("test", "val")) and metric not in GENERIC)
    found = [*(metric for row in rows for metric in headline(row)), *list(dict.fromkeys(own))[:MOST_COLUMNS]]
    return list(dict.fromkeys(found)) or headline(())


def summary(metrics: Mapping[str, float], with_top5: bool) -> str:
    """Sum up a finished run in a few words."""
    errors = [name for name in metrics if name.endswith("/error") and name.partition("/")[0] not in SPLITS]
    names = [name for name in dict.fromkeys([*headline(metrics), *errors]) if name in metrics]
    if with_top5 and metrics.get("test/top5_error"):
        names.insert(1 + any(name.startswith("val/") for name in names), "test/top5_error")
    words = [_in_words(name, metrics[name]) for name in names]
    if "test/bits_per_dim_se" in metrics and "test/bits_per_dim" in names:
        words[names.index("test/bits_per_dim")] += f" ± {metrics['test/bits_per_dim_se']:.3f}"
    return ", ".join(words) or "measured"


def _in_words(metric: str, value: float) -> str:
    kind = metric.partition("/")[2]
    unit = "%" if kind in ("error", "top5_error") else " nats" if kind in NATS else ""
    return f"{metric.replace('/', ' ').replace('top5', 'top-5').replace('_', ' ')} {number(value, metric)}{unit}"


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def shared_start(sequences: Sequence[Sequence[str]]) -> int:
    """Return how many items all of the sequences begin with."""
    return sum(1 for _ in takewhile(lambda items: len(set(items)) == 1, zip(*sequences, strict=False)))


def count_of(count: int, noun: str) -> str:
    return f"one {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(words: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
