"""An Image is Worth 16x16 Words (Dosovitskiy et al., arXiv 2010.11929).

Equations 1 to 4, the sizes of Table 1, the hybrid of section 3.1, and the variants of appendix D. The
initialisation is that of the authors' code. GELU is exact, as in the published PyTorch weights; their code
approximates it. Not in the paper: sizes S and Ti, sin-cos positions (Beyer et al.), and the sizes for 32 pixels.
"""

import math
from collections.abc import Sequence
from typing import Any, Literal

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from classics.errors import UserError
from classics.models.bit import Stages
from classics.models.layers import Dropout, attend, attention_weights
from classics.models.scaling import is_small

Size = Literal["nano", "micro", "mini", "Ti", "S", "B", "L", "H"]
Positions = Literal["none", "1d", "2d", "sincos"]
SIZES = {  # layers, hidden size D, MLP size, heads
    "nano": (3, 64, 128, 2),
    "micro": (4, 96, 192, 3),
    "mini": (6, 192, 384, 3),
    "Ti": (12, 192, 768, 3),
    "S": (12, 384, 1536, 6),
    "B": (12, 768, 3072, 12),
    "L": (24, 1024, 4096, 16),
    "H": (32, 1280, 5120, 16),
}


class Attention(nn.Module):
    """Multi-head self-attention (appendix A)."""

    def __init__(self, D: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv, self.out = nn.Linear(D, 3 * D), nn.Linear(D, D)

    def split(self, z: Tensor) -> Tensor:
        """Eq. 5: q, k and v, each (N, heads, tokens, D / heads)."""
        return self.qkv(z).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)

    def weights(self, z: Tensor) -> Tensor:
        """Eq. 6: (N, heads, tokens, tokens)."""
        q, k, _ = self.split(z)
        return attention_weights(q, k)

    def forward(self, z: Tensor, wanted: slice) -> Tensor:
        """Eq. 7 and 8, for the `wanted` tokens. Each of them attends to all tokens."""
        q, k, v = self.split(z)
        return self.out(attend(q[:, :, wanted], k, v).transpose(1, 2).flatten(2))


class Layer(nn.Module):
    """One layer of the Transformer encoder: attention, then an MLP, each with a norm before it and a shortcut."""

    def __init__(self, D: int, mlp: int, heads: int, dropout: float, epsilon: float) -> None:
        super().__init__()
        self.norm1, self.attention = nn.LayerNorm(D, epsilon), Attention(D, heads)
        self.norm2, self.expand, self.contract = nn.LayerNorm(D, epsilon), nn.Linear(D, mlp), nn.Linear(mlp, D)
        self.drop = Dropout(dropout)
        for weight in (*self.attention.qkv.weight.chunk(3), self.attention.out.weight):
            nn.init.xavier_uniform_(weight)
        for linear in (self.attention.qkv, self.attention.out):
            nn.init.zeros_(linear.bias)
        for linear in (self.expand, self.contract):
            nn.init.xavier_uniform_(linear.weight)
            nn.init.normal_(linear.bias, std=1e-6)

    def forward(self, z: Tensor, wanted: slice = slice(None)) -> Tensor:
        z = z[:, wanted] + self.drop(self.attention(self.norm1(z), wanted))  # eq. 2
        return z + self.drop(self.contract(self.drop(F.gelu(self.expand(self.norm2(z))))))  # eq. 3

    def extra_multiply_adds(self, z: Tensor, wanted: slice = slice(None)) -> int:
        """Count what the linear layers' outputs do not show: attention, and the tokens that `forward` leaves out."""
        images, tokens, D = z.shape
        left_out = tokens - z[:, wanted].shape[1]
        per_token = sum(layer.weight.numel() for layer in (self.attention.out, self.expand, self.contract))
        return images * (2 * tokens**2 * D + left_out * per_token)


class ViT(nn.Module):
    """Fig. 1: a Transformer encoder over an image's patches, and a linear head on its class token.

    `hybrid` lists the blocks in each stage of a ResNet, from whose feature map the patches are then cut.
    """

    adaptation = ""

    def __init__(
        self,
        size: Size = "B",
        patch: int = 16,
        hybrid: Sequence[int] | None = None,
        hybrid_width: float = 1.0,
        pool: Literal["token", "average"] = "token",
        positions: Positions = "1d",
        head: Literal["linear", "tanh"] = "linear",
        dropout: float = 0.0,
        epsilon: float = 1e-6,
        in_channels: int = 3,
        num_classes: int = 1000,
        image_size: int = 224,
    ) -> None:
        super().__init__()
        self.depth, D, mlp, heads = SIZES[size]
        stem = Stages(hybrid, hybrid_width, in_channels, image_size) if hybrid else None
        stride, channels = (stem.stride, stem.channels) if stem else (1, in_channels)
        if patch < 1 or image_size % patch:
            raise UserError(f"model.patch={patch} must divide the image's side of {image_size} pixels.")
        if patch % stride:
            raise UserError(f"model.patch={patch} must be a multiple of the ResNet's stride of {stride}.")
        if is_small(image_size):
            self.adaptation = f"ViT works on {image_size} pixels, in patches of {patch}."
        self.patch, self.side, self.kind = patch, image_size // patch, positions
        self.stem = stem or nn.Identity()
        self.embed = nn.Conv2d(channels, D, patch // stride, patch // stride)  # E
        self.token = nn.Parameter(torch.zeros(1, 1, D)) if pool == "token" else None
        self.class_tokens = 1 if pool == "token" else 0  # they come before the patches
        if positions == "1d":
            self.positions = nn.Parameter(0.02 * torch.randn(1, self.class_tokens + self.side**2, D))
        elif positions == "2d":  # appendix D.4: one half of D for the column, one for the row
            self.positions = nn.Parameter(0.02 * torch.randn(2, self.side, D // 2))
        else:
            fixed = sin_cos(self.side, D) if positions == "sincos" else torch.zeros(1, self.side**2, D)
            self.register_buffer("positions", F.pad(fixed, (0, 0, self.class_tokens, 0)), persistent=False)
        self.drop = Dropout(dropout)
        self.layers = nn.ModuleList(Layer(D, mlp, heads, dropout, epsilon) for _ in range(self.depth))
        self.norm = nn.LayerNorm(D, epsilon)
        self.hidden = nn.Sequential(nn.Linear(D, D), nn.Tanh()) if head == "tanh" else nn.Identity()
        self.fc = nn.Linear(D, num_classes)

        nn.init.kaiming_normal_(self.embed.weight, nonlinearity="linear")
        for zeroed in (self.embed.get_parameter("bias"), self.fc.weight, self.fc.bias):
            nn.init.zeros_(zeroed)
        self.register_load_state_dict_pre_hook(_adapt_pretrained)

    def position_table(self) -> Tensor:
        """Return eq. 1's position embeddings E_pos, of shape (1, tokens, D)."""
        if self.kind != "2d":
            return self.positions
        x, y = torch.broadcast_tensors(self.positions[0][None], self.positions[1][:, None])
        return F.pad(torch.cat([x, y], 2).flatten(0, 1), (0, 0, self.class_tokens, 0))[None]

    def forward(self, x: Tensor) -> Tensor:
        z = self.embed(self.stem(x)).flatten(2).mT  # (N, patches, D)
        if self.token is not None:
            z = torch.cat([self.token.expand(len(z), -1, -1), z], 1)
        z = self.drop(z + self.position_table())  # eq. 1
        for layer in self.layers[:-1]:
            z = layer(z)
        read = slice(1) if self.token is not None else slice(None)  # the head reads the class token, or all patches
        z = self.layers[-1](z, read)
        return self.fc(self.hidden(self.norm(z).mean(1)))  # eq. 4


def sin_cos(side: int, D: int) -> Tensor:
    """Embed positions as sines and cosines of the column, then the row, at D / 4 frequencies from 1 to 1e-4."""
    frequencies = 1e-4 ** torch.linspace(0, 1, D // 4)
    y, x = torch.cartesian_prod(torch.arange(side), torch.arange(side)).T[:, :, None] * frequencies
    return torch.cat([x.sin(), x.cos(), y.sin(), y.cos()], 1)[None]


def _adapt_pretrained(net: ViT, state: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Adapt weights for fine-tuning (section 3.2): drop the head's hidden layer, and interpolate the positions."""
    if isinstance(net.hidden, nn.Identity) and f"{prefix}fc.weight" not in state:
        for name in ("weight", "bias"):
            state.pop(f"{prefix}hidden.0.{name}", None)
    old = state.get(f"{prefix}positions")
    if old is None or old.shape == net.positions.shape:
        return
    if net.kind == "2d":
        state[f"{prefix}positions"] = F.interpolate(old.mT, net.side, mode="linear", align_corners=True).mT
    else:
        token, grid = old[:, : net.class_tokens], old[:, net.class_tokens :]
        state[f"{prefix}positions"] = torch.cat([token, interpolated(grid, net.side)], 1)


def interpolated(grid: Tensor, side: int) -> Tensor:
    """Resize position embeddings bilinearly, from (1, old side², D) to (1, side², D)."""
    square = grid.mT.unflatten(2, (math.isqrt(grid.shape[1]), -1))
    return F.interpolate(square, (side, side), mode="bilinear", align_corners=True).flatten(2).mT
