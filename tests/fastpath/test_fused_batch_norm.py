import copy
from functools import partial

import pytest
import torch
import torch.nn.functional as F

from classics.fastpath.fused_batch_norm import fused_forward, norm_add_relu
from classics.models.densenet import DenseNet
from classics.models.resnet import CifarResNet

pytestmark = pytest.mark.compiles


NETS = {f"shortcut {option}": (partial(CifarResNet, 8, option), 7) for option in ("none", "A", "C")}
NETS["dense"] = partial(DenseNet, 16, growth=7, dropout=0.2, num_classes=10, image_size=8), 15


@pytest.mark.parametrize(("make", "norms"), NETS.values(), ids=NETS)
def test_a_fused_net_computes_what_torch_does(make, norms):
    torch.manual_seed(0)
    plain = make().to(memory_format=torch.channels_last)
    for module in plain.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.weight.data.uniform_(0.5, 1.5)
            module.bias.data.normal_()
    fused = copy.deepcopy(plain)
    images, labels = torch.randn(16, 3, 8, 8) + 1, torch.arange(16) % 10
    forward = fused_forward(fused)
    assert sum(node.target is norm_add_relu for node in forward.__self__.graph.nodes) == norms

    losses = []
    for net in (plain, forward):
        torch.manual_seed(1)  # for dropout
        losses.append(F.cross_entropy(net(images), labels))
        losses[-1].backward()

    torch.testing.assert_close(*losses)
    torch.testing.assert_close(fused.state_dict(), plain.state_dict(), rtol=1e-4, atol=1e-5)
    gradients = [[parameter.grad for parameter in net.parameters()] for net in (plain, fused)]
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize("has_shortcut", [True, False])
def test_in_bf16_it_is_at_least_as_close_to_the_exact_answer_as_torch(has_shortcut):
    torch.manual_seed(0)
    x, shortcut, dy = (torch.randn(16, 16, 8, 8).bfloat16() + 2 for _ in range(3))

    def outputs(function, dtype):
        norm = torch.nn.BatchNorm2d(16).to(torch.float64 if dtype == torch.float64 else torch.float32)
        inputs = [each.to(dtype).clone().requires_grad_() for each in (x, shortcut - 2)]
        y = function(norm, inputs[0], inputs[1] if has_shortcut else None)
        y.backward(dy.to(dtype))
        return [each.double() for each in (y, inputs[0].grad, norm.weight.grad, norm.bias.grad)]

    def unfused(norm, x, shortcut):
        return (norm(x) + shortcut if has_shortcut else norm(x)).relu()

    exact = outputs(unfused, torch.float64)
    pairs = zip(outputs(norm_add_relu, torch.bfloat16), outputs(unfused, torch.bfloat16), exact, strict=True)
    for ours, theirs, truth in pairs:
        assert (ours - truth).norm() <= 1.05 * (theirs - truth).norm() + 2e-6 * truth.norm()  # sums round in fp32
