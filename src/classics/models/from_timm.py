"""Any architecture of timm (Wightman, PyTorch Image Models), with fresh weights."""

import difflib
from typing import Any

from torch import Tensor, nn

from classics.errors import UserError

# timm would read a file or the hub for these. A weights file names this class, so it must open nothing.
LOADING = ("pretrained", "checkpoint_path", "cache_dir")


class Timm(nn.Module):
    """`name` is one of `timm.list_models()`, and `options` are further arguments of `timm.create_model`."""

    wraps_a_library = True

    def __init__(
        self,
        name: str,
        options: dict[str, Any] | None = None,
        in_channels: int = 3,
        num_classes: int = 1000,
        image_size: int = 224,
    ) -> None:
        super().__init__()
        try:
            import timm
        except ImportError as error:
            raise UserError("model=timm needs timm: pip install '.[timm]'.") from error
        if "." in name or ":" in name or any(key.startswith(LOADING) for key in options or ()):
            raise UserError(
                "model=timm trains an architecture, such as model.name=resnet18, from fresh weights. "
                "To start from published ones, use weights=hf:timm/NAME."
            )
        if not timm.is_model(name):
            near = difflib.get_close_matches(name, timm.list_models(), n=1)
            hint = f"Did you mean '{near[0]}'?" if near else "timm.list_models() has the names."
            raise UserError(f"Unknown model.name '{name}'. {hint}")
        sizes: dict[str, Any] = {"in_chans": in_channels, "num_classes": num_classes}
        if getattr(timm.models.get_pretrained_cfg(name), "fixed_input_size", False):
            sizes["img_size"] = image_size
        self.net = timm.create_model(name, **sizes | (options or {}))

    def forward(self, images: Tensor) -> Tensor:
        return self.net(images)
