"""The DDPM authors' U-Nets, as diffusers stores them, under our names."""

from typing import Any

import torch

from classics.weights.hub import Repository, Rule, renamed
from classics.weights.trained import Trained

VARIANCES = {"fixed_large": "beta", "fixed_small": "posterior"}


def from_diffusers(repository: Repository, config: dict[str, Any]) -> Trained:
    schedule = repository.json("scheduler_config.json")
    linear = {"beta_schedule": "linear", "beta_start": 1e-4, "beta_end": 0.02, "num_train_timesteps": 1000}
    repository.require(schedule, trained_betas=None, prediction_type="epsilon", **linear)
    repository.require(config, attention_head_dim=None, downsample_padding=0, flip_sin_to_cos=False, freq_shift=1)
    repository.require(config, act_fn="silu", center_input_sample=False, mid_block_scale_factor=1, norm_eps=1e-6)
    widths, blocks, side = config["block_out_channels"], config["layers_per_block"], int(config["sample_size"])
    repository.require(config, norm_num_groups=32)
    if any(width % 128 for width in widths):
        raise repository.unsupported(f"its widths {widths} are not multiples of 128")
    model = {
        "_target_": "classics.models.ddpm.DDPM",
        "width": widths[0],
        "multipliers": [width // widths[0] for width in widths],
        "attention": [level for level, kind in enumerate(config["down_block_types"]) if "Attn" in kind],
        "blocks": blocks,
        "variance": VARIANCES[schedule["variance_type"]],
    }
    file, state = repository.tensors("diffusion_pytorch_model.safetensors")
    half, shape = torch.tensor(0.5), (int(config["in_channels"]), side, side)
    data = "cifar10" if shape == (3, 32, 32) else "folder"
    return Trained(file, renamed(state, _rules(blocks)), model, half, half, (), shape, data, "ddpm", "signed")


def _rules(blocks: int) -> list[Rule]:
    """Return the renamings. Each side of our U is a flat list: a level's blocks, then its change of size."""
    per_level = {"down": blocks + 1, "up": blocks + 2}
    return [
        (r"(resnets|attentions)\.(\d+)", lambda m: f"{m[2]}.attention" if m[1] == "attentions" else m[2]),
        (r"(down|up)samplers\.0", lambda m: str(per_level[m[1]] - 1)),
        (r"(down|up)_blocks\.(\d+)\.(\d+)", lambda m: f"{m[1]}.{per_level[m[1]] * int(m[2]) + int(m[3])}"),
        ("mid_block", "middle"),
        (r"time_embedding\.linear_(\d)", lambda m: f"time.{2 * int(m[1]) - 2}"),
        ("time_emb_proj", "time"),
        ("conv_shortcut", "shortcut"),
        ("group_norm|conv_norm_out", "norm"),
        (r"proj_attn|to_out\.0", "out"),
        (r"attention\.(?:to_)?([qkv])\w*", r"attention.\1"),
        ("conv_in", "first"),
        ("conv_out", "last"),
        ("^", "unet."),
    ]
