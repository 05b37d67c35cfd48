"""How much of a VAE's training time is spent outside its own steps: in Lightning, callbacks and data. Needs MNIST."""

import tempfile
import time
from pathlib import Path

from classics.config.compose import Composer
from classics.config.overrides import keyed
from classics.sweep.plan import Planner
from classics.tasks.aevb import AEVB
from classics.training.run import run
from classics.training.stopping import Stop

spans: list[tuple[float, float]] = []
step = AEVB.training_step


def timed_step(task: AEVB, batch: tuple, batch_idx: int = 0) -> dict:
    start = time.perf_counter()
    outputs = step(task, batch)
    spans.append((start, time.perf_counter()))
    return outputs


if __name__ == "__main__":
    AEVB.training_step = timed_step
    planner = Planner(Composer("train"), [], "")
    config = planner.config(keyed(["recipe=vae_mnist", "steps=2000", "eval.every=2000", "data.test_size=100"]), {})
    with tempfile.TemporaryDirectory() as out:
        job = planner.job(config, Path(out), "")
        job.folder.mkdir()
        run(job, Stop())
    inside = sum(end - start for start, end in spans[1:])
    print(f"Outside the task's own steps: {1 - inside / (spans[-1][1] - spans[0][1]):.1%}")
