import copy
import inspect
import math
from functools import cache
from pathlib import Path

import pytest
import torch
from support import only_run, result
from torch import nn

from classics.fastpath import onednn
from classics.fastpath.folded_batch_norm import FixedLayer, folded
from classics.models import alexnet, bit, ddpm, densenet, ensemble, googlenet, lenet, resnet, vgg, vit
from classics.weights import nets

SMALL = {"num_classes": 10, "image_size": 32}
NETS = {
    "plain": lambda: resnet.CifarResNet(8, "none", batch_norm=False),
    "option A": lambda: resnet.CifarResNet(14, "A"),
    "option C": lambda: resnet.CifarResNet(8, "C"),
    "bottlenecks": lambda: resnet.ResNet(50, width=0.125, **SMALL),
    "lenet": lambda: lenet.LeNet(3),
    "alexnet": lambda: alexnet.AlexNet(width=0.25, **SMALL),
    "vgg": lambda: vgg.VGG("A-LRN", width=0.125, **SMALL),
    "googlenet": lambda: googlenet.GoogLeNet(width=0.125, **SMALL),
    "densenet": lambda: densenet.DenseNet(22, 4, **SMALL),
    "bit": lambda: bit.BiT([1, 1], 0.25, **SMALL),
    "vit": lambda: vit.ViT("nano", 8, **SMALL),
    "ddpm": lambda: ddpm.DDPM(16, (1, 2), blocks=1),
    "ensemble": lambda: ensemble.Ensemble([nn.Sequential(nn.Identity(), resnet.CifarResNet(8)) for _ in range(2)]),
}


def used(name):
    """With no layer at zero, and batch-norm statistics that matter."""
    torch.manual_seed(0)
    net = NETS[name]()
    for key, tensor in net.state_dict().items():
        if tensor.is_floating_point():
            tensor += 0.03 * (torch.rand_like(tensor) if "running_var" in key else torch.randn_like(tensor))
    return net.eval()


@pytest.mark.parametrize("name", NETS)
@pytest.mark.parametrize("kernels", ["oneDNN's", "torch's"])
@torch.no_grad()
def test_a_folded_copy_computes_what_its_net_does_and_leaves_it_alone(name, kernels, monkeypatch):
    if kernels == "torch's":
        monkeypatch.setattr("classics.fastpath.onednn.suits", lambda x: False)
    net = used(name)
    before = copy.deepcopy(net)
    faster = folded(net)
    assert any(isinstance(each, FixedLayer) for each in faster.modules())
    for count in (3, 1):
        x, t = torch.randn(count, 3, 32, 32), [torch.full((count,), 500)] * (name == "ddpm")
        exact = before(x, *t) if name in ("ddpm", "bit") else copy.deepcopy(before).double()(x.double()).float()
        assert (faster(x, *t) - exact).norm() < 1e-4 * exact.norm()
        with torch.autocast("cpu", torch.bfloat16):
            assert (faster(x, *t) - exact).norm() < 0.1 * exact.norm()
    assert str(net) == str(before)
    torch.testing.assert_close(net.state_dict(), before.state_dict(), rtol=0, atol=0)


@torch.no_grad()
def test_an_operator_that_has_gone_or_changed_leaves_the_work_to_torch(monkeypatch):
    net, x = used("option A"), torch.randn(2, 3, 32, 32)
    for broken in (None, lambda *_, **__: lambda x, *_: x):
        monkeypatch.setattr(onednn, "convolution", broken)
        monkeypatch.setattr(onednn, "_works", cache(inspect.unwrap(onednn._works)))
        torch.testing.assert_close(folded(net)(x), net(x), rtol=1e-4, atol=1e-5)


def test_a_users_change_to_one_of_our_nets_is_what_is_tested(inline):
    Path("mine.py").write_text("""
from classics.models.resnet import CifarResNet

def Net(in_channels):
    net = CifarResNet(8, in_channels=in_channels)
    net.fc.register_forward_hook(lambda layer, inputs, logits: logits * 0)
    return net
""")
    inline("train", "budget=smoke", "model=custom", "model._target_=mine.Net")
    assert result(only_run())["metrics"]["test/loss"] == pytest.approx(math.log(10))


def test_a_blank_net_draws_no_weights_unless_it_is_a_users():
    ours, theirs = {"_target_": "classics.models.vgg.VGG"}, {"_target_": "torch.nn.Linear"}
    state = torch.get_rng_state()
    nets.new(ours, (3, 32, 32), 10, blank=True)
    assert torch.equal(state, torch.get_rng_state())
    nets.new(theirs | {"in_features": 2, "out_features": 2}, (3, 32, 32), 10, blank=True)
    assert not torch.equal(state, torch.get_rng_state())
