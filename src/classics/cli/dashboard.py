"""`classics dashboard`"""

from argparse import Namespace

from classics import experiment as experiments
from classics.cli.terminal import say
from classics.engine.compose import Composer
from classics.engine.overrides import expand, keyed
from classics.report import dashboard


def main(arguments: Namespace) -> int:
    path = experiments.find(arguments.experiment, arguments.config_dir)
    experiment = experiments.load(path, arguments.config_dir)
    overrides = expand(arguments.overrides)[0] | keyed(["logger=wandb"])
    logger = Composer("train", arguments.config_dir).config(overrides).logger
    workspace = dashboard.workspace(experiment, logger.entity or "", str(logger.project))
    if arguments.dry_run:
        for section in workspace.sections:
            say(f"{section.name}: {'; '.join(panel.title for panel in section.panels)}")
    else:
        say(dashboard.save(workspace))
    return 0
