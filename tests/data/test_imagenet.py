import io
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat
from support import COLOURS, only_run, photo, result

from classics.data import synsets
from classics.data.folder import Folder
from classics.data.imagenet import ImageNet
from classics.errors import UserError

IDS = dict(zip(("n01", "n02", "n03"), COLOURS, strict=True))
IDS = {name.ljust(9, "0"): colour for name, colour in IDS.items()}
DEVKIT_ORDER = [list(IDS)[index] for index in (2, 0, 1)]
VAL = {f"ILSVRC2012_val_{number:08}": list(IDS)[index] for number, index in enumerate((1, 2, 2, 0), 1)}


def tar(path, members):
    with tarfile.open(path, "w:gz" if str(path).endswith("gz") else "w") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return Path(path).read_bytes()


def devkit():
    meta = io.BytesIO()
    savemat(meta, {"synsets": np.array(list(enumerate(DEVKIT_ORDER, 1)), [("ILSVRC2012_ID", "O"), ("WNID", "O")])})
    truth = "".join(f"{DEVKIT_ORDER.index(each) + 1}\n" for each in VAL.values()).encode()
    files = {"meta.mat": meta.getvalue(), "ILSVRC2012_validation_ground_truth.txt": truth}
    return {f"ILSVRC2012_devkit_t12/data/{name}": content for name, content in files.items()}


def lay_out(layout):
    root = Path(layout)
    base = root / "ILSVRC/Data/CLS-LOC" if layout == "kaggle" else Path("loose") if "tars" in layout else root
    root.mkdir()
    for each, colour in IDS.items():
        for number in (9, 10):
            photo(base / "train" / each / f"{each}_{number}.JPEG", colour, seed=number)
    for name, each in VAL.items():
        photo(base / "val" / (each if layout == "folders" else "") / f"{name}.JPEG", IDS[each])
    if layout == "kaggle":
        rows = "".join(f"{name},{each} 1 2 3 4 {each} 5 6 7 8\r\n" for name, each in reversed(VAL.items()))
        (root / "LOC_val_solution.csv").write_text(f"\ufeffImageId,PredictionString\r\n{rows}\r\n")
    if layout == "flat":
        for name, content in devkit().items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)
    if "tars" in layout:
        (root / "train").mkdir() if layout == "class tars" else None
        place = root / "train" if layout == "class tars" else base

        def inside(folder):
            return {path.name: path.read_bytes() for path in sorted(folder.iterdir(), reverse=True)}

        inner = {f"{each}.tar": tar(place / f"{each}.tar", inside(base / "train" / each)) for each in reversed(IDS)}
        if layout == "tars":
            tar(root / "ILSVRC2012_img_train.tar", inner)
        tar(root / "ILSVRC2012_img_val.tar", inside(base / "val"))
        tar(root / "ILSVRC2012_devkit_t12.tar.gz", devkit())
    return root


@pytest.mark.parametrize("layout", ["flat", "kaggle", "tars", "class tars"])
def test_every_layout_gives_the_same_images_and_labels_and_is_left_untouched(layout):
    expected, root = ImageNet(str(lay_out("folders"))), lay_out(layout)
    before = sorted(root.rglob("*"))
    for data in (ImageNet(str(root)), ImageNet(str(root))):  # the second from the remembered listing
        assert (data.test.labels.tolist(), data.train.labels.tolist()) == ([1, 2, 2, 0], [0, 0, 1, 1, 2, 2])
        assert (data.classes, data.digest) == (tuple(IDS), expected.digest)
        assert np.array_equal(data.resident.images, expected.resident.images)
        assert data.test.images.mean((2, 3)).argmax(1).tolist() == [1, 2, 2, 0]
    assert sorted(root.rglob("*")) == before
    assert "3 classes of 1,000, 6 training images" in data.whole.notes[0] and not data.is_official()


def test_flat_val_without_labels_is_refused():
    with pytest.raises(UserError, match="have no labels"):
        ImageNet(str(lay_out("bare"))).read()


def test_an_unfinished_download_is_named():
    path = lay_out("tars") / "ILSVRC2012_img_train.tar"
    path.write_bytes(path.read_bytes()[:15_000])
    with pytest.raises(UserError, match=r"img_train\.tar is damaged, incomplete"):
        ImageNet("tars").read()


def test_the_real_classes_get_their_names(real_data):
    data = ImageNet(str(real_data("imagenet-sample")))
    assert (len(data.classes), data.classes[0], data.classes[-1], data.sizes) == (
        1000,
        "tench",
        "toilet tissue",
        (200, 200),
    )


@pytest.mark.parametrize(("kind", "root"), [(ImageNet, "subset"), (Folder, "subset"), (Folder, "subset/val")])
def test_a_subset_of_the_classes_takes_the_numbers_of_imagenet_weights(kind, root):
    numbers = {"n01440764": 0, "n02102040": 217, "n03028079": 497}  # three of Imagenette's
    for seed, name in enumerate(numbers):
        photo(f"subset/train/{name}/a.JPEG", seed=seed)
        photo(f"subset/val/{name}/b.JPEG", seed=seed + 3)
    data = kind(root, holdout=1)
    data.take_classes(synsets.imagenet_names())
    assert sorted(data.test.labels) == list(numbers.values()) and data.classes[217] == "English springer"
    assert data.whole.train.labels.tolist() == ([] if root.endswith("val") else list(numbers.values()))
    assert "among all 1,000" in data.whole.notes[-1] and not data.is_official()


def test_published_weights_are_tested_on_a_subset_of_the_classes(inline, published, real_data):
    for folder in sorted(real_data("imagenet-sample").glob("val/*"))[5::40]:
        shutil.copytree(folder, Path("subset/val", folder.name))
    inline("evaluate", f"weights={published('timm/resnet18.a1_in1k')}", "data.root=subset")
    assert result(only_run())["metrics"]["test/top5_error"] <= 20
