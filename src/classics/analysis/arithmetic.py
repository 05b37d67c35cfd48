"""The papers' arithmetic, counted on the nets as they are built: where the weights and the work go."""

from typing import Any

import torch
from torch import Tensor, nn

from classics.analysis import counts
from classics.analysis.measurement import Measurement, Needs
from classics.models.googlenet import GoogLeNet
from classics.models.heads import linear_layers, weight_layers

BRANCHES = {"1x1": "1×1 branch", "3x3": "3×3 branch", "5x5": "5×5 branch", "pool": "Pooling branch"}


@Needs(
    "a net with convolutions or linear layers",
    lambda net: bool(weight_layers(net)),
    images=0,
    labels={
        "": "Parameters of the layer (millions)",
        "convolutions": "Parameters of the convolutions (millions)",
        "linear": "Parameters of the linear layers (millions)",
        "linear_share": "Linear layers' share of the parameters (%)",
    },
)
def layer_sizes(net: nn.Module) -> Measurement:
    """Count the parameters of each convolution and linear layer."""
    millions = [counts.parameters(layer) / 1e6 for layer in weight_layers(net)]
    linear = sum(counts.parameters(layer) for _, layer in linear_layers(net)) / 1e6
    share = 100 * linear / (counts.parameters(net) / 1e6)
    return Measurement({"convolutions": sum(millions) - linear, "linear": linear, "linear_share": share}, millions)


def _stack_of_three(net: nn.Module) -> list[nn.Conv2d]:
    """Return the first three 3×3 layers in a row that keep their channels and have only ReLUs between them."""
    stack: list[nn.Conv2d] = []
    for layer in net.modules():
        is_3x3 = isinstance(layer, nn.Conv2d) and layer.kernel_size == (3, 3)
        if isinstance(layer, nn.Conv2d) and is_3x3 and layer.in_channels == layer.out_channels:
            stack.append(layer)
            if len(stack) == 3:
                return stack
        elif not isinstance(layer, nn.ReLU):
            stack = []
    return []


@Needs(
    "a net with three 3×3 layers of one width in a row, such as VGG-16",
    lambda net: bool(_stack_of_three(net)),
    images=0,
    gradients=True,
    labels={
        "": "Weights for C channels (multiples of C²)",
        "field_of_two": "Side of the patch that two 3×3 layers see (pixels)",
        "field_of_three": "Side of the patch that three 3×3 layers see (pixels)",
        "two": "Two 3×3 layers",
        "one_for_two": "One 5×5 layer",
        "three": "Three 3×3 layers",
        "one_for_three": "One 7×7 layer",
        "extra_for_two": "Further weights of one 5×5 layer, over two 3×3 layers (%)",
        "extra_for_three": "Further weights of one 7×7 layer, over three 3×3 layers (%)",
    },
)
def stacks(net: nn.Module) -> Measurement:
    """Compare two and three of the net's 3×3 layers with the single layer that sees as much (VGG, section 2.3)."""
    layers = _stack_of_three(net)
    summary: dict[str, float] = {}
    channels = layers[0].in_channels
    for name, stack in (("two", layers[:2]), ("three", layers)):
        side = receptive_field(stack)
        single = nn.Conv2d(channels, channels, side, device="meta")
        stacked = sum(layer.weight.numel() for layer in stack)
        summary |= {
            f"field_of_{name}": side,
            name: stacked / channels**2,
            f"one_for_{name}": single.weight.numel() / channels**2,
            f"extra_for_{name}": 100 * (single.weight.numel() / stacked - 1),
        }
    return Measurement(summary)


def receptive_field(layers: list[nn.Conv2d], side: int = 15) -> int:
    """Return how many rows of the input affect the central output of these layers, as found by its gradient."""
    pixels = layers[0].weight.new_zeros(1, layers[0].in_channels, side, side, requires_grad=True)
    outputs = nn.Sequential(*layers)(pixels)
    (gradient,) = torch.autograd.grad(outputs[0, :, outputs.shape[2] // 2, outputs.shape[3] // 2].sum(), pixels)
    return int(gradient.abs().sum((0, 1, 3)).count_nonzero())


@Needs(
    "a GoogLeNet",
    lambda net: isinstance(net, GoogLeNet),
    images=1,
    labels={"": "Multiply-adds per image (millions)", **BRANCHES},
)
def branch_work(net: Any, images: Tensor) -> Measurement:
    """Count the multiply-adds of each of the four branches, summed over all Inception modules (GoogLeNet, Fig. 2)."""
    summary = {}
    for index, name in enumerate(BRANCHES):
        branches = nn.ModuleList(module.branches[index] for module in net.inceptions.values())
        summary[name] = counts.of_pass(branches, lambda: net(images[:1])).multiply_adds / 1e6
    return Measurement(summary)
