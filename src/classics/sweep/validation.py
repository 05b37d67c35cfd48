"""Finds, before a run starts, what would make its validation mislead."""

from collections.abc import Sequence

import torch

from classics import records, run_identity
from classics.config.schema import Config
from classics.data.images import Images
from classics.data.io.photos import Photos
from classics.errors import UserError, unknown
from classics.files import read_yaml
from classics.report.wording import NATS
from classics.tasks.task import Task
from classics.training import trainer
from classics.training.build import Parts
from classics.weights.trained import Trained

LOWER_IS_BETTER = ("loss", "error", "top5_error")


def check_monitors(config: Config, parts: Parts) -> None:
    """Refuse a callback that watches a score which our task does not log, or that wants it to get worse."""
    if not isinstance(parts.module, Task):
        return
    names = [name for name, spec in config.callbacks.items() if spec]
    for name, callback in zip(names, trainer.users_callbacks(config), strict=True):
        metric, mode = str(getattr(callback, "monitor", "")), getattr(callback, "mode", None)
        if not metric.startswith("val"):
            continue
        score = metric.partition("/")[2]
        if _logs_nothing_else(config) and metric not in (logged := _scores(parts.module, parts.data)):
            raise unknown(f"callbacks.{name}.monitor", metric, logged)
        if mode == "min" and score in NATS:
            raise UserError(f"A higher {metric} is better. Add callbacks.{name}.mode=max.")
        if mode == "max" and score in LOWER_IS_BETTER:
            raise UserError(f"A lower {metric} is better. Add callbacks.{name}.mode=min.")


def _scores(task: Task, data: Images) -> list[str]:
    """Return the names of the validation metrics of one of our own tasks."""
    if scores := getattr(task, "scores", None):  # some of those take minutes
        return [f"val/{name}" for name in scores]
    with torch.no_grad():
        found = task.eval().validation_step(next(data.unaltered_batches(data.test[:2])))
    task.train()
    return [f"val/{name}" for name in found]


def _logs_nothing_else(config: Config) -> bool:
    """Whether all metrics are our task's. The user's task or callback may log any other."""
    classes = (str(spec.get("_target_")) for spec in (config.task, *config.callbacks.values()) if spec)
    return all(name.startswith(("classics.", "lightning.")) for name in classes)


def notes(config: Config, data: Images, sources: Sequence[Trained]) -> list[str]:
    """Return a warning if the weights that the run starts from may have been trained on its validation images."""
    if (size := config.data.get("val_size")) is None or not sources:
        return []
    return [
        f"{each.name} was trained on this data without data.val_size={size}, so it may know the validation images, "
        "and val/... may be too good."
        for each in sources
        if _was_trained_on(each, data) and _val_size_of(each) != size
    ]


def _was_trained_on(trained: Trained, data: Images) -> bool:
    train = data.whole.train
    if isinstance(train, Photos) and train.hashes is not None:
        return bool(data.seen.count(train))
    return trained.data == type(data).__module__.rpartition(".")[2] and trained.classes == data.classes


def _val_size_of(trained: Trained) -> object:
    path = trained.file.with_name(records.CONFIG)
    return run_identity.flatten(read_yaml(path)).get("data.val_size") if path.exists() else None
