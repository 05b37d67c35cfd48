"""Where the Inception weights are looked for, and fetched from and to."""

import hashlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support import photos
from torch import nn
from wandb_server import serving

from classics.analysis.ddpm import quality
from classics.data.digits import Digits
from classics.data.folder import Folder
from classics.data.io.download import Remote

CONTENT = b"weights"
FILE = Remote("inception.pth", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def mirror(monkeypatch, tmp_path):
    (tmp_path / "served").mkdir()
    (tmp_path / "served" / FILE.name).write_bytes(CONTENT)
    monkeypatch.setattr(quality, "INCEPTION", FILE)
    monkeypatch.setattr(quality, "MIRRORS", ())
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path / "served")
    with serving(ThreadingHTTPServer(("127.0.0.1", 0), handler)) as server:
        yield f"http://127.0.0.1:{server.server_port}"


def test_a_run_fetches_them_from_its_mirrors(inline, monkeypatch, mirror):
    loaded = []
    monkeypatch.setattr(quality, "inception", lambda path: loaded.append(path) or nn.Identity())
    monkeypatch.setattr(quality, "extract", lambda _, pixels: (pixels.flatten(1)[:, :4].float(),) * 2)
    monkeypatch.setattr(quality.scores, "__defaults__", (4,))
    words = ["recipe=ddpm_cifar", "budget=smoke", "measure=[quality]", "eval.images=20"]
    inline("train", *words, f"data.mirrors=['{mirror}']")
    assert [path.resolve() for path in loaded] == [Path("data", FILE.name).resolve()]


def test_they_are_fetched_into_the_root(mirror):
    assert quality.quality.needs.prepare(data=Digits("own", mirrors=[mirror])) == Path("own", FILE.name)
    assert not Path("data").exists()


def test_a_folder_of_photos_is_not_written_to_but_a_copy_in_it_is_used(mirror, tmp_path):
    data = Folder(photos(red=2), mirrors=[mirror])
    fetched = quality.quality.needs.prepare(data=data)
    assert fetched == tmp_path / "data" / FILE.name
    moved = fetched.rename(Path("photos", FILE.name))
    assert quality.quality.needs.prepare(data=data) == moved
