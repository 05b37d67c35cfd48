"""Batch norm, the shortcut's sum and ReLU as one compiled operation, for training on a CPU.

Outside its convolutions, a small net spends its time streaming activations through these three.
Compiling the whole net gains little on them, and takes longer the deeper the net is. Here two short
functions are compiled once per layer shape, and torch.fx puts them in place, so that the model files
stay as the papers describe them.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, fx, nn

LANES = 64  # pixels are packed into rows this wide: 16 channels would leave the vector registers half empty
MAX_SHAPES = 512


def fused_forward(net: nn.Module) -> Callable[[Tensor], Tensor]:
    """Return a faster forward pass for `net` in training mode, on the same parameters and buffers."""
    torch._dynamo.config.recompile_limit = torch._dynamo.config.accumulated_recompile_limit = MAX_SHAPES
    traced = fx.symbolic_trace(net)
    graph = traced.graph

    def is_private_norm(node: Any) -> bool:
        is_module = isinstance(node, fx.Node) and node.op == "call_module" and len(node.users) == 1
        return is_module and type(traced.get_submodule(node.target)) is nn.BatchNorm2d

    for relu in graph.find_nodes(op="call_method", target="relu_"):
        source = relu.args[0]
        is_sum = source.target is operator.add and len(source.users) == 1
        norm, shortcut = source.args if is_sum else (source, None)
        if is_private_norm(norm):
            with graph.inserting_after(relu):
                fused = graph.create_node("call_function", norm_add_relu)
            with graph.inserting_before(fused):
                fused.args = (graph.create_node("get_attr", norm.target), norm.args[0], shortcut)
            relu.replace_all_uses_with(fused)
            for node in dict.fromkeys((relu, source, norm)):
                graph.erase_node(node)
    traced.recompile()
    return traced.forward


def norm_add_relu(norm: nn.BatchNorm2d, x: Tensor, shortcut: Tensor | None) -> Tensor:
    return _NormAddReLU.apply(x, norm.weight, norm.bias, shortcut, norm)


class _NormAddReLU(torch.autograd.Function):
    """The reshaping stays out of the compiled functions, where it would end up in their index arithmetic."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, gamma: Tensor, beta: Tensor, shortcut: Tensor | None, norm: Any) -> Tensor:
        rows = _as_rows(x)
        running = norm.running_mean, norm.running_var, norm.num_batches_tracked
        added = None if shortcut is None else _as_rows(shortcut)
        y, statistics = _forward(rows, added, gamma, beta, *running, norm.momentum, norm.eps)
        ctx.save_for_backward(rows, y, statistics)
        return _as_images(y, x.shape)

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        rows, y, statistics = ctx.saved_tensors
        dx, d_gamma, d_beta, d_sum = _backward(_as_rows(dy), rows, y, statistics, ctx.needs_input_grad[3])
        d_shortcut = None if d_sum is None else _as_images(d_sum, dy.shape)
        return _as_images(dx, dy.shape), d_gamma, d_beta, d_shortcut, None


def _as_rows(images: Tensor) -> Tensor:
    count, channels, height, width = images.shape
    pixels = math.gcd(height * width, max(1, LANES // channels))
    return images.permute(0, 2, 3, 1).contiguous().view(count, -1, pixels * channels)


def _as_images(rows: Tensor, shape: torch.Size) -> Tensor:
    _, channels, height, width = shape
    return rows.as_strided(shape, (height * width * channels, 1, width * channels, channels))


def _channel_sums(rows: Tensor, channels: int) -> Tensor:
    """Sum each channel. Going image by image first keeps each thread to the memory that it has just used."""
    return rows.sum(1).view(-1, channels).sum(0)


def _across_row(rows: Tensor, *by_channel: Tensor) -> Tensor:
    """Repeat each channel's value across a row. Stacking makes the compiler do so outside its loop over pixels."""
    return torch.stack([values.repeat(rows.shape[2] // len(values)) for values in by_channel])


# Updating a buffer in place stalls the loads that follow each store.
_compile = torch.compile(dynamic=False, fullgraph=True, options={"inplace_buffers": False, "size_asserts": False})


@_compile
def _forward(
    rows: Tensor,
    shortcut: Tensor | None,
    gamma: Tensor,
    beta: Tensor,
    running_mean: Tensor,
    running_variance: Tensor,
    batches: Tensor,
    momentum: float,
    epsilon: float,
) -> tuple[Tensor, Tensor]:
    x, channels, n = rows.float(), len(gamma), rows.numel() // len(gamma)
    mean = _channel_sums(x, channels) / n
    variance = (_channel_sums(x * x, channels) / n - mean * mean).clamp_min(0)
    running_mean.lerp_(mean, momentum)
    running_variance.lerp_(variance * (n / max(1, n - 1)), momentum)
    batches.add_(1)
    inverse_std = (variance + epsilon).rsqrt()
    gain = gamma * inverse_std
    scale, shift = _across_row(rows, gain, beta - mean * gain)
    y = x * scale + shift if shortcut is None else x * scale + shift + shortcut
    return y.relu().to(rows.dtype), torch.stack([mean, inverse_std, gain])


@_compile
def _backward(
    dy: Tensor, rows: Tensor, y: Tensor, statistics: Tensor, has_shortcut: bool
) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
    """dx = gain × (g - mean(g) - x̂ × mean(g x̂)), with g the gradient behind the ReLU and x̂ the normalised x."""
    mean, inverse_std, gain = statistics
    x, channels, n = rows.float(), len(mean), rows.numel() // len(mean)
    g = torch.where(y > 0, dy.float(), 0)
    d_beta = _channel_sums(g, channels)
    d_gamma = (_channel_sums(g * x, channels) - mean * d_beta) * inverse_std
    slope = -gain * d_gamma * inverse_std / n
    by_g, by_x, offset = _across_row(rows, gain, slope, -gain * d_beta / n - slope * mean)
    dx = g * by_g + x * by_x + offset
    return dx.to(rows.dtype), d_gamma, d_beta, g.to(rows.dtype) if has_shortcut else None
