"""`classics predict`: each photo's likeliest classes."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

import torch
from PIL import Image
from pydantic import Field, PositiveInt

from classics.data.io import streamed
from classics.data.io.listing import listing
from classics.data.io.photos import left_out
from classics.data.io.picture import BadPicture, Picture, open_file
from classics.data.settings import Side, Views
from classics.data.transforms.augment import Normalisation
from classics.data.transforms.colour import LUMA
from classics.errors import UserError
from classics.inference.loading import MixedHardware, Use, ready
from classics.machine import hardware
from classics.models.ensemble import over_views
from classics.weights import nets
from classics.weights.defaults import brought_views


class Prediction(Use):
    images: str | Annotated[list[str], Field(min_length=1)] | None
    top: PositiveInt
    format: Literal["table", "csv"]
    out: str | None
    image_size: Side | None
    batch_size: PositiveInt | None
    eval: Views
    machine: MixedHardware


@dataclass(frozen=True)
class Answer:
    path: str
    best: list[tuple[str, float]]  # classes and their probabilities
    fault: str = ""


class Predictor:
    def __init__(self, config: Prediction) -> None:
        if not config.images:
            raise UserError("Say which images to classify: images=FOLDER or images=FILE.")
        self.config = config
        self.paths: list[str] = []
        self.notes: list[str] = []
        for given in [config.images] if isinstance(config.images, str) else config.images:
            self._add(Path(given).expanduser())
        sources = config.sources()
        self.trained = trained = sources[0]
        if trained.task != "classifier":
            raise UserError(f"{trained.name} holds no classifier. Try `classics sample`.")
        if trained.data == "custom":
            raise UserError(f"{trained.name} was trained on a data module whose preprocessing it does not know.")
        channels, own_side, width = trained.image_shape
        self.side = config.image_size or own_side
        if width != own_side or (self.side != own_side and not trained.views):
            raise UserError(f"{trained.name} takes only images of {own_side} × {width} pixels.")
        self.views = brought_views(
            config.eval, trained.views or {"crops": 1, "scales": [own_side]}, own_side, self.side
        )
        if not (config.eval.crops or config.eval.scales or config.eval.square):
            self.views = self.views.single()
        self.device, shape = config.machine.device(), (channels, self.side, self.side)
        net = ready(sources, config, shape)
        nets.check_dense(net, self.views, shape)
        self.net = net.eval().to(self.device)

    def _add(self, path: Path) -> None:
        if path.is_file():
            self.paths.append(str(path))
            return
        if not path.is_dir():
            raise UserError(f"There is no file or folder {path}.")
        files = listing(path)
        self.notes += left_out(files.others)
        if not len(files):
            raise UserError(" ".join([f"{path} holds no images.", *self.notes]))
        self.paths += [str(path / Path(files.path(index)).relative_to(files.root)) for index in range(len(files))]

    def answers(self) -> Iterator[Answer]:
        """Yield an answer for each path, in order. A damaged file gets an answer that says so, and the others go on."""
        faults: dict[int, str] = {}

        def picture(index: int) -> Picture:
            return open_file(Path(self.paths[index]))

        def stand_in(index: int, error: BadPicture) -> Picture:
            faults[index] = str(error)
            return Picture(Image.new("RGB", (self.side, self.side)))

        trained, is_grey = self.trained, self.trained.image_shape[0] == 1
        normalisation = Normalisation(trained.mean, trained.std)
        settings = self.side, self.views, normalisation, self.config.batch_size, self.device, stand_in
        luma = torch.tensor(LUMA, device=self.device).view(3, 1, 1)
        arithmetic = hardware.arithmetic(self.device.type, self.config.machine.arithmetic)
        with torch.no_grad(), arithmetic, hardware.naming_the_cure("batch_size", self.config.batch_size):
            for indices, groups in streamed.view_batches(picture, len(self.paths), *settings):
                groups = [(each * luma).sum(2, keepdim=True) for each in groups] if is_grey else groups
                best = over_views(self.net, groups).exp().topk(min(self.config.top, len(trained.classes)))
                for index, chances, labels in zip(indices, best.values.tolist(), best.indices.tolist(), strict=True):
                    named = [(trained.classes[label], chance) for label, chance in zip(labels, chances, strict=True)]
                    yield (
                        Answer(self.paths[index], [], faults.pop(index))
                        if index in faults
                        else Answer(self.paths[index], named)
                    )
