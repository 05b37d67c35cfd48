"""A finished run is reused only if it would come out the same, and nothing else costs anyone a run."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest
import torch
from support import ROOT, assert_same_run, finish, only_run, photo, photos, result, spawn, stop_after

from classics.config import source
from classics.data.transforms import augment
from classics.models import resnet
from classics.tasks import classifier, schedules, task

TINY = ["train", "budget=smoke", "model.depth=8", "task.average=0.9"]
OWN = ["train", "budget=smoke", "model=custom", "model._target_=own.Net", "--config-dir", "far"]
FILES = {
    "own.py": '''"""A net."""
import importlib, json
from torch import nn
from helper import WIDTH

class Net(nn.Sequential):
    def __init__(self):
        slope = json.load(open("slope.json"))
        super().__init__(nn.Flatten(), nn.Linear(64, WIDTH), nn.LeakyReLU(slope), nn.Linear(WIDTH, 10))
        self.late, self.passes = importlib.import_module("late").AFTER, 0

    def forward(self, x):
        self.passes += self.training
        return super().forward(x) * (0.5 if self.passes > self.late else 1)
''',
    "far/helper.py": "WIDTH = 8\n",
    "late.py": "AFTER = 5\n",
    "slope.json": "0.25\n",
}
HARMLESS = [
    ("own.py", '"""A net."""', '"""A small net."""\n# with a comment'),
    ("own.py", "import importlib, json", "import importlib,  json\n"),
    ("far/helper.py", "8", "(8)  # units"),
    ("late.py", "AFTER", "\n\nAFTER"),
]
HARMFUL = [
    ("own.py", "0.5 if", "0.4 if"),
    ("far/helper.py", "8", "9"),
    ("late.py", "5", "6"),
    ("slope.json", "25", "75"),
]


def folders(out="runs"):
    return sorted(path.parent for path in Path(out).glob("*/result.json"))


def upgrade(monkeypatch, name="newer"):
    monkeypatch.setattr(source, "of_classics", lambda: name)


def wrap(monkeypatch, owner, name, change):
    usual = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given, **named: change(usual(*given, **named), *given))


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_command_gives_what_a_fresh_run_would_and_trains_only_if_it_must(inline, seed):
    Path("far").mkdir()
    draw, known = random.Random(seed), set()
    for turn in range(4):
        meaning = frozenset(draw.sample(HARMFUL, draw.choice([0, 0, 1])))
        texts = dict(FILES)
        for name, old, new in (*meaning, *draw.sample(HARMLESS, 2)):
            texts[name] = texts[name].replace(old, new)
        for name, text in texts.items():
            Path(name).write_text(text)
        said = inline(*OWN).out
        assert ("finished earlier" in said) == (meaning in known)
        known.add(meaning)
        inline(*OWN, f"out=fresh{turn}")
        assert_same_run(Path(said.split("Run folder: ")[1].strip()), only_run(f"fresh{turn}"))
    assert len(folders()) == len(known)


@pytest.mark.parametrize("edit", HARMFUL, ids=lambda edit: edit[0])
def test_each_kind_of_helper_counts(inline, edit):
    Path("far").mkdir()
    for name, text in FILES.items():
        Path(name).write_text(text)
    inline(*OWN)
    Path(edit[0]).write_text(FILES[edit[0]].replace(*edit[1:]))
    assert "have changed" in inline(*OWN).out and len(folders()) == 2


EDITS = {
    "the net": (resnet.Block, "forward", lambda y, *_: 0.9 * y),
    "the augmentation": (augment.Normalisation, "__call__", lambda x, *_: x.flip(3)),
    "a late drop": (schedules.StepDecay, "__call__", lambda factor, _, step: factor * (2 if step > 5 else 1)),
    "the loss": (classifier.Classifier, "objective", lambda means, *_: means | {"loss": 1.1 * means["loss"]}),
    "the average": (task.Task, "update_average", lambda _, own, step: own.averaged.fc.bias.mul_(0.9)),
    "the test": (classifier.Classifier, "test_step", lambda scores, *_: scores | {"loss": scores["loss"] + 0.1}),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_of_our_code_gets_new_runs_which_no_mean_mixes_with_the_old(inline, monkeypatch, edit):
    inline(*TINY)
    with monkeypatch.context() as edited:
        upgrade(edited)
        wrap(edited, *EDITS[edit])
        assert "have changed" in inline(*TINY, "seed=1").out
        assert "finished earlier" not in inline(*TINY).out
        assert "finished earlier" in inline(*TINY).out
    assert "finished earlier" in inline(*TINY).out
    inline("report", "runs")
    assert sorted(row["seeds"] for row in json.loads(Path("runs/report.json").read_text())["rows"]) == [1, 2]


@pytest.mark.parametrize(
    "words",
    ["model.depth=110 model.shortcut=none", "recipe=vae_mnist", "recipe=ddpm_cifar", "model=vit model.size=nano"],
)
def test_an_upgrade_a_move_and_other_rounding_cost_no_run(inline, monkeypatch, words):
    command = ["train", "budget=smoke", "steps=2", "data.test_size=4", *words.split()]
    inline(*command)
    Path("runs").rename("moved")
    upgrade(monkeypatch)
    with torch.backends.mkldnn.flags(enabled=False):  # other kernels, as on another machine
        assert "finished earlier" in inline(*command, "out=moved").out


def test_an_edit_of_the_loss_shows_even_in_a_net_whose_gradients_are_mostly_rounding(inline, monkeypatch):
    command = ["train", "budget=smoke", "steps=2", "data.test_size=4", "model.depth=110", "model.shortcut=none"]
    inline(*command)
    upgrade(monkeypatch)
    wrap(monkeypatch, *EDITS["the loss"])
    assert "have changed" in inline(*command).out


def test_a_real_edit_of_a_checkout_is_noticed_and_a_comment_is_not():
    for name in ("src", "conf"):
        shutil.copytree(ROOT / name, Path("checkout", name))
    model = Path("checkout/src/classics/models/resnet.py")

    def train():
        return finish(spawn(*TINY, "debug=true", env={"PYTHONPATH": str(Path("checkout/src").resolve())}))

    train()
    model.write_text(model.read_text() + "# A comment.\n")
    assert "finished earlier" in train()
    model.write_text(model.read_text().replace("y += self.shortcut(x)", "y += 0.1 * self.shortcut(x)"))
    assert "finished earlier" not in train() and len(folders()) == 2


def test_a_stopped_run_is_not_resumed_by_other_code(inline, monkeypatch):
    usual = stop_after(inline, 3)
    inline(*TINY, code=1)
    inline.switch = usual
    upgrade(monkeypatch)
    wrap(monkeypatch, *EDITS["the net"])
    inline(*TINY), inline(*TINY, "out=fresh")
    assert_same_run(*folders(), only_run("fresh"))


def test_a_renamed_class_and_a_photo_swapped_under_the_same_size_and_time_are_noticed(inline):
    for colour in ("green", "red"):
        for number in range(5):
            photo(f"photos/{colour}/{number}.bmp", colour, seed=number)
    command = [*TINY, "data=folder", "data.root=photos"]
    inline(*command)
    Path("photos/red").rename("photos/rose")
    assert "finished earlier" not in inline(*command).out
    swapped = Path("photos/rose/0.bmp")
    before = swapped.stat()
    photo(swapped, "blue")
    os.utime(swapped, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert swapped.stat().st_size == before.st_size and "finished earlier" not in inline(*command).out
    assert "finished earlier" in inline(*command).out


def test_a_corrected_description_of_published_weights_is_noticed(inline):
    import timm

    Path("theirs").mkdir()
    timm.models._hub.save_for_hf(timm.create_model("resnet18", num_classes=2), "theirs", safe_serialization=True)
    config = json.loads(Path("theirs/config.json").read_text())
    config["label_names"] = ["green", "red"]
    config["pretrained_cfg"] |= {"crop_mode": "center"}
    del config["model_args"]
    command = ["evaluate", "weights=hf:theirs", "data=folder", f"data.root={photos(red=1, green=1)}", "image_size=72"]
    for mean in (0.1, 0.9, 0.1):
        config["pretrained_cfg"]["mean"] = [mean] * 3
        Path("theirs/config.json").write_text(json.dumps(config))
        inline(*command)
    first, second = (result(folder)["metrics"]["test/loss"] for folder in folders())
    assert first != second


@pytest.mark.parametrize("lost", ["weights.safetensors", "metrics.csv", "result.json", "kernels.png"])
def test_a_lost_or_damaged_file_is_written_again(inline, lost):
    command = [*TINY, "measure=[kernels]"]
    inline(*command), inline(*command, "out=whole")
    (only_run() / lost).write_text("{}") if lost == "result.json" else (only_run() / lost).unlink()
    assert "finished earlier" not in inline(*command).out
    assert_same_run(only_run(), only_run("whole"))
    assert (only_run() / "kernels.png").exists()


def test_weights_that_are_not_the_runs_own_are_named_and_left_alone(inline):
    inline(*TINY)
    weights = only_run() / "weights.safetensors"
    weights.write_bytes(changed := weights.read_bytes()[:-4096] + bytes(4096))
    assert "weights.safetensors is damaged" in inline(*TINY, code=2).err and weights.read_bytes() == changed


def test_two_spellings_of_a_number_are_one_run(inline):
    inline(*TINY, "-m", "data.train_size=1e2,100")
    assert "finished earlier" in inline(*TINY, "data.train_size=100.0").out and len(folders()) == 1


def test_a_run_that_is_resumed_in_another_precision_records_both(inline, monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    usual = stop_after(inline, 3)
    inline(*TINY, code=1)
    inline.switch = usual
    for name in ("_is_avx512_bf16_supported", "_is_amx_tile_supported"):
        monkeypatch.setattr(torch.cpu, name, lambda: False)
    inline(*TINY)
    assert result(only_run())["hardware"]["precision"] == "bf16+fp32"
