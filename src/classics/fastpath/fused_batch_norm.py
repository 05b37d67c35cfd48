"""Batch norm, the shortcut's sum and ReLU as one compiled operation, for training on a CPU.

Outside its convolutions, a small net spends its time streaming activations through these three.
Compiling the whole net gains little on them, and takes longer the deeper the net is. Here two short
functions are compiled, and torch.fx puts them in place, so that the model files stay as the papers describe them.
"""

import math
import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
from torch import Tensor, fx, nn

LANES = 64  # pixels are packed into rows this wide: 16 channels would leave the vector registers half empty
MAX_SHAPES = 512
FEW_WIDTHS = 8  # a net with more, as a DenseNet has, gets kernels for any shape, which are a little slower


def fused_forward(net: nn.Module) -> Callable[[Tensor], Tensor]:
    """Return a faster forward pass for `net` in training mode, on the same parameters and buffers."""
    torch._dynamo.config.recompile_limit = torch._dynamo.config.accumulated_recompile_limit = MAX_SHAPES
    traced = fx.symbolic_trace(net)
    graph = traced.graph
    any_shape = len({layer.num_features for layer in net.modules() if type(layer) is nn.BatchNorm2d}) > FEW_WIDTHS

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
                fused.args = (graph.create_node("get_attr", norm.target), norm.args[0], shortcut, any_shape)
            relu.replace_all_uses_with(fused)
            for node in dict.fromkeys((relu, source, norm)):
                graph.erase_node(node)
    traced.recompile()
    return traced.forward


def norm_add_relu(norm: nn.BatchNorm2d, x: Tensor, shortcut: Tensor | None, any_shape: bool = False) -> Tensor:
    return _NormAddReLU.apply(x, norm.weight, norm.bias, shortcut, norm, any_shape)


class _NormAddReLU(torch.autograd.Function):
    """The reshaping stays out of the compiled functions, where it would end up in their index arithmetic."""

    @staticmethod
    def forward(
        ctx: Any, x: Tensor, gamma: Tensor, beta: Tensor, shortcut: Tensor | None, norm: Any, any_shape: bool
    ) -> Tensor:
        rows, ctx.any_shape = _as_rows(x, any_shape), any_shape
        running = norm.running_mean, norm.running_var, norm.num_batches_tracked
        added = None if shortcut is None else _as_rows(shortcut, any_shape)
        learned = gamma.detach(), beta.detach()  # the compiler would fix the size of a parameter
        y, statistics = _compiled(_forward, any_shape)(rows, added, *learned, *running, norm.momentum, norm.eps)
        ctx.save_for_backward(rows, None if shortcut is None else y, statistics)
        return _as_images(y, x.shape)

    @staticmethod
    def backward(ctx: Any, dy: Tensor) -> tuple[Tensor | None, ...]:
        rows, y, statistics = ctx.saved_tensors
        d_rows = _as_rows(dy, ctx.any_shape)
        dx, d_gamma, d_beta, d_sum = _compiled(_backward, ctx.any_shape)(d_rows, rows, y, statistics)
        d_shortcut = None if d_sum is None else _as_images(d_sum, dy.shape)
        return _as_images(dx, dy.shape), d_gamma, d_beta, d_shortcut, None, None


def _as_rows(images: Tensor, any_shape: bool) -> Tensor:
    count, channels, height, width = images.shape
    pixels = 1 if any_shape else math.gcd(height * width, max(1, LANES // channels))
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


@cache
def _compiled(function: Callable[..., Any], any_shape: bool) -> Callable[..., Any]:
    # Updating a buffer in place stalls the loads that follow each store.
    options: dict[str, Any] = {"inplace_buffers": False, "size_asserts": False}
    return torch.compile(function, dynamic=any_shape, fullgraph=True, options=options)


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
    bias = beta - mean * gain
    scale, shift = _across_row(rows, gain, bias)
    y = x * scale + shift if shortcut is None else x * scale + shift + shortcut
    return y.relu().to(rows.dtype), torch.stack([mean, inverse_std, gain, bias])


def _backward(
    dy: Tensor, rows: Tensor, y: Tensor | None, statistics: Tensor
) -> tuple[Tensor, Tensor, Tensor, Tensor | None]:
    """dx = gain × (g - mean(g) - x̂ × mean(g x̂)), with g the gradient behind the ReLU and x̂ the normalised x.

    `y` is given only if it holds a shortcut. Otherwise its sign follows from x, which is faster than to read it.
    """
    mean, inverse_std, gain, bias = statistics
    x, channels, n = rows.float(), len(mean), rows.numel() // len(mean)
    scale, shift = _across_row(rows, gain, bias)
    g = torch.where((x * scale + shift if y is None else y) > 0, dy.float(), 0)
    d_beta = _channel_sums(g, channels)
    d_gamma = (_channel_sums(g * x, channels) - mean * d_beta) * inverse_std
    slope = -gain * d_gamma * inverse_std / n
    by_g, by_x, offset = _across_row(rows, gain, slope, -gain * d_beta / n - slope * mean)
    dx = g * by_g + x * by_x + offset
    return dx.to(rows.dtype), d_gamma, d_beta, None if y is None else g.to(rows.dtype)
