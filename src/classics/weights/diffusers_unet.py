"""The DDPM authors' U-Nets, as diffusers stores them, under our names."""

import math
from typing import Any

import torch

from classics.models.diffusion import PAPER_T
from classics.weights.hub import Repository, Rule, renamed
from classics.weights.trained import Trained

STEM = "diffusion_pytorch_model"
VARIANCES = {"fixed_large": "beta", "fixed_small": "posterior", "fixed_small_log": "posterior"}
# What diffusers takes for a setting that a file leaves out, where we need its value or it is not the authors'.
UNET_DEFAULTS = {
    "attention_head_dim": 8,
    "downsample_padding": 1,
    "flip_sin_to_cos": True,
    "freq_shift": 0,
    "norm_eps": 1e-5,
}
SCHEDULER_DEFAULTS = {"num_train_timesteps": 1000, "beta_start": 1e-4, "beta_end": 0.02, "variance_type": "fixed_small"}
AUTHORS_UNET = {
    "act_fn": "silu",
    "add_attention": True,
    "center_input_sample": False,
    "class_embed_type": None,
    "downsample_padding": 0,
    "downsample_type": "conv",
    "flip_sin_to_cos": False,
    "freq_shift": 1,
    "mid_block_scale_factor": 1,
    "mid_block_type": "UNetMidBlock2D",
    "norm_eps": 1e-6,
    "norm_num_groups": 32,
    "num_class_embeds": None,
    "resnet_time_scale_shift": "default",
    "time_embedding_type": "positional",
    "upsample_type": "conv",
}
AUTHORS_SCHEDULER = {
    "_class_name": "DDPMScheduler",
    "beta_schedule": "linear",
    "clip_sample": True,
    "clip_sample_range": 1,
    "prediction_type": "epsilon",
    "rescale_betas_zero_snr": False,
    "thresholding": False,
    "trained_betas": None,
}


def from_diffusers(repository: Repository, config: dict[str, Any], folder: str) -> Trained:
    """Read a U-Net and its scheduler. `folder` is "unet/" in a saved pipeline, and else empty."""
    config = UNET_DEFAULTS | config
    model: dict[str, Any] = {"_target_": "classics.models.ddpm.DDPM"}
    model |= _unet(repository, config) | _process(repository)
    tensors = repository.tensors(STEM, STEM, folder)
    state, side = renamed(tensors.state, _rules(model["blocks"])), repository.side(config, "sample_size")
    half, shape = torch.tensor(0.5), (int(config["in_channels"]), side, side)
    data = "cifar10" if shape == (3, 32, 32) else "folder"
    return Trained(tensors.file, state, model, half, half, (), shape, data, "ddpm", "signed", shards=tensors.shards)


def _unet(repository: Repository, config: dict[str, Any]) -> dict[str, Any]:
    """Return the arguments of our U-Net, or refuse one that it cannot be."""
    repository.require(config, **AUTHORS_UNET)
    widths = config["block_out_channels"]
    if widths[0] % 128 or any(width % widths[0] for width in widths):
        raise repository.unsupported(f"its block_out_channels {widths} are not multiples of 128 and of the first")
    attention = [level for level, kind in enumerate(config["down_block_types"]) if "Attn" in kind]
    kinds = ["Attn" if level in attention else "" for level in range(len(widths))]
    repository.require(
        config,
        down_block_types=[f"{kind}DownBlock2D" for kind in kinds],
        up_block_types=[f"{kind}UpBlock2D" for kind in reversed(kinds)],
        out_channels=config["in_channels"],
    )
    # Each of these is null, or else states what null would give.
    attended = {widths[level] for level in (*attention, -1)}
    spelled_out = {"attention_head_dim": attended, "time_embedding_dim": {4 * widths[0]}, "attn_norm_num_groups": {32}}
    repository.require(config, **{key: None for key, values in spelled_out.items() if values != {config.get(key)}})
    multipliers = [width // widths[0] for width in widths]
    return {
        "width": widths[0],
        "multipliers": multipliers,
        "attention": attention,
        "blocks": config["layers_per_block"],
    }


def _process(repository: Repository) -> dict[str, Any]:
    """Return the arguments of our diffusion process, or refuse a scheduler that differs from it."""
    advice = "Save the whole DDPMPipeline, or its scheduler beside the U-Net."
    stated = repository.json("scheduler_config.json", "scheduler/scheduler_config.json", advice=advice)
    schedule: dict[str, Any] = SCHEDULER_DEFAULTS | stated
    repository.require(schedule, **AUTHORS_SCHEDULER)
    T = schedule["num_train_timesteps"]
    for key, at_paper_T in (("beta_start", 1e-4), ("beta_end", 0.02)):
        if not math.isclose(schedule[key], ours := at_paper_T * PAPER_T / T):
            raise repository.unsupported(f"it has {key}={schedule[key]}, not {ours:g}, at num_train_timesteps={T}")
    variance = repository.choose(schedule, "variance_type", VARIANCES)
    return {"variance": variance} | ({} if T == PAPER_T else {"timesteps": T})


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
