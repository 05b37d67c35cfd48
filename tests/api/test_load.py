import csv
import io
import pickle

import numpy as np
import pytest
import torch
from PIL import Image
from sklearn.datasets import load_digits
from support import OWN, only_run, photo, write_nets

import classics


def test_a_loaded_net_answers_as_predict_does_and_exports_as_it_is(inline):
    inline("train", "budget=smoke", "model.depth=8", "data.test_size=20")
    net = classics.load(only_run())
    assert not net.training and net.classes == list("0123456789")
    Image.fromarray((load_digits().images[3] * 15).astype(np.uint8)).save("three.png")
    for name in ("three.png", photo("large.png")):
        x = net.preprocess(Image.open(name))[None]
        assert torch.equal(x[0], net.preprocess(name))
        words = f"weights={only_run()}", f"images={name}", "format=csv", "top=1", "machine.precision=fp32"
        *_, label, chance = list(csv.reader(io.StringIO(inline("predict", *words).out)))[1]
        best = net(x).softmax(1).max(1)
        assert (net.classes[best.indices], best.values.item()) == (label, pytest.approx(float(chance), abs=1e-3))

    example, other, batch = torch.randn(2, 1, 8, 8), torch.randn(5, 1, 8, 8), ({0: torch.export.Dim.DYNAMIC},)
    expected = net(other).detach()
    torch.testing.assert_close(torch.export.export(net, (example,), dynamic_shapes=batch).module()(other), expected)
    torch.onnx.export(net, (example,), "net.onnx", dynamic_shapes=batch, input_names=["x"], verbose=False)
    onnxruntime = pytest.importorskip("onnxruntime", reason="onnxruntime has no build for this Python")
    (found,) = onnxruntime.InferenceSession("net.onnx").run(None, {"x": other.numpy()})
    torch.testing.assert_close(torch.from_numpy(found), expected, atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(pickle.loads(pickle.dumps(net))(other), expected)


def test_a_published_net_agrees_with_timm(published):
    import timm

    net, theirs = classics.load(published("timm/resnet18.a1_in1k")), timm.create_model("resnet18.a1_in1k", True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(theirs))
    image = Image.open(photo("photo.png", size=(400, 300)))
    torch.testing.assert_close(net.preprocess(image), transform(image), atol=0.04, rtol=0)  # two steps of a byte
    torch.testing.assert_close(net(transform(image)[None]), theirs(transform(image)[None]), atol=1e-4, rtol=1e-4)
    assert "goldfish" in net.classes[1]


def test_a_net_of_ones_own_loads_only_by_name(inline):
    write_nets()
    inline("train", *OWN, "steps=1")
    with pytest.raises(classics.UserError, match="If you trust that class"):
        classics.load(only_run())
    assert type(classics.load(only_run(), "model._target_=nets.Net")).__name__ == "Net"
    with pytest.raises(classics.UserError, match="has no effect"):
        classics.load(only_run(), "top=3")
