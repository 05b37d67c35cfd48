"""Building a net, and giving it trained weights."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.hooks import RemovableHandle

from classics.config.instantiate import create
from classics.config.schema import Spec
from classics.config.user_code import without_breakpoints
from classics.data.settings import Views
from classics.errors import UserError, one_line
from classics.fastpath.folded_batch_norm import folded
from classics.models.ensemble import Ensemble, Rescale
from classics.models.heads import linear_layers
from classics.models.registry import is_ours
from classics.models.workarounds import guard_convolutions
from classics.weights.trained import Trained
from classics.weights.trust import model_of


class _WithoutDraws(TorchFunctionMode):
    """Makes the functions that fill a tensor with random numbers do nothing."""

    DRAWS = (Tensor.uniform_, Tensor.normal_, nn.init.uniform_, nn.init.normal_, nn.init.kaiming_uniform_)

    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function in self.DRAWS:
            return args[0] if args else kwargs["tensor"]
        return function(*args, **(kwargs or {}))


def sizes_for(image_shape: tuple[int, ...], classes: int) -> dict[str, Any]:
    """Return the arguments that a model's constructor gets from the data, if it names them."""
    return {
        "in_channels": image_shape[0],
        "num_classes": classes,
        "image_size": image_shape[-2:][0],
        "image_shape": image_shape,
    }


def new(model: Spec, image_shape: tuple[int, ...], classes: int, blank: bool = False, **offered: object) -> nn.Module:
    """Build a net. With `blank`, one of ours skips its random initialisation, which takes seconds in a large one."""
    with _WithoutDraws() if blank and is_ours(model) else nullcontext():
        net = create("model", model, **sizes_for(image_shape, classes), **offered)
    if not isinstance(net, nn.Module):
        raise UserError(f"The model {model['_target_']} gave a {type(net).__name__}, not an nn.Module.")
    guard_convolutions(net)
    return net


def for_inference(net: nn.Module, model: Spec) -> Any:
    """Return a faster copy of one of our nets. A user's stays as it is, even if it builds on our classes."""
    return folded(net) if is_ours(model) else net


def load(net: nn.Module, trained: Trained, new_head: bool = False) -> nn.Module:
    """Give `net` the trained weights. With `new_head`, its last linear layer and any auxiliary ones start at zero."""
    state = dict(trained.state)
    linear = linear_layers(net) if new_head else []
    heads = [
        (name, layer)
        for name, layer in linear
        if layer is linear[-1][1] or layer.weight.shape != state.get(f"{name}.weight", layer.weight).shape
    ]
    fresh = {f"{name}.{key}": each for name, layer in heads for key, each in layer.named_parameters()}
    try:
        missing, unexpected = net.load_state_dict({key: state[key] for key in state if key not in fresh}, strict=False)
        if odd := [*(key for key in missing if key not in fresh), *unexpected]:
            raise RuntimeError(f"only one of them has {', '.join(odd)}")
    except RuntimeError as error:
        raise UserError(f"{trained.name} does not fit the model: {' '.join(str(error).split())[:300]}") from error
    for parameter in fresh.values():
        nn.init.zeros_(parameter)
    return net


def restored(sources: Sequence[Trained], asked: Spec, image_shape: tuple[int, ...] | None = None) -> nn.Module:
    """Return the net of one source, or the ensemble of several. It takes images as the first expects them."""
    first, members = sources[0], []
    for trained in sources:
        if (trained.classes, trained.task) != (first.classes, first.task) or (
            sources[1:] and first.task != "classifier"
        ):
            raise UserError(
                f"An ensemble needs classifiers of the same classes: {first.name} and {trained.name} are not."
            )
        net = new(model_of(trained, asked), image_shape or first.image_shape, len(trained.classes), blank=True)
        members.append(load(net, trained))
    if len(members) == 1:
        return members[0]
    scales = (Rescale(first.std / each.std, (first.mean - each.mean) / each.std) for each in sources)
    return Ensemble([nn.Sequential(scale, net) for scale, net in zip(scales, members, strict=True)])


def try_on(net: nn.Module, forward_pass: Callable[[nn.Module, Tensor], object], image_shape: tuple[int, ...]) -> object:
    """Make the net channels-last if it allows that, and return the shape of its output for two images."""
    layout = lay_out(net, torch.channels_last)
    try:
        return output_shape(net, forward_pass, image_shape)
    except UserError:  # as with the common x.view(len(x), -1)
        layout.remove()
        lay_out(net, torch.contiguous_format)
        return output_shape(net, forward_pass, image_shape)


def check_dense(net: nn.Module, views: Views, image_shape: tuple[int, ...]) -> None:
    """Refuse a dense test protocol for a net that takes images of one size only."""
    if views.is_dense:
        channels, side, _ = image_shape
        try:
            output_shape(net, nn.Module.__call__, (channels, side, side + 32))
        except UserError as error:
            raise UserError(f"eval.crops={views.crops} is not for this net, which takes one size only.") from error


def output_shape(
    net: nn.Module, forward_pass: Callable[[nn.Module, Tensor], object], image_shape: tuple[int, ...]
) -> object:
    try:
        with torch.no_grad(), without_breakpoints():
            output = forward_pass(net.eval(), torch.zeros(2, *image_shape))
    except Exception as error:
        raise UserError(
            f"The model {type(net).__name__} fails on images of shape {image_shape}: {one_line(error)}"
        ) from error
    finally:
        net.train()
    return tuple(output.shape) if isinstance(output, Tensor) else f"a {type(output).__name__}"


def lay_out(net: nn.Module, layout: torch.memory_format) -> RemovableHandle:
    """Lay out the net's kernels, and the images that it is called with, in `layout`."""
    for parameter in net.parameters():
        if parameter.ndim == 4:
            parameter.data = parameter.data.to(memory_format=layout)
    return net.register_forward_pre_hook(lambda _net, inputs: (inputs[0].to(memory_format=layout), *inputs[1:]))
