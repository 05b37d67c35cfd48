"""What users stored with a release opens in every later one. Add to this test, and never change it.

format_1.tar.xz was written by commit 753d6e5, with the commands below. It holds each of RUNS both finished and
stopped, a tiny DDPM with a bit file and the picture received from it, and the folder names of other commands.
"""

import csv
import json
import tarfile
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from support import only_run, result

SMOKE = ["train", "budget=smoke", "machine.precision=fp32"]
VAE = "recipe=vae_mnist model.latent=2 model.hidden=2"
RUNS = {
    "07519d77161d": "model=densenet model.depth=10 model.growth=2 model.dropout=0.1 steps=12 optimizer.lr=0.1 "
    "task.average=0.9 eval.every=4",
    "074e2b3f7ab6": f"{VAE} steps=75",
    "641549ea581a": f"{VAE} task=mcem data.train_size=20 steps=4 data.test_size=4",
}


@pytest.fixture(autouse=True)
def stored():
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(filter="data")


def folder(parent, mark):
    (found,) = Path(parent).glob(f"*-{mark}")
    return found


def curves(run):
    with (run / "metrics.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {(row["step"], name): float(cell) for row in rows for name, cell in row.items() if cell}


@pytest.mark.parametrize("mark", RUNS)
def test_a_finished_run_is_reused_as_it_is(inline, mark):
    before = {path: path.read_bytes() for path in folder("finished", mark).iterdir()}
    assert "finished earlier" in inline(*SMOKE, *RUNS[mark].split(), "out=finished").out
    assert before == {path: path.read_bytes() for path in before}


@pytest.mark.parametrize("mark", RUNS)
def test_a_stopped_run_resumes_to_the_same_values(inline, mark):
    resumed, straight = folder("stopped", mark), folder("finished", mark)
    state = torch.load(resumed / "last.ckpt", weights_only=True)
    state["curves"]["rows"][0]["lr"] = 7.0  # a run that began again would lose this
    torch.save(state, resumed / "last.ckpt")
    inline(*SMOKE, *RUNS[mark].split(), "out=stopped")

    weights = (load_file(run / "weights.safetensors") for run in (resumed, straight))
    torch.testing.assert_close(*weights, rtol=1e-3, atol=1e-4)
    marked = {(str(state["curves"]["rows"][0]["step"]), "lr"): 7.0}
    assert curves(resumed) == pytest.approx(curves(straight) | marked, rel=1e-2)
    assert result(resumed)["metrics"] == pytest.approx(result(straight)["metrics"], rel=1e-2)


def test_finished_runs_give_their_numbers_in_a_report(inline):
    inline("report", "finished")
    rows = json.loads(Path("finished/report.json").read_text())["rows"]
    assert len(rows) == len(RUNS)
    for row in rows:
        (name,) = row["runs"]
        recorded = result(Path("finished", name))["metrics"]
        assert {metric: row["metrics"][metric]["mean"] for metric in recorded} == recorded


def test_weights_give_the_result_that_their_run_recorded(inline):
    run = folder("finished", "07519d77161d")
    inline("evaluate", f"weights={run}", "data.test_size=16")
    tested = result(only_run())["metrics"]
    assert tested == pytest.approx({metric: result(run)["metrics"][metric] for metric in tested}, rel=1e-4)


def test_a_bit_file_decodes_to_the_same_picture_and_is_written_alike(inline):
    inline("receive", "weights=ddpm.safetensors", "bits=digit.bits", "out=now.png")
    now, then = (np.asarray(Image.open(name), int) for name in ("now.png", "received.png"))
    assert np.abs(now - then).max() <= 1 < then.std()
    inline("send", "weights=ddpm.safetensors", "image=digit.png", "out=now.bits", "bytes=41")
    assert Path("now.bits").read_bytes() == Path("digit.bits").read_bytes()


def test_an_unchanged_config_keeps_its_folders_name(inline):
    for number, (words, name) in enumerate(json.loads(Path("names.json").read_text()).items()):
        inline("train", "budget=smoke", *words.split(), f"out={number}")
        assert only_run(str(number)).name == name
