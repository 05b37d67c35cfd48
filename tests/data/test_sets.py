import gzip
import hashlib
import os
import pickle
import shutil
import struct
import tarfile

import numpy as np
import pytest
import torchvision
from scipy.io import loadmat, savemat

from classics.data import cifar10, mnist
from classics.data.cifar10 import CIFAR10
from classics.data.frey import Frey
from classics.data.io.download import Remote
from classics.data.mnist import MNIST
from classics.errors import UserError

PIXELS = np.random.default_rng(0).integers(256, size=(10, 3072), dtype=np.uint8)


def write_cifar(root, protocol=4):
    folder = root / cifar10.FOLDER
    folder.mkdir(parents=True)
    for name in cifar10.BATCHES:
        (folder / name).write_bytes(pickle.dumps({b"data": PIXELS, b"labels": list(range(10))}, protocol))
    return folder


def remote_for(path):
    return Remote(path.name, path.stat().st_size, hashlib.sha256(path.read_bytes()).hexdigest())


def test_real_cifar10_is_official_and_is_what_pickle_reads(real_data):
    folder = real_data("cifar-10-batches-py")
    data = CIFAR10()
    assert data.is_official()
    assert data.sizes == (50_000, 10_000)
    batch = pickle.loads((folder / "data_batch_2").read_bytes(), encoding="latin1")
    assert np.array_equal(data.train.images[10_000:20_000].reshape(-1, 3072), batch["data"])


def test_real_mnist_is_official_and_is_what_torchvision_reads(real_data):
    root = real_data("MNIST").parent
    data, theirs = MNIST(), torchvision.datasets.MNIST(root, train=False)
    assert data.is_official()
    assert np.array_equal(data.test.images[:, 0], theirs.data)
    assert np.array_equal(data.test.labels, theirs.targets)


@pytest.mark.parametrize("protocol", [3, 4, 5])
def test_other_content_loads_but_is_not_official(tmp_path, protocol):
    write_cifar(tmp_path, protocol)
    data = CIFAR10(tmp_path)
    assert np.array_equal(data.test.images.reshape(10, -1), PIXELS)
    assert not data.is_official()


def test_whatever_came_in_the_official_archive_is_official_until_it_is_edited(tmp_path, monkeypatch):
    folder = write_cifar(tmp_path)
    with tarfile.open(tmp_path / cifar10.ARCHIVE.name, "w:gz") as archive:
        archive.add(folder, cifar10.FOLDER)
    shutil.rmtree(folder)
    monkeypatch.setattr(cifar10, "ARCHIVE", remote_for(tmp_path / cifar10.ARCHIVE.name))
    assert CIFAR10(tmp_path, mirrors=[]).is_official()
    (folder / "test_batch").write_bytes(pickle.dumps({b"data": PIXELS, b"labels": [0] * 10}))
    assert not CIFAR10(tmp_path, mirrors=[]).is_official()


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"<html>",
        pickle.dumps({b"data": PIXELS, b"labels": list(range(10))})[:9000],
        pickle.dumps({b"data": PIXELS, b"labels": list(range(1, 11))}),
        pickle.dumps({b"data": PIXELS.astype(np.float32), b"labels": list(range(10))}),
    ],
    ids=["empty", "page", "cut", "labels", "floats"],
)
def test_a_damaged_batch_is_named_before_anything_starts(tmp_path, cli, content):
    (write_cifar(tmp_path / "data") / "data_batch_3").write_bytes(content)
    outcome = cli("train", "steps=1", code=2)
    assert "data_batch_3 is damaged" in outcome.err
    assert (outcome.out + outcome.err).count("\n") == 1
    assert not (tmp_path / "runs").exists()


def test_a_batch_cannot_run_code(tmp_path):
    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (write_cifar(tmp_path) / "test_batch").write_bytes(pickle.dumps({b"data": Payload()}))
    with pytest.raises(UserError, match="mkdir"):
        CIFAR10(tmp_path).read()
    assert not (tmp_path / "ran").exists()


def test_mnist_is_unpacked_from_its_archives_and_a_cut_file_is_named(tmp_path, monkeypatch):
    raw = tmp_path / "MNIST/raw"
    raw.mkdir(parents=True)
    images = struct.pack(">4I", 0x803, 3, 28, 28) + PIXELS.tobytes()[: 3 * 784]
    labels = struct.pack(">2I", 0x801, 3) + bytes([7, 2, 1])
    for remote in mnist.FILES:
        (raw / remote.name).write_bytes(gzip.compress(images if "images" in remote.name else labels))
    monkeypatch.setattr(mnist, "FILES", [remote_for(raw / remote.name) for remote in mnist.FILES])
    data = MNIST(tmp_path, mirrors=[])
    assert data.test.labels.tolist() == [7, 2, 1]
    assert data.is_official()
    (raw / "t10k-images-idx3-ubyte").write_bytes(images[:-5])
    with pytest.raises(UserError, match="t10k-images-idx3-ubyte is damaged"):
        MNIST(tmp_path, mirrors=[]).read()


def test_real_frey_face_is_official_upright_and_split_without_overlap(real_data):
    columns = loadmat(real_data("frey_rawface.mat"))["ff"]
    data = Frey()
    assert data.is_official()
    assert (data.sizes, data.image_shape) == ((1665, 300), (1, 28, 20))
    frames = np.concatenate([data.train.images, data.test.images])
    assert sorted(frame.tobytes() for frame in frames) == sorted(column.tobytes() for column in columns.T)
    assert np.array_equal(Frey(seed=5).test.images, data.test.images)


def test_other_frames_are_not_official_and_a_damaged_file_is_named(tmp_path):
    savemat(tmp_path / "frey_rawface.mat", {"ff": np.zeros((560, 1965), np.uint8)})
    assert Frey(tmp_path).sizes == (1665, 300)
    assert not Frey(tmp_path).is_official()
    (tmp_path / "frey_rawface.mat").write_text("<html>")
    with pytest.raises(UserError, match=r"frey_rawface\.mat is damaged"):
        Frey(tmp_path).read()


@pytest.mark.parametrize(
    "place",
    ["MNIST/raw/{dotted}", "MNIST/raw/{dotted}.gz", "MNIST/{name}/{dotted}", "{name}/{name}", "{dotted}", "{name}.gz"],
)
def test_mnist_is_found_under_the_names_that_archive_tools_give_it(tmp_path, place):
    images, labels = PIXELS[:, :784].reshape(10, 28, 28), np.arange(10, dtype=np.uint8)
    for remote, array in zip(mnist.FILES, [images, labels] * 2, strict=True):
        name = remote.name.removesuffix(".gz")
        path = tmp_path / "copy" / place.format(name=name, dotted=name.replace("-idx", ".idx"))
        content = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape) + array.tobytes()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    before = sorted(tmp_path.rglob("*"))
    data = MNIST(tmp_path / "copy", mirrors=[])
    assert np.array_equal(data.test.images[:, 0], images) and not data.is_official()
    assert sorted(tmp_path.rglob("*")) == before
