import json
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from scipy import linalg
from support import assert_same_run, only_run, photo, result, saved, stop_after
from torch import nn

from classics.analysis.ddpm import quality
from classics.config.compose import Composer
from classics.config.overrides import keyed
from classics.tasks.task import Task

SMOKE = ["train", "recipe=ddpm_cifar", "budget=smoke"]


def test_the_recipe_is_the_papers():
    config = Composer("train").config(keyed(["recipe=ddpm_cifar"]))
    assert (config.steps, config.batch_size, config.optimizer["lr"], config.schedule["warm_up"]) == (
        800_000,
        128,
        2e-4,
        5000,
    )
    assert (config.task["clip"], config.task["average"], config.augment.mirror) == (1, 0.9999, True)
    assert (config.model["dropout"], config.model["variance"]) == (0.1, "beta")


def test_the_average_matches_a_hand_calculation_and_covers_buffers():
    task = Task(nn.BatchNorm1d(1), None, average=0.2)
    expected = 1.0
    for step, value in enumerate([3.0, -2.0, 5.0, 7.0], 1):
        task.net.weight.data.fill_(value), task.net.running_var.fill_(value)
        task.update_average(step)
        decay = min(0.2, step / (step + 9))
        expected = decay * expected + (1 - decay) * value
    assert [task.evaluation_net.weight.item(), task.evaluation_net.running_var.item()] == pytest.approx([expected] * 2)


def test_a_run_resumes_exactly_keeps_both_sets_of_weights_and_saves_the_average(inline):
    command = [*SMOKE, "steps=6", "machine.micro_batch=2"]
    inline(*command, "out=straight")
    unstopped = stop_after(inline, 3)
    inline(*command, "out=resumed", code=1)
    inline.switch = unstopped
    inline(*command, "out=resumed")
    assert_same_run(only_run("straight"), only_run("resumed"))
    state, final = saved(only_run("resumed"))["state_dict"], load_file(only_run("resumed") / "weights.safetensors")
    key = "unet.last.weight"
    assert torch.equal(final[key], state[f"averaged.{key}"]) and not torch.equal(final[key], state[f"net.{key}"])
    assert result(only_run("resumed"))["averaged_weights"]


def test_a_flat_folder_trains_and_its_run_is_evaluated_with_a_standard_error(inline):
    for number in range(10):
        photo(f"flat/{number}.png", seed=number)
    inline(*SMOKE, "data=folder", "data.root=flat", "image_size=8")
    assert "±" in inline("evaluate", f"weights={only_run()}", "eval.timesteps=3", "out=tested").out
    metrics = result(only_run("tested"))["metrics"]
    assert metrics["test/bits_per_dim"] == pytest.approx(metrics["test/rate"] + metrics["test/decoder"])
    assert result(only_run("tested"))["examples_evaluated"] == 2


def test_samples_depend_on_their_number_alone_and_an_interrupted_command_goes_on(inline):
    inline(*SMOKE)
    command = ["sample", f"weights={only_run()}", "steps=5", "machine.precision=fp32"]

    def pixels(out):
        return np.stack([np.asarray(Image.open(path)) for path in sorted(Path(out).glob("*/0*.png"))]).astype(int)

    assert "not the paper's" in inline(*command, "n=300", "out=many").out
    inline(*command, "n=3", "out=few")
    inline(*command, "n=300", "machine.devices=2", "out=shared")
    whole = pixels("many")
    assert abs(pixels("few") - whole[:3]).max() <= 1 and abs(pixels("shared") - whole).max() <= 1
    assert len(np.unique(whole, axis=0)) == 300

    first, last = (next(Path("many").glob(f"*/{name}.png")) for name in ("000000", "000299"))
    last.unlink()
    written = first.stat().st_mtime_ns
    inline(*command, "n=300", "out=many")
    assert np.array_equal(pixels("many"), whole) and first.stat().st_mtime_ns == written
    assert not json.loads(first.with_name("sampling.json").read_text())["as_published"]


def test_fid_is_the_closed_form_and_the_inception_score_counts_classes():
    torch.manual_seed(0)
    drawn, real = torch.randn(4000, 4) @ torch.rand(4, 4) + 1, torch.randn(300, 4)
    logits = 50 * torch.eye(5)[torch.arange(4000) % 5]
    found = quality.scores(zip(drawn.split(999), logits.split(999), strict=True), real.split(64), features=4)
    (a, b), gap = (np.cov(each.double().T) for each in (drawn, real)), drawn.double().mean(0) - real.double().mean(0)
    assert found["fid"] == pytest.approx(
        gap.square().sum().item() + np.trace(a + b - 2 * linalg.sqrtm(a @ b).real), abs=1e-6
    )
    assert found["inception_score"] == pytest.approx(5, rel=0.02)


def test_features_are_torch_fidelitys_with_its_tensorflow_resize(monkeypatch):
    """With random weights, since the real ones would need a download."""
    from torch_fidelity import feature_extractor_inceptionv3 as theirs

    with monkeypatch.context() as patch:
        patch.setattr(theirs, "load_state_dict_from_url", lambda *_, **__: {})
        patch.setattr(theirs.FeatureExtractorInceptionV3, "load_state_dict", lambda *_: None)
        reference = theirs.FeatureExtractorInceptionV3("reference", ["2048", "logits_unbiased"])
    for layer in reference.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight)
    torch.save(reference.state_dict(), "inception.pth")
    pixels = torch.randint(256, (1, 3, 32, 32), dtype=torch.uint8)
    torch.testing.assert_close(
        quality.extract(quality.inception(Path("inception.pth")), pixels), tuple(reference(pixels))
    )


def test_other_inception_weights_are_refused_before_training(cli, monkeypatch):
    monkeypatch.setattr(quality, "MIRRORS", ())
    Path("data").mkdir()
    Path("data", quality.INCEPTION.name).write_bytes(b"other weights")
    assert quality.INCEPTION.sha256 in cli(*SMOKE, "measure=[quality]", code=2).err


@pytest.mark.parametrize(
    ("overrides", "name"),
    [([], "fid"), (["eval.steps=5"], "fid_not_comparable"), (["eval.images=19"], "fid_not_comparable")],
)
def test_only_the_papers_protocol_gives_a_score_its_plain_name(inline, monkeypatch, overrides, name):
    monkeypatch.setattr(quality, "PAPER_SAMPLES", 20)
    monkeypatch.setattr(quality, "inception_weights", Path)
    monkeypatch.setattr(quality, "inception", lambda _: nn.Identity())
    monkeypatch.setattr(quality, "extract", lambda _, pixels: (pixels.flatten(1)[:, :4].float(),) * 2)
    monkeypatch.setattr(quality.scores, "__defaults__", (4,))
    inline(*SMOKE, "model.timesteps=25", "measure=[quality]", "eval.steps=null", "eval.images=20", *overrides)
    assert [key for key in result(only_run())["metrics"] if "fid" in key] == [f"quality/{name}"]
