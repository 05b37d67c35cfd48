"""`classics dashboard`"""

from argparse import Namespace

from classics.config.compose import Composer
from classics.config.overrides import expand, keyed
from classics.console.terminal import say
from classics.report import dashboard


def main(arguments: Namespace) -> int:
    overrides = expand(arguments.overrides)[0] | keyed(["logger=wandb"])
    logger = Composer("train", arguments.config_dir).config(overrides).wandb
    assert logger is not None
    workspace = dashboard.workspace(arguments.loaded, logger.entity or "", str(logger.project))
    if arguments.dry_run:
        for section in workspace.sections:
            say(f"{section.name}: {'; '.join(getattr(panel, 'title', '') for panel in section.panels)}")
    else:
        say(dashboard.save(workspace))
    return 0
