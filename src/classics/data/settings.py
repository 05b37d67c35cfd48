"""What a recipe says about its images: how they are altered for training, and which views of them are tested."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from classics.schema import Schema

Side = Annotated[int, Field(ge=8, le=2048)]
Share = Annotated[float, Field(ge=0, le=1)]
Crops = Literal[1, 10, 50, 144, "whole", "dense", "dense+50"]
Filter = Literal["bilinear", "bicubic"]


class Augment(Schema):
    """With no `crop`, the images are held on the device. With one, they are decoded and cut as they are needed."""

    pad: Annotated[int, Field(ge=0, le=64)] = 0
    mirror: bool = False
    # mean: less the mean colour, on the 0 to 255 scale. standard: unit variance too. signed: from -1 to 1.
    # grey, binary: from 0 to 1, for a VAE. null: less the mean image, on the 0 to 1 scale.
    pixels: Literal["grey", "binary", "mean", "standard", "signed"] | None = None
    resample: bool | None = None
    # scale: anywhere, once the short side is drawn from `scale`. square: the same, within the central square.
    # area: from `area` of the image to all of it, with an aspect ratio from 3/4 to 4/3. centre: the central square.
    crop: Literal["scale", "square", "area", "centre"] | None = None
    scale: tuple[Side, Side] | None = None
    area: Share | None = None
    mixed_filters: bool | None = None
    lighting: Share | None = None  # the standard deviation of AlexNet's PCA noise
    jitter: Share | None = None  # brightness, contrast and saturation are scaled by 1 ± this
    randaugment: tuple[Annotated[int, Field(ge=0, le=8)], Annotated[int, Field(ge=0, le=30)]] | None = None
    transform: Any = None  # the `_target_` of a transform of each training image, or a list of them

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.crop and (self.lighting or self.jitter or self.randaugment):
            raise ValueError("lighting, jitter and randaugment need an augment.crop.")
        if self.crop in ("scale", "square") and not self.scale:
            raise ValueError(f"crop={self.crop} needs the range of the short side, as in augment.scale=[256,480].")
        return self


class Views(Schema):
    """A test protocol. `scales` are short sides in pixels. With `square`, only the central square is used."""

    crops: Crops | None = None
    scales: Annotated[list[Side], Field(min_length=1, max_length=16)] | None = None
    filter: Filter | None = None
    square: bool | None = None

    @property
    def is_dense(self) -> bool:
        return self.crops in ("dense", "dense+50")

    def single(self) -> "Views":
        """Return this protocol cut to one view: all of the image, or the central crop at the middle scale."""
        scales = self.scales and [self.scales[(len(self.scales) - 1) // 2]]
        return Views(crops="whole" if self.crops == "whole" else 1, scales=scales, filter=self.filter)
