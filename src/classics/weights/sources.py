"""Opens the SOURCE of `weights=SOURCE`."""

from dataclasses import replace
from pathlib import Path

from classics.errors import UserError, one_line
from classics.files import read_json
from classics.weights import run_weights
from classics.weights.classifiers import from_timm, from_transformers
from classics.weights.diffusers_unet import from_diffusers
from classics.weights.hub import Repository
from classics.weights.trained import Trained


def open_source(source: str | None) -> Trained:
    if not source:
        raise UserError("Say which weights to use: weights=RUN_FOLDER, weights=hf:REPO or weights=akamaster:FILE.")
    if source.startswith("hf:"):
        return replace(_from_hub(Repository(source.removeprefix("hf:"))), published_as=source)
    if source.startswith("akamaster:"):
        from classics.weights import akamaster

        return akamaster.open_named(source.removeprefix("akamaster:"))
    return run_weights.load(Path(source).expanduser())


def _from_hub(repository: Repository) -> Trained:
    file = repository.file("config.json", "unet/config.json")
    config = read_json(file, finite=False)
    is_pipeline = file.parent.name == "unet" and file.parent != repository.folder
    try:
        if "pretrained_cfg" in config:
            return from_timm(repository, config)
        if "model_type" in config:
            return from_transformers(repository, config)
        if config.get("_class_name") == "UNet2DModel":
            return from_diffusers(repository, config, "unet/" if is_pipeline else "")
    except UserError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RuntimeError) as error:
        raise repository.unsupported(f"its files are not as expected ({one_line(error)})") from error
    raise repository.unsupported("its config.json is not one of timm, transformers or diffusers")
