"""Makes a run's Lightning Logger, and sends it the finished run. Reports never depend on one."""

from tempfile import TemporaryDirectory
from typing import Any

from lightning.pytorch.loggers import Logger

from classics import records, run_identity
from classics.config.instantiate import create
from classics.config.schema import Config
from classics.data.images import Images
from classics.errors import UserError
from classics.files import write_json
from classics.training.job import Job


def check(config: Config) -> None:
    """Refuse a logger that cannot be built, before any run starts."""
    if config.logger and not config.wandb:
        with TemporaryDirectory() as folder:
            _from_target(config, folder)


def open_logger(job: Job) -> Logger | None:
    """Return the job's logger, with the config logged. Only the leading rank calls this."""
    if job.config.wandb:
        from classics.training.wandb_run import WandbRun

        return WandbRun(job, hyperparameters(job.config, job.label))
    if not job.config.logger:
        return None
    logger = _from_target(job.config, str(job.folder))
    logger.log_hyperparams(run_identity.flatten(hyperparameters(job.config, job.label)))
    return logger


def close(logger: Any, job: Job, data: Images | None) -> None:
    """End the logger's run. `data` is given if the job has finished, and is then noted as sent."""
    if job.config.wandb:
        logger.close(data)
        return
    if data is not None:
        result = records.Record.read(job.folder).result or {}
        logged = {name for row in records.Record.read(job.folder).rows[-1:] for name in row}
        logger.log_metrics(
            {name: value for name, value in result["metrics"].items() if name not in logged}, result["steps"]
        )
    logger.save()
    logger.finalize("failed" if data is None else "success")
    if data is not None:
        write_json(job.logger_marker, {"complete": True})


def _from_target(config: Config, folder: str) -> Logger:
    if "_target_" not in config.logger:
        raise UserError("A logger needs a class: logger=wandb, tensorboard or csv, or logger._target_=CLASS.")
    logger = create("logger", config.logger, save_dir=folder)
    if not isinstance(logger, Logger):
        raise UserError(f"logger._target_ should be a Lightning Logger, and gave a {type(logger).__name__}.")
    return logger


def hyperparameters(config: Config, label: str) -> dict[str, Any]:
    """Return the config that a logger gets. It is nested, since W&B's panels read `model.depth` as a path."""
    nested = config.model_dump(mode="json", exclude={"departures", "origin", "logger"})
    return nested | {"row": config.origin.row or label, "experiment": config.origin.experiment}
