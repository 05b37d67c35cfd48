"""A damaged record is named in one line, and never changes a number in silence."""

import io
import json
import random
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
import yaml
from PIL import Image

from classics.errors import UserError
from classics.records import Record
from classics.report import assemble, render, scoreboard

WRONG = [None, {}, [], "", "text", True, -1, 0, 0.5, 1e300, 10**400, [[]], [None], {"a": []}, [[1e9, -1e9, 1]]]


@pytest.fixture
def run(folder):
    folder.add("a", [12.25], result={"steps": 3})
    return shutil.copytree(folder.run("a", 0), Path("runs/a-0123456789ab"))


def test_curves_that_are_cut_anywhere_or_missing_are_damaged(run):
    path = run / "metrics.csv"
    whole, rows = path.read_bytes(), Record.read(run).rows
    for length in range(len(whole) - 1):
        path.write_bytes(whole[:length])
        with pytest.raises(UserError, match=r"metrics\.csv"):
            Record.read(run).rows  # noqa: B018
    for saved_again in (whole.rstrip(), b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n") + b"\r\n,,\r\n"):
        path.write_bytes(saved_again)
        assert Record.read(run).rows == rows
    path.unlink()
    with pytest.raises(UserError, match=r"metrics\.csv is missing"):
        Record.read(run).rows  # noqa: B018


@pytest.mark.parametrize("name", ["result.json", "failure.json", "config.yaml", "../sweep.json"])
@pytest.mark.parametrize("content", ["{}", "[]", '{"format": 1}'])
def test_a_record_of_the_wrong_shape_is_named(run, cli, name, content):
    (run / name).write_text(content)
    message = cli("report", "runs", code=2).err
    assert Path(name).name in message and message.count("\n") == 1


def mutated(content, chance):
    """A copy in which one value, at any depth, is wrong or gone."""
    if not content or not isinstance(content, dict | list) or chance.random() < 0.15:
        return chance.choice(WRONG)
    copy, key = content.copy(), chance.choice(list(content) if isinstance(content, dict) else range(len(content)))
    copy[key] = mutated(content[key], chance)
    if chance.random() < 0.1:
        del copy[key]
    return copy


@pytest.mark.parametrize("bits", ["AAAA", "not base64!"])
def test_mistakes_must_have_a_bit_for_each_test_image(folder, bits):
    folder.add("a", [1], result={"mistakes": {"test/error": bits}, "examples_evaluated": 100})
    with pytest.raises(UserError, match=r"result\.json is damaged"):
        folder.read()


@pytest.mark.parametrize("ad_hoc", [False, True])
def test_no_mutation_of_a_record_gives_a_traceback(full_folder, ad_hoc, monkeypatch):
    folder, run = full_folder.path, full_folder.run("a", 0)
    picture = io.BytesIO()
    Image.new("L", (9, 9)).save(picture, "png")
    # Most of the time would go here.
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", lambda _, file, **__: file.write(picture.getvalue()))
    monkeypatch.setattr("classics.experiment.available", dict)
    if ad_hoc:
        (folder / "sweep.json").unlink()
    (run / "failure.json").write_text('{"status": "diverged", "message": "NaN", "step": 3}')
    paths = sorted([*folder.glob("sweep.json"), *run.glob("*.json"), run / "result.json", run / "config.yaml"])
    chance = random.Random(0)
    for _ in range(40):
        path = chance.choice(paths)
        whole = path.read_bytes()
        read, dump = (json.loads, json.dumps) if path.suffix == ".json" else (yaml.safe_load, yaml.safe_dump)
        path.write_text(dump(mutated(read(whole), chance)))
        with suppress(UserError):
            render.write(assemble.from_folder(folder), folder)
            scoreboard.write(folder.parent)
        path.write_bytes(whole)
