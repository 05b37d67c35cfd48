import json
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from support import assert_same_run, only_run, result, saved, stop_after

from classics.analysis.vae.bounds import estimator_b
from classics.config.compose import Composer
from classics.config.overrides import keyed
from classics.data.digits import Digits
from classics.data.settings import Augment
from classics.data.training_batches import TrainingBatches
from classics.models.vae import VAE
from classics.tasks.adagrad import Adagrad
from classics.tasks.aevb import AEVB
from classics.tasks.wake_sleep import WakeSleep
from classics.training import build
from classics.training.callbacks.seeding import seed_noise

SMALL = ["train", "recipe=vae_mnist", "budget=smoke", "model.latent=2", "model.hidden=16", "data.test_size=7"]
MCEM = ["task=mcem", "data.train_size=100", "steps=6", "task.scores=[prior_likelihood]"]
COMPILED = pytest.param(["machine.compile=true"], marks=pytest.mark.compiles)


def reached(net, loss):
    net.zero_grad()
    loss.backward()
    return {name.split(".")[0] for name, parameter in net.named_parameters() if parameter.grad is not None}


def test_wake_and_sleep_each_update_only_their_own_net():
    task, x = WakeSleep(VAE(2, 8, image_shape=(4,)), None, 10, ["bound"]), torch.rand(5, 4)
    assert reached(task.net, task.wake(x)) == {"decoder"}
    assert reached(task.net, task.sleep(5)) == {"encoder"}


@pytest.mark.parametrize("size", [1, 10, 300])
@pytest.mark.parametrize("estimator", ["A", "B"])
def test_the_bound_is_in_nats_per_example_whatever_the_batch(size, estimator):
    net = VAE(3, 8)
    for parameter in net.parameters():
        parameter.data.zero_()  # q is the prior, and every pixel a fair coin
    loss = AEVB(net, None, 10, estimator, samples=2).objective(torch.rand(size, 784).round())
    assert loss.item() == pytest.approx(784 * np.log(2), rel=1e-5)


def test_the_bound_is_minus_its_two_terms_image_by_image():
    task = AEVB(VAE(3, 8), None, 10, scores=["kl", "bound", "reconstruction_error"])
    found = task.test_step(torch.rand(5, 1, 28, 28).round())
    torch.testing.assert_close(found["bound"], -found["reconstruction_error"] - found["kl"], rtol=0, atol=0)
    assert (found["kl"] > 0).all()


@pytest.mark.parametrize("fused", [False, True])
def test_adagrads_warm_up_adds_up_gradients_and_moves_nothing(fused):
    weight = torch.zeros(1, requires_grad=True)
    optimizer, path = Adagrad([weight], lr=0.1, warm_up=3, fused=fused), []
    for _ in range(5):
        weight.grad = torch.tensor([2.0])
        optimizer.step()
        path.append(weight.item())
    assert path == pytest.approx([0, 0, 0, -0.1 / 4**0.5, -0.1 / 4**0.5 - 0.1 / 5**0.5])
    assert optimizer.param_groups[0]["lr"] == 0.1


def test_the_runner_makes_the_updates_of_algorithm_1_with_its_weight_prior(inline):
    inline(*SMALL, "steps=30", "machine.precision=fp32", "data.train_size=200")
    torch.manual_seed(0)
    net = VAE(2, 16, image_shape=(64,))
    optimizer = torch.optim.Adagrad(net.parameters(), 0.01)
    data = Digits(steps=30, batch_size=100, train_size=200, augment=Augment(pixels="binary", resample=True))
    for first, (images, _) in zip((0, 25), TrainingBatches(data, range(30)).several_steps(25), strict=True):
        seed_noise(0, first, 0, torch.device("cpu"))
        for (x,) in images:
            log_prior = sum(-0.5 * parameter.square().sum() for parameter in net.parameters())
            optimizer.zero_grad()
            (-(estimator_b(net, x).mean() + log_prior / 200)).backward()
            optimizer.step()
    torch.testing.assert_close(load_file(only_run() / "weights.safetensors"), net.state_dict(), rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize(
    "settings",
    [[], ["task=wake_sleep", "machine.micro_batch=50"], MCEM, ["machine.precision=fp16"], COMPILED],
    ids=["aevb", "wake-sleep", "mcem", "fp16", "compiled"],
)
def test_a_stopped_run_continues_bit_for_bit(inline, settings):
    inline(*SMALL, *settings, "out=straight")
    usual = stop_after(inline, 2)
    inline(*SMALL, *settings, code=1)
    assert saved(only_run())["global_step"] == (2 if settings == MCEM else 50)
    inline.switch = usual
    inline(*SMALL, *settings)
    assert_same_run(only_run(), only_run("straight"))
    torch.testing.assert_close(*(saved(only_run(out))["state_dict"] for out in ("runs", "straight")), rtol=0, atol=0)


def test_every_method_learns_and_the_two_likelihood_estimators_agree(inline):
    common = [*SMALL, "model.hidden=200", "data.test_size=100", "optimizer.lr=0.1", "eval.every=2000"]
    for method, rate in (("aevb", 0.1), ("wake_sleep", 0.02)):
        inline(
            *common,
            f"task={method}",
            f"optimizer.lr={rate}",
            "steps=1500",
            "task.scores=[bound,likelihood,importance]",
            f"out={method}",
        )
    inline(*common, "task=mcem", "data.train_size=300", "steps=40", "out=mcem")
    pixels = Digits(augment=Augment(pixels="binary"), test_size=100).test.images / 255
    frequency = (Digits().train.images.mean(0) / 256).clip(1e-4)
    independent = np.log(np.where(pixels, frequency, 1 - frequency)).sum() / 100
    metrics = {method: result(only_run(method))["metrics"] for method in ("aevb", "wake_sleep", "mcem")}
    assert all(each["test/likelihood"] > independent + 0.25 for each in metrics.values()), (metrics, independent)
    assert metrics["aevb"]["test/likelihood"] == pytest.approx(metrics["aevb"]["test/importance"], abs=0.4)
    assert metrics["aevb"]["test/bound"] == pytest.approx(metrics["aevb"]["test/importance"], abs=1)
    assert metrics["mcem"]["train/acceptance"] == pytest.approx(0.9, abs=0.07)


def test_two_ranks_make_one_ranks_autoencoder_and_keep_all_of_mcems_chains(cli, inline):
    plain = [*SMALL, "task=autoencoder", "augment.resample=false", "machine.precision=fp32", "steps=30"]
    inline(*plain, "out=alone")
    cli(*plain, "machine.devices=2", "machine.micro_batch=25", "out=ranks")
    torch.testing.assert_close(
        *(saved(only_run(out))["state_dict"] for out in ("alone", "ranks")), rtol=1e-3, atol=1e-4
    )
    assert result(only_run("ranks"))["examples_evaluated"] == 7

    cli(*SMALL, *MCEM, "steps=1", "machine.devices=2", "out=chains")
    torch.manual_seed(0)
    VAE(2, 16, image_shape=(64,))
    moved = (saved(only_run("chains"))["state_dict"]["chains"] - torch.randn(100, 2)).norm(dim=1)
    assert ((moved > 0) & (moved < 1)).sum() > 90  # also the other rank's half


@pytest.mark.parametrize("method", ["aevb", "wake_sleep", "autoencoder"])
def test_the_objective_is_one_graph_and_stays_on_its_device(method):

    config = Composer("train").config(keyed([*SMALL[1:], f"task={method}"]))
    data = build.data(config)
    task = build.task(config, build.net(config, data), data)
    assert torch.compile(task.objective, fullgraph=True, backend="aot_eager")(torch.rand(4, 64)).isfinite()
    images, _ = next(TrainingBatches(data, range(2), device=torch.device("meta")).several_steps(2))
    assert task.to("meta").objective(images[0, 0]).is_meta


def test_evaluate_and_sample_need_only_the_run_folder(inline):
    inline(*SMALL, "data.test_size=500", "task.scores=[bound,reconstruction]")
    folder = only_run()
    inline("evaluate", f"weights={folder}", "task.scores=[bound,reconstruction]", "out=tested")
    trained, tested = result(folder)["metrics"], result(only_run("tested"))["metrics"]
    assert tested["test/reconstruction"] == pytest.approx(trained["test/reconstruction"], rel=1e-5)
    assert tested["test/bound"] == pytest.approx(trained["test/bound"], abs=0.3)

    def drawn(out, *words):
        inline("sample", f"weights={folder}", f"out={out}", *words)
        return [np.asarray(Image.open(path)) for path in sorted(Path(out).glob("*/*.png"))]

    *nine, sheet = drawn("a", "n=9")
    assert (len(nine), nine[0].shape, sheet.shape) == (9, (8, 8), (28, 28))
    assert np.array_equal(sheet[1:9, 10:18], nine[1])
    assert np.array_equal(drawn("b", "n=300")[:9], nine)
    assert not np.array_equal(drawn("c", "n=9", "seed=1")[:9], nine)


def test_a_classifier_cannot_be_sampled(inline):
    inline("train", "budget=smoke", "model.depth=8", "steps=0")
    assert "classifier" in inline("sample", f"weights={only_run()}", code=2).err


def test_a_vae_sweep_reports_its_bound_and_logs_to_wandb(inline):
    inline(*SMALL, "-m", "model.latent=2,3", "measure=[manifold,samples,codes]", "logger=wandb")
    inline("report", "runs")
    rows = json.loads(Path("runs/report.json").read_text())["rows"]
    assert [row["label"] for row in rows] == ["latent=2", "latent=3"]
    assert "Test bound" in Path("runs/report.md").read_text()
    assert len(list(Path("runs").glob("*/wandb/offline-*/files/media/images/figures/samples*"))) == 2
