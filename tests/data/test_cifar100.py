"""On small files in the publisher's format, with torchvision as the other reader. No real copy is needed."""

import hashlib
import pickle
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from torchvision import datasets

from classics.data import cifar100
from classics.data.cifar100 import CIFAR100
from classics.data.io.download import Remote
from classics.errors import UserError


def write_files(order="C"):
    folder, random = Path("set", cifar100.FOLDER), np.random.default_rng(0)
    folder.mkdir(parents=True)
    for name, count in (("train", 200), ("test", 100)):
        pixels, labels = random.integers(256, size=(count, 3072), dtype=np.uint8), random.permutation(count) % 100
        batch = {"data": pixels.copy(order), "fine_labels": labels.tolist(), "coarse_labels": (labels // 5).tolist()}
        (folder / name).write_bytes(pickle.dumps(batch))
    (folder / "meta").write_bytes(pickle.dumps({"fine_label_names": [f"kind_{k}" for k in range(100)]}))
    return folder


@pytest.mark.parametrize("order", "CF")
def test_it_is_what_torchvision_reads(monkeypatch, order):
    write_files(order)
    monkeypatch.setattr("torchvision.datasets.cifar.check_integrity", lambda *_: True)
    data = CIFAR100("set")
    for ours, theirs in ((data.train, datasets.CIFAR100("set")), (data.test, datasets.CIFAR100("set", train=False))):
        assert np.array_equal(ours.images.transpose(0, 2, 3, 1), theirs.data)
        assert ours.labels.tolist() == theirs.targets and list(data.classes) == theirs.classes
    assert not data.is_official() and not data.downloads()


def test_its_names_and_checksums_are_torchvisions():
    theirs = datasets.CIFAR100
    assert dict(theirs.train_list + theirs.test_list) == cifar100.MD5 and theirs.base_folder == cifar100.FOLDER
    assert f"{cifar100.MIRRORS[-1]}/{cifar100.ARCHIVE.name}" == theirs.url


def test_the_archive_is_unpacked_and_a_damaged_file_is_named(monkeypatch):
    assert CIFAR100("set").downloads() == [cifar100.ARCHIVE]
    folder, path = write_files(), Path("set", cifar100.ARCHIVE.name)
    with tarfile.open(path, "w:gz", compresslevel=1) as archive:
        archive.add(folder, cifar100.FOLDER)
    monkeypatch.setattr(cifar100, "MD5", {"test": hashlib.md5((folder / "test").read_bytes()).hexdigest()})
    monkeypatch.setattr(cifar100, "ARCHIVE", Remote(path.name, 10**7, hashlib.sha256(path.read_bytes()).hexdigest()))
    shutil.rmtree(folder)
    data = CIFAR100("set", mirrors=[], val_size=100)
    assert data.sizes == (100, 100) and data.is_official() and sorted(data.val.labels) == list(range(100))
    (folder / "meta").write_text("<html>")
    with pytest.raises(UserError, match="meta is damaged"):
        CIFAR100("set").read()
