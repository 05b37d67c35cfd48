import copy

import pytest
import torch
import torch.nn.functional as F

from classics.fastpath.fused_batch_norm import fused_forward, norm_add_relu
from classics.models.resnet import CifarResNet

pytestmark = pytest.mark.compiles


@pytest.mark.parametrize("shortcut", ["none", "A", "C"])
def test_a_fused_net_computes_what_torch_does(shortcut):
    torch.manual_seed(0)
    plain = CifarResNet(8, shortcut).to(memory_format=torch.channels_last)
    for module in plain.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.weight.data.uniform_(0.5, 1.5)
            module.bias.data.normal_()
    fused = copy.deepcopy(plain)
    images, labels = torch.randn(16, 3, 8, 8) + 1, torch.arange(16) % 10
    forward = fused_forward(fused)
    assert sum(node.target is norm_add_relu for node in forward.__self__.graph.nodes) == 7

    losses = [F.cross_entropy(net(images), labels) for net in (plain, forward)]
    for loss in losses:
        loss.backward()

    torch.testing.assert_close(*losses)
    torch.testing.assert_close(fused.state_dict(), plain.state_dict(), rtol=1e-4, atol=1e-5)
    gradients = [[parameter.grad for parameter in net.parameters()] for net in (plain, fused)]
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-5)


def test_in_bf16_it_is_at_least_as_close_to_the_exact_answer_as_torch():
    torch.manual_seed(0)
    x, shortcut, dy = (torch.randn(16, 16, 8, 8).bfloat16() + 2 for _ in range(3))

    def outputs(function, dtype):
        norm = torch.nn.BatchNorm2d(16).to(torch.float64 if dtype == torch.float64 else torch.float32)
        inputs = [each.to(dtype).clone().requires_grad_() for each in (x, shortcut - 2)]
        y = function(norm, *inputs)
        y.backward(dy.to(dtype))
        return [each.double() for each in (y, inputs[0].grad, norm.weight.grad, norm.bias.grad)]

    def unfused(norm, x, shortcut):
        return (norm(x) + shortcut).relu()

    exact = outputs(unfused, torch.float64)
    pairs = zip(outputs(norm_add_relu, torch.bfloat16), outputs(unfused, torch.bfloat16), exact, strict=True)
    for ours, theirs, truth in pairs:
        assert (ours - truth).norm() <= 1.05 * (theirs - truth).norm() + 1e-3
