"""Our modules in a Trainer that knows nothing of this package."""

from functools import partial

import pytest
import torch
from lightning import Trainer
from lightning.pytorch.callbacks import EarlyStopping
from safetensors.torch import load_file
from support import only_run, photos, result, small_imagenet
from torch.utils.data import DataLoader, TensorDataset

import classics
from classics.data.digits import Digits
from classics.errors import UserError
from classics.models.ddpm import DDPM
from classics.models.resnet import CifarResNet
from classics.models.vae import VAE
from classics.tasks.aevb import AEVB
from classics.tasks.classifier import Classifier
from classics.tasks.ddpm import Denoising
from classics.tasks.mcem import MonteCarloEM

VAE_RECIPE = "recipe=vae_mnist model.latent=2 model.hidden=16 data.test_size=8"
TASKS = {
    "classifier": "model.depth=8 task.average=0.9",
    "aevb": f"{VAE_RECIPE} task.scores=[bound,likelihood]",
    "wake_sleep": f"{VAE_RECIPE} task=wake_sleep",
    "autoencoder": f"{VAE_RECIPE} task=autoencoder",
    "mcem": f"{VAE_RECIPE} task=mcem data.train_size=50",
    "ddpm": "recipe=ddpm_cifar",
}


def trainer(**flags):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    return Trainer(accelerator="cpu", **quiet | flags)


@pytest.mark.parametrize("task", TASKS)
def test_every_task_fits_validates_tests_predicts_and_loads(task):
    module, data = classics.build("budget=smoke", "steps=6", "data.val_size=8", *TASKS[task].split())
    before = [each.clone() for each in module.evaluation_net.parameters()]
    fitted = trainer(max_steps=data.steps)
    fitted.fit(module, data)
    assert fitted.global_step == 6 and fitted.callback_metrics["train/loss"].isfinite()
    assert not all(map(torch.equal, before, module.evaluation_net.parameters()))

    for split, loop in (("val", fitted.validate), ("test", fitted.test)):
        (metrics,) = loop(module, data, verbose=False)[:1]
        assert any(name.startswith(f"{split}/") for name in metrics)
        assert torch.tensor(list(metrics.values())).isfinite().all()
    predicted = torch.cat(fitted.predict(module, data))
    assert predicted.shape == (len(data.test), *module.output_shape(data.image_shape, 10))

    fitted.save_checkpoint("own.ckpt")
    loaded = type(module).load_from_checkpoint("own.ckpt", weights_only=True)
    torch.testing.assert_close(loaded.state_dict(), module.state_dict(), rtol=0, atol=0)
    resumed = trainer(max_steps=8)
    resumed.fit(loaded, data, ckpt_path="own.ckpt")
    assert resumed.global_step == 8


def test_a_stock_trainer_makes_the_runners_run_with_its_schedule_and_its_average(inline):
    words = ["budget=demo", "model.depth=8", "steps=40", "batch_size=64", "task.average=0.9"]
    inline("train", *words, "machine.precision=fp32")
    module, data = classics.build(*words)
    fitted = trainer(max_steps=data.steps)
    fitted.fit(module, data)
    torch.testing.assert_close(module.averaged.state_dict(), load_file(only_run() / "weights.safetensors"))
    assert fitted.optimizers[0].param_groups[0]["lr"] == pytest.approx(0.03 / 100)
    assert fitted.test(module, data)[0]["test/error"] == result(only_run())["metrics"]["test/error"] < 60
    assert Classifier.load_from_checkpoint(only_run() / "last.ckpt").hparams["average"] == 0.9


def test_parts_made_by_hand_learn_epoch_by_epoch_and_stop_early_on_held_out_images():
    torch.manual_seed(0)
    task, data = Classifier(CifarResNet(8, in_channels=1), partial(torch.optim.SGD, lr=0.05, momentum=0.9)), Digits()
    once = trainer(max_epochs=1)
    once.fit(task, data)
    assert once.global_step == 11  # 1,297 images in batches of 128
    assert once.validate(task, data)[0].keys() == {"train/loss", "train/error", "train/top5_error"}

    stopping = trainer(max_epochs=50, callbacks=[EarlyStopping("val/error", min_delta=2, patience=2)])
    stopping.fit(task, data)
    assert stopping.current_epoch < 50 and stopping.test(task, data)[0]["test/error"] < 15
    train, val = ({image.tobytes() for image in split.images} for split in (data.train, data.val))
    assert (len(val), len(train), train & val) == (130, 1167, set())

    stopping.save_checkpoint("own.ckpt")
    loaded = Classifier.load_from_checkpoint("own.ckpt", net=CifarResNet(8, in_channels=1))
    assert torch.equal(loaded.net.fc.weight, task.net.fc.weight)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Classifier(CifarResNet(8, in_channels=1)),
        lambda: AEVB(VAE(2, 8, image_shape=(1, 8, 8)), None, 20),
        lambda: MonteCarloEM(VAE(2, 8, image_shape=(1, 8, 8)), None, 20, scores=["prior_likelihood"]),
        lambda: Denoising(DDPM(8, [1], [], 1, timesteps=25, image_shape=(1, 8, 8))),
    ],
)
def test_a_task_takes_the_batches_of_an_ordinary_loader(make):
    loader, task = DataLoader(TensorDataset(torch.rand(20, 1, 8, 8), torch.arange(20) % 10), 8), make()
    fitted = trainer(max_epochs=2)
    fitted.fit(task, loader, loader)
    assert fitted.global_step == 6 and any(name.startswith("val/") for name in fitted.callback_metrics)
    assert fitted.test(task, loader, verbose=False)[0] and len(fitted.predict(task, loader)) == 3


@pytest.mark.parametrize(
    "words", ["data=digits", "data=folder data.root=photos", "recipe=resnet_imagenet image_size=32 eval.scales=[40]"]
)
def test_a_data_sets_loaders_have_a_length_and_can_be_iterated_again(words):
    photos(red=5, green=5), small_imagenet()
    _, data = classics.build("budget=smoke", "batch_size=2", *words.split())
    for loader in (data.train_dataloader(), data.val_dataloader(), data.test_dataloader(), data.predict_dataloader()):
        first, second = list(loader), list(loader)
        assert len(first) == len(second) == len(loader) > 0
        assert first[0][0].shape[1:] == data.image_shape


def test_a_checkpoint_names_no_class_that_is_then_imported():
    module, data = classics.build("budget=smoke", "model.depth=8")
    module.hparams["net"] = {"_target_": "os.mkdir", "path": "ran"}
    fitted = trainer(max_steps=1)
    fitted.fit(module, data)
    fitted.save_checkpoint("theirs.ckpt")
    with pytest.raises(UserError, match=r"os\.mkdir"):
        Classifier.load_from_checkpoint("theirs.ckpt")


def test_build_refuses_what_it_leaves_to_the_trainer():
    with pytest.raises(UserError, match=r"machine\.devices"):
        classics.build("budget=smoke", "machine.devices=2")


def test_a_step_that_the_loss_scaler_skips_leaves_no_garbage_in_the_momentum(inline, monkeypatch):
    """With deterministic algorithms, torch fills fresh memory with NaN."""
    monkeypatch.setattr(torch.amp, "GradScaler", partial(torch.amp.GradScaler, init_scale=2.0**22))
    try:
        inline(
            "train", "budget=smoke", "model=lenet", "steps=20", "machine.precision=fp16", "trainer.deterministic=true"
        )
    finally:
        torch.use_deterministic_algorithms(False)
    state = torch.load(only_run() / "last.ckpt")
    assert state["loss_scaler"]["scale"] < 2.0**22
    assert all(each["momentum_buffer"].isfinite().all() for each in state["optimizer_states"][0]["state"].values())
