"""Where a classifier goes wrong: its error on each class, its confusion matrix, and its most confident mistakes."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from classics.analysis.measurement import Measurement, Needs, as_bytes
from classics.data.images import Images

SHOWN, COLUMNS = 24, 8  # mistakes in the picture
NAMED_IN_PICTURE = 25  # classes; of more, those with the highest errors
NAMED_IN_METRICS = 100
NAME_LETTERS = 16


class Mistakes(NamedTuple):
    """Wrongly classified images, the most confident first."""

    margins: Tensor  # the log-odds of the wrong answer, which still differ where its probability rounds to 1
    images: Tensor
    labels: Tensor
    answers: Tensor

    def with_worst_of(self, other: "Mistakes") -> "Mistakes":
        both = [torch.cat(pair) for pair in zip(self, other, strict=True)]
        worst = both[0].argsort(descending=True, stable=True)[:SHOWN]
        return Mistakes(*(each[worst] for each in both))


@Needs(
    "a classifier",
    classifier=True,
    images=1_000_000,
    outputs_only=True,
    labels={
        "": "Errors by class, and the test images that are most confidently wrong",
        "balanced_error": "Error, mean over classes (%)",
        "worst_error": "Error on the worst class (%)",
    },
)
def confusion(net: nn.Module, batches: Iterable[tuple[Tensor, Tensor]], data: Images) -> Measurement:
    """Count the errors on each class, on one view of each test image, and draw the most confident ones."""
    counts, mistakes = tally(net, batches, len(data.classes))
    tested = counts.sum(1)
    errors = {int(k): 100 * (1 - counts[k, k] / tested[k]) for k in np.flatnonzero(tested)}
    summary = {"balanced_error": float(np.mean(list(errors.values()))), "worst_error": max(errors.values())}
    series: dict[str, list[list[float]]] = {"by_class": [[k, error] for k, error in errors.items()]}
    names, shares = _distinct(data.classes), counts / tested.clip(1)[:, None]
    if len(names) <= NAMED_IN_METRICS:
        summary |= {f"error_of_{names[k]}": error for k, error in errors.items()}
        series["matrix"] = [
            [answer + 1, label, shares[label, answer]] for label, answer in np.argwhere(counts).tolist()
        ]
    pixels = mistakes.images * data.normalisation.std + data.normalisation.mean
    picture = _picture(counts, errors, names, mistakes._replace(images=pixels))
    return Measurement(summary, image=picture, series=series)


def tally(net: nn.Module, batches: Iterable[tuple[Tensor, Tensor]], classes: int) -> tuple[np.ndarray, Mistakes]:
    """Return the counts by true class and by answer, and the most confident mistakes."""
    counts, worst = np.zeros((classes, classes), np.int64), None
    for images, labels in batches:
        outputs = net(images)
        logits, labels = (outputs[0] if isinstance(outputs, tuple) else outputs).float().cpu(), labels.cpu()
        best, answers = logits.max(1)
        np.add.at(counts, (labels.numpy(), answers.numpy()), 1)
        margins, wrong = best - logits.scatter(1, answers[:, None], -math.inf).logsumexp(1), answers != labels
        found = Mistakes(margins[wrong], images[wrong.to(images.device)].float().cpu(), labels[wrong], answers[wrong])
        worst = found.with_worst_of(worst or Mistakes(*(each[:0] for each in found)))
    assert worst is not None
    return counts, worst


def _distinct(names: Sequence[str]) -> list[str]:
    """Number the classes that share a name."""
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} {number}" for number, name in enumerate(names)]


def _picture(counts: np.ndarray, errors: dict[int, float], names: Sequence[str], mistakes: Mistakes) -> np.ndarray:
    import matplotlib as mpl
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    short = [name if len(name) <= NAME_LETTERS else f"{name[: NAME_LETTERS - 1]}…" for name in names]
    worst = sorted(errors, key=lambda k: -errors[k])[:NAMED_IN_PICTURE]
    rows = math.ceil(len(mistakes.labels) / COLUMNS)
    with mpl.rc_context({"text.parse_math": False, "font.size": 9}):  # a $ in a class's name is a dollar
        figure = Figure(figsize=(10.4, 4.6 + 1.65 * rows), dpi=125, layout="constrained")
        top, bottom = figure.subfigures(2, squeeze=False, height_ratios=[4.4, 0.2 + 1.65 * rows]).flat
        bars, matrix = top.subplots(1, 2)
        bars.bar_label(bars.barh(range(len(worst)), [errors[k] for k in worst]), fmt="%.1f", padding=2)
        bars.set_yticks(range(len(worst)), [short[k] for k in worst])
        title = "By class" if len(worst) == len(errors) else f"The {len(worst)} worst of {len(errors):,} classes"
        bars.set(title=title, xlabel="Test error (%)", ylim=(len(worst) - 0.5, -0.5), xlim=0)
        bars.spines[["top", "right"]].set_visible(False)

        wrong = 100 * (counts - np.diag(counts.diagonal())) / counts.sum(1).clip(1)[:, None]
        top.colorbar(matrix.imshow(wrong, "Reds", vmin=0, vmax=wrong.max() or 1), label="Share of the true class (%)")
        matrix.set(title="Wrong answers", xlabel="The net's answer", ylabel="True class")
        if len(names) <= NAMED_IN_PICTURE:
            matrix.set_xticks(range(len(names)), short, rotation=90 * (max(map(len, short)) > 2))
            matrix.set_yticks(range(len(names)), short)

        bottom.suptitle("The most confident mistakes" if rows else "No test image is wrong")
        for place, (margin, image, label, answer) in enumerate(zip(*mistakes, strict=True), 1):
            ax = bottom.add_subplot(rows, COLUMNS, place)
            ax.imshow(_visible(image), "gray", vmin=0, vmax=255, interpolation="nearest")
            ax.set_title(f"is {short[label]}\nsaid {short[answer]}\n{margin.sigmoid():.1%}", fontsize=8)
            ax.set_axis_off()
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    return np.asarray(canvas.buffer_rgba())[..., :3].copy()


def _visible(image: Tensor) -> np.ndarray:
    """Return an image as bytes. One that the user's own code has normalised is stretched to fit."""
    image = torch.atleast_3d(image[None] if image.ndim < 3 else image.flatten(0, -3))
    low, high = image.min(), image.max()
    if low < -0.01 or high > 1.01:
        image = (image - low) / (high - low).clamp_min(1e-12)
    return as_bytes(image if len(image) == 3 else image.mean(0, keepdim=True))
