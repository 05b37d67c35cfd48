"""The experiments on published classifiers, with a narrow random net of the same family standing in for each."""

import json
import re
from pathlib import Path

import pytest
import torch
from support import ROOT, small_imagenet

from classics import experiment as experiments
from classics.data.imagenet import ImageNet
from classics.weights import akamaster, nets, sources
from classics.weights.trained import Trained

NAMES = sorted(path.stem for path in ROOT.glob("conf/experiment/*-published.yaml") if not path.stem.startswith("vit"))
NARROW = {
    "resnet": {"_target_": "classics.models.resnet.ResNet", "depth": 18, "width": 0.03},
    "vgg": {"_target_": "classics.models.vgg.VGG", "configuration": "A", "width": 0.03},
    "densenet": {"_target_": "classics.models.densenet.DenseNet", "depth": 16, "growth": 2},
}


def stand_in(name):
    model, shape, classes = NARROW[re.search("|".join(NARROW), name)[0]], (3, 224, 224), ImageNet().classes
    file = Path(name.replace("/", "-")).resolve()
    file.write_text(name)
    torch.manual_seed(len(name))
    state = nets.new(model, shape, len(classes)).state_dict()
    views = {"crops": 1, "scales": [256]}
    return Trained(
        file, state, model, torch.zeros(3, 1, 1), torch.ones(3, 1, 1), classes, shape, "imagenet", views=views
    )


@pytest.mark.parametrize("name", NAMES)
def test_every_experiment_on_published_classifiers_runs_at_the_smoke_budget(inline, monkeypatch, name):
    small_imagenet()
    monkeypatch.setattr(sources, "Repository", str)
    monkeypatch.setattr(sources, "_from_hub", stand_in)
    monkeypatch.setattr(akamaster, "open_named", stand_in)
    inline("reproduce", name, "budget=smoke", *(["data=imagenet"] if "cifar" in name else []))
    experiment = experiments.load(experiments.find(name))
    report = json.loads(Path("runs", name, "report.json").read_text())
    assert {claim["verdict"] for claim in report["claims"]} == {"not run"}
    measured = {metric for row in report["rows"] for metric, each in row["metrics"].items() if each["values"]}
    assert {*(claim.metric for claim in experiment.claims), *experiment.columns} <= measured
    assert {path.stem for path in Path("runs", name).glob("*.png")} == experiment.figures.keys()
