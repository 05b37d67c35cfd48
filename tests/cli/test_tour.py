import re
from pathlib import Path

import pytest

from classics import experiment as experiments
from classics.config.compose import Composer
from classics.config.overrides import keyed
from classics.report.tour import Stop, Tour

STOPS = Tour.load().stops
TINY = """
title: Is a <wide> net larger?
set: [recipe=vae_mnist, data=digits, steps=2, data.test_size=4]
seeds: [0]
columns: [test/bound]
rows:
  narrow: {set: [model.hidden=1, model.latent=1]}
  wide: {set: [model.hidden=2, model.latent=1]}
claims:
  - {text: The wide net is larger., answer: "It has {wide} weights.",
     metric: params, counted: true, holds: [wide > narrow]}
  - {text: The narrow net is larger., metric: params, counted: true, holds: [narrow > wide]}
  - {text: The wide net ends higher., metric: test/bound, holds: [wide > narrow], least_budget: paper}
figures:
  sizes: {caption: The sizes., panels: [{kind: bars, metrics: [params], rows: [narrow, wide]}]}
"""


@pytest.fixture
def tiny_tour(monkeypatch):
    Path("conf/experiment").mkdir(parents=True)
    Path("conf/experiment/tiny.yaml").write_text(TINY)
    stop = Stop(paper="VAE", year=2013, idea="Count", experiment="tiny", story="Once upon a time.")
    tour = Tour(title="A tour", opening="First.", closing="Last.", chapters={"One": [stop]})
    monkeypatch.setattr(Tour, "load", lambda: tour)
    return "tour", "--config-dir", "conf"


def test_the_tour_stops_once_at_each_paper():
    papers = ["AlexNet", "DDPM", "DenseNet", "GoogLeNet", "ResNet", "VAE", "VGG", "ViT"]
    assert sorted(stop.paper for stop in STOPS) == papers


@pytest.mark.parametrize("stop", STOPS, ids=lambda stop: stop.experiment)
def test_each_stop_needs_no_download_and_can_judge_a_claim_of_its_paper(stop):
    experiment = experiments.load(experiments.find(stop.experiment))
    assert experiment.paper == stop.paper
    rows = {row for row, _ in experiment.runs("demo")}
    own = (claim for claim in experiment.claims if claim.answer and not claim.ours)
    assert any(claim.least_budget == "demo" and set(claim.rows) <= rows for claim in own)
    words = [*experiment.set, *experiment.budgets["demo"].set, *experiment.rows[min(rows)].set, "budget=demo"]
    config = Composer("train").config(keyed(words))
    assert config.data["_target_"].endswith((".Digits", ".Mixture")) and not config.weights


def test_the_page_has_each_stops_story_answer_figure_and_verdicts(inline, tiny_tour):
    assert "It has 332 weights." in inline(*tiny_tour).out  # 64·2 + 2, 2·2 + 2, 1·2 + 2 and 2·64 + 64
    page = Path("runs/tour/tour.html").read_text()
    for words in ("Once upon a time.", "Is a &lt;wide&gt; net larger?", "It has 332 weights.", "1 more claim that"):
        assert words in page
    assert re.findall(r'class="verdict (\w+)', page) == ["reproduced", "contradicted"]
    assert "The wide net ends higher." not in page and 'src="data:image/png' in page
    assert all(Path("runs/tour", link).exists() for link in re.findall(r'href="([^#].*?)"', page))

    Path("runs/tour/tour.html").write_text("My notes")
    assert "was changed" in inline(*tiny_tour, code=2).err
    assert Path("runs/tour/tour.html").read_text() == "My notes"


def test_a_dry_run_writes_nothing_and_a_key_of_an_experiment_is_refused(inline, tiny_tour):
    assert "dry run" in inline(*tiny_tour, "--dry-run").out
    assert "model.depth is not for the tour" in inline(*tiny_tour, "model.depth=8", code=2).err
    assert not Path("runs").exists()
