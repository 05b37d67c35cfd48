"""A faster copy of a convolutional net, for testing and predicting.

torch.fx folds each batch norm into the convolution before it, and has that convolution do the sum and the ReLU
after it. Layers then run on oneDNN where they can.
"""

import copy
import operator
from typing import Any

import torch
from torch import Tensor, fx, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from classics import fastpath
from classics.fastpath import onednn


def folded(net: nn.Module) -> nn.Module:
    """Return a copy of `net` in eval mode, without gradients. It shares `net`'s tensors, and is void once they change.

    A net without convolutions has little to gain, and is returned as it is.
    """
    if not any(isinstance(layer, nn.Conv2d) for layer in net.modules()):
        return net
    shared = {id(tensor): tensor for tensor in (*net.parameters(), *net.buffers())}
    faster = fastpath.attempt(lambda: _fold_children(copy.deepcopy(net, shared).eval()))
    return net if faster is None else faster


def is_conv_with_batch_norm(module: nn.Module) -> bool:
    return type(module) is nn.Sequential and [type(layer) for layer in module] == [nn.Conv2d, nn.BatchNorm2d]


def _is_traced(module: nn.Module) -> bool:
    """Whether to replace `module` by its trace: a sequence or a residual block. Others keep their methods."""
    return type(module) is nn.Sequential or any(map(is_conv_with_batch_norm, module.children()))


def _fold_children(module: nn.Module) -> nn.Module:
    for name, child in module.named_children():
        if _is_traced(child):
            child = _fused(child)
        if type(child) in (nn.Conv2d, nn.Linear):
            child = FixedLayer(child)
        elif not isinstance(child, FixedLayer):
            _fold_children(child)
        setattr(module, name, child)
    return module


class _Tracer(fx.Tracer):
    def is_leaf_module(self, module: nn.Module, _name: str) -> bool:
        return not _is_traced(module)


def _fused(module: nn.Module) -> nn.Module:
    """Trace `module`, and let each convolution absorb the batch norm, the sum and the ReLU that follow it."""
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
        if len(absorbed) > 1:
            absorbed[-1].replace_all_uses_with(node)
        for each in absorbed[:0:-1]:
            traced.graph.erase_node(each)
        traced.add_submodule(str(node.target), FixedLayer(conv, relu))
    traced.recompile()
    return traced


class FixedLayer(nn.Module):
    """A linear layer or a convolution whose weights no longer change. The latter may add a shortcut and a ReLU."""

    def __init__(self, layer: Any, relu: bool = False) -> None:
        super().__init__()
        self.layer, self.relu = layer, relu
        self.kernels: dict[torch.dtype, onednn.Kernel] = {}

    def forward(self, x: Tensor, *shortcut: Tensor) -> Tensor:
        if x.is_cpu and torch.is_autocast_enabled("cpu"):
            x = x.to(torch.get_autocast_dtype("cpu"))
        if not onednn.suits(x):
            y = self.layer(x).add_(*shortcut) if shortcut else self.layer(x)
            return y.relu_() if self.relu else y
        if x.dtype not in self.kernels:
            self.kernels[x.dtype] = self._kernel(x)
        return self.kernels[x.dtype](x, *shortcut)

    def _kernel(self, x: Tensor) -> onednn.Kernel:
        layer = self.layer
        if isinstance(layer, nn.Conv2d):
            return onednn.convolution(layer, x, self.relu)
        return onednn.fixed_linear(layer.weight.to(x.dtype), None if layer.bias is None else layer.bias.to(x.dtype))
