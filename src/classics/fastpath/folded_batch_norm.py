"""A faster twin of one of our nets, for testing and predicting. It computes the same, up to rounding.

torch.fx folds each batch norm into the convolution before it, and has that convolution do the sum and the ReLU
after it. On an x86 CPU, each layer's weights are also put into oneDNN's layout once, and not in every pass.
"""

import copy
import operator
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, fx, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from classics.config.schema import Spec
from classics.fastpath.onednn import fixed_linear, suits_onednn
from classics.models import resnet
from classics.models.vae import VAE
from classics.weights.trust import is_ours

TRACED = (nn.Sequential, resnet.Block, resnet.Bottleneck)  # nothing but their forward pass is ever used


def frozen(net: nn.Module, model: Spec) -> Any:
    """It shares `net`'s tensors, and is void once those change.

    A user's `model` stays as it is, even if it builds on our classes. So does a VAE, whose scores need gradients.
    """
    if not is_ours(model) or isinstance(net, VAE):
        return net
    shared = {id(tensor): tensor for tensor in (*net.parameters(), *net.buffers())}
    twin = copy.deepcopy(net, shared).eval()
    _freeze_children(twin)
    return twin


def _freeze_children(module: nn.Module) -> None:
    for name, child in module.named_children():
        if type(child) in TRACED:
            child = _fused(child)
        if type(child) in (nn.Conv2d, nn.Linear):
            child = Packed(child)
        elif not isinstance(child, Packed):
            _freeze_children(child)
        setattr(module, name, child)


class _Tracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, _name: str) -> bool:
        return type(module) not in TRACED


def _fused(module: nn.Module) -> nn.Module:
    traced = fx.GraphModule(module, _Tracer().trace(module))

    def layer_at(node: Any) -> Any:
        return traced.get_submodule(node.target) if node and node.op == "call_module" else None

    def follower(node: fx.Node) -> Any:
        return next(iter(node.users)) if len(node.users) == 1 else None

    for node in [node for node in traced.graph.nodes if type(layer_at(node)) is nn.Conv2d]:
        conv, absorbed = layer_at(node), [node]
        if type(norm := layer_at(follower(node))) is nn.BatchNorm2d:
            conv = fuse_conv_bn_eval(conv, norm)
            absorbed.append(follower(node))
        after = follower(absorbed[-1])
        if after and after.target is operator.add and after.args[0] is absorbed[-1]:
            node.args = (*node.args, after.args[1])
            after.prepend(node)  # the shortcut is computed first
            absorbed.append(after)
            after = follower(after)
        if relu := bool(after) and (after.target == "relu_" or type(layer_at(after)) is nn.ReLU):
            absorbed.append(after)
        absorbed[-1].replace_all_uses_with(node)
        for each in absorbed[:0:-1]:
            traced.graph.erase_node(each)
        traced.add_submodule(str(node.target), Packed(conv, relu))
    traced.recompile()
    return traced


class Packed(nn.Module):
    """A linear layer or a convolution. The latter may add `shortcut`, and end in a ReLU."""

    def __init__(self, layer: Any, relu: bool = False) -> None:
        super().__init__()
        self.layer, self.relu = layer, relu
        self.kernels: dict[torch.dtype, Callable[..., Tensor]] = {}

    def forward(self, x: Tensor, *shortcut: Tensor) -> Tensor:
        if x.is_cpu and torch.is_autocast_enabled("cpu"):
            x = x.to(torch.get_autocast_dtype("cpu"))
        if not suits_onednn(x):
            y = self.layer(x).add_(*shortcut) if shortcut else self.layer(x)
            return y.relu_() if self.relu else y
        if x.dtype not in self.kernels:
            self.kernels[x.dtype] = self._kernel(x)
        return self.kernels[x.dtype](x, *shortcut)

    def _kernel(self, x: Tensor) -> Callable[..., Tensor]:
        layer, ops = self.layer, torch.ops.mkldnn
        weight, bias = (
            layer.weight.detach().to(x.dtype),
            None if layer.bias is None else layer.bias.detach().to(x.dtype),
        )
        if isinstance(layer, nn.Linear):
            return fixed_linear(weight, bias)
        geometry = layer.padding, layer.stride, layer.dilation, layer.groups
        settings = ops._reorder_convolution_weight(weight, *geometry, x.shape), bias, *geometry
        ending: Any = "relu" if self.relu else "none", [], ""

        def convolve(x: Tensor, shortcut: Tensor | None = None) -> Tensor:
            if shortcut is None:
                return ops._convolution_pointwise(x, *settings, *ending)
            return ops._convolution_pointwise.binary(x, shortcut, *settings, "add", 1.0, *ending)

        return convolve
