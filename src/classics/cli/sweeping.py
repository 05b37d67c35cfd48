"""What the commands that start runs have in common."""

import shlex
from argparse import Namespace
from collections.abc import Sequence

import yaml
from omegaconf import OmegaConf

from classics import records
from classics.config.compose import Composer
from classics.config.overrides import Overrides, key_of
from classics.config.schema import Config
from classics.console.monitor import Monitor
from classics.console.terminal import duration, say
from classics.machine import cluster, hardware
from classics.sweep.launch import Sweep


def command_line(words: Sequence[str], arguments: Namespace) -> str:
    """Return the command that makes the same results, less what only concerns this machine."""
    kept = [
        word for word in arguments.overrides if not records.is_incidental(key_of(word)) or word.startswith("weights=")
    ]
    folders = [word for folder in arguments.config_dir for word in ("--config-dir", str(folder))]
    return shlex.join(["classics", *words, *kept, *folders])


def print_configs(kind: str, configs: Sequence[Config], composer: Composer, overrides: Overrides) -> int:
    if kind != "hydra":
        content = (config.model_dump() | {"out": config.out, "jobs": config.jobs} for config in configs)
        print(yaml.safe_dump_all(content, sort_keys=False, allow_unicode=True), end="")
    if kind != "job":
        print(OmegaConf.to_yaml({"hydra": composer.raw(overrides).hydra}), end="")
    return 0


def launch(sweep: Sweep, what: str, hint: str = "") -> int:
    """Say what is about to happen, run the sweep under its progress bars, and return the exit code."""
    total, due = len(sweep.jobs), len(sweep.due)
    runs = f"{total} run{'s' * (total > 1)}"
    if not due:
        say(f"{what}: {runs}, finished earlier. {hint}")
    elif sweep.launcher == "submitit_slurm":
        say(f"{what}: {runs}, submitting {due} to SLURM. {hint}")
    else:
        on_gpu = hardware.accelerator(sweep.jobs[0].config.machine) == "cuda"
        done = f" ({total - due} finished earlier)" if due < total else ""
        place = "the GPU, by a rough guess" if on_gpu else "this CPU"
        say(f"{what}: {runs}{done}, about {duration(sweep.seconds_left)} on {place}. {hint}")

    for note in dict.fromkeys(note for job in sweep.due for note in job.notes):
        say(note)
    with Monitor(sweep) as monitor:
        sweep.run(monitor.ended)
    if sweep.signal:
        say("Stopped. The same command continues from here.")
        return 128 + sweep.signal
    failed = sum(not job.finished for job in sweep.jobs)
    if failed and cluster.is_leader():
        say(f"{failed} of {runs} did not finish. The same command tries again.", style="red", error=True)
        return 1
    return 0
