"""A user's torch Datasets and .npz files, in the forms in which people have them."""

import io
import struct
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torchvision
from PIL import Image
from support import photo
from torch.utils.data import Subset, TensorDataset
from torchvision.transforms import v2

import classics
from classics.data.custom import PreprocessedDatasets
from classics.data.datasets import Datasets, read_datasets
from classics.data.npz import Npz
from classics.data.settings import Augment
from classics.data.transforms.own import EachImage
from classics.errors import UserError

X = np.random.default_rng(0).integers(256, size=(60, 3, 8, 8), dtype=np.uint8)
HWC, Y = X.transpose(0, 2, 3, 1), np.arange(60) % 3
NAMES = np.array(["ant", "bee", "cow"])


def module(found, **settings):
    contents, is_plain = read_datasets(found, "make")
    data = (Datasets if is_plain else PreprocessedDatasets)(**{"steps": 4, "batch_size": 8} | settings)
    data.contents = contents
    return data


def halves(items):
    return items[:40], items[40:]


def pairs(split):
    return sorted((image.tobytes(), int(label)) for image, label in zip(split.images, split.labels, strict=True))


def assert_holds_x(data):
    assert np.array_equal(data.train.images, X[:40]) and np.array_equal(data.train.labels, Y[:40])
    assert pairs(data.test) == pairs(SimpleNamespace(images=X[40:], labels=Y[40:]))


class Transformed(list):
    def __init__(self, items, transform):
        super().__init__(items)
        self.transform = transform

    def __getitem__(self, index):
        image, label = super().__getitem__(index)
        return self.transform(image), label


@pytest.mark.parametrize(
    "item",
    [
        lambda i: (Image.fromarray(HWC[i]), int(Y[i])),
        lambda i: (torch.from_numpy(X[i]), torch.tensor(Y[i])),
        lambda i: (torch.from_numpy(X[i]) / 255, Y[i : i + 1]),
        lambda i: (HWC[i], str(NAMES[Y[i]])),
        lambda i: (HWC[i].astype(int), 10 * Y[i] + 1.0, "more"),
        lambda i: {"img": Image.fromarray(HWC[i]), "fine_label": Y[i], "coarse_label": 0},
    ],
)
def test_every_form_of_item_gives_the_same_set(item):
    data = module(halves([item(i) for i in range(60)]))
    assert_holds_x(data)
    assert len(data.classes) == 3 and not data.whole.notes


def test_hugging_faces_dict_of_splits_brings_its_names_and_its_validation_split():
    class Rows(list):
        features = {"label": SimpleNamespace(names=["c", "b", "a"])}

    rows = [{"image": Image.fromarray(HWC[i]), "label": int(Y[i])} for i in range(60)]
    splits = {"train": Rows(rows[:40]), "validation": Rows(rows[40:50]), "test": Rows(rows[50:]), "extra": None}
    data = module(splits)
    assert data.classes == ("c", "b", "a") and data.sizes == (40, 10) and np.array_equal(data.val.images, X[40:50])
    assert (module(splits, val_size=6).sizes, module(splits, val_size=6).validation_size) == ((34, 10), 6)


def test_a_torchvision_class_is_asked_for_both_splits_and_equals_our_own_reader():
    raw = Path("set/FashionMNIST/raw")
    raw.mkdir(parents=True)
    for name, part in (("train", slice(40)), ("t10k", slice(40, 60))):
        for kind, array in (("images-idx3", X[part, 0]), ("labels-idx1", Y[part].astype(np.uint8))):
            header = struct.pack(f">{1 + array.ndim}I", 0x800 + array.ndim, *array.shape)
            (raw / f"{name}-{kind}-ubyte").write_bytes(header + array.tobytes())
    words = ["data=custom", "data._target_=torchvision.datasets.FashionMNIST", "+data.root=set", "model.depth=8"]
    _, data = classics.build(*words, "data.test_size=7")
    assert np.array_equal(data.train.images, X[:40, :1]) and data.sizes == (40, 7) and data.classes[1] == "Trouser"


def test_photos_of_any_size_are_read_as_needed_and_a_subset_keeps_its_names():
    for index in range(12):
        photo(f"photos/{NAMES[index % 2]}/{index}.jpg", size=(40 + index, 36), seed=index)
    folder = torchvision.datasets.ImageFolder("photos")
    splits = Subset(folder, range(2, 10)), Subset(folder, [0, 1, 10, 11])
    assert module(splits).classes == ("ant", "bee") and module(splits).resident.images.shape == (8, 3, 32, 32)
    images, _ = next(module(splits, augment=Augment(crop="area", pixels="mean"), image_size=24).train_batches())
    assert images.shape == (8, 3, 24, 24)


def test_no_image_is_on_two_sides_and_one_set_keeps_its_test_images_as_it_grows():
    items = list(zip(X, Y, strict=True))
    data = module((items[:40] * 2, items[35:]), val_size=10)
    assert "5 of the 25 test images are also training images" in data.whole.notes[0]
    sides = [set(pairs(each)) for each in (data.train, data.val, data.test)]
    assert list(map(len, sides)) == [30, 10, 20] and len(set.union(*sides)) == 60
    assert set(pairs(module(items[:40]).test)) < set(pairs(module(items[::-1]).test))


def test_datasets_that_preprocess_their_images_are_used_as_they_are():
    floats = torch.from_numpy(X) / 50 - 2
    data = module([TensorDataset(floats[part], torch.from_numpy(Y[part])) for part in (slice(40), slice(40, 60))])
    images, labels = next(data.train_batches())
    found = (images[:, None] == floats).flatten(2).all(2).int().argmax(1)
    assert torch.equal(images, floats[found]) and np.array_equal(labels, Y[found]) and found.max() < 40
    assert "used as they are" in data.whole.notes[0]


def transformed(kind):
    items, noise = [(torch.from_numpy(x), y) for x, y in zip(X, Y, strict=True)], v2.RandomErasing(1, value=255)
    if kind == "own":
        return module((Transformed(items[:40], noise), items[40:]))
    data = module(halves(items), augment=Augment(crop="area") if kind == "cropped" else Augment(pad=1, mirror=True))
    data.transform = EachImage([noise, lambda image: image // np.random.randint(1, 4)])
    return data


@pytest.mark.parametrize("kind", ["resident", "cropped", "own"])
def test_random_transforms_are_functions_of_the_seed_and_the_step_on_any_number_of_ranks(kind):
    data, state = transformed(kind), torch.get_rng_state()
    straight = torch.stack([images for images, _ in data.train_batches()])
    assert torch.equal(state, torch.get_rng_state())
    torch.manual_seed(1)
    shares = [transformed(kind).train_batches(rank=rank, world=2, first_step=2) for rank in (0, 1)]
    assert torch.equal(torch.stack([torch.cat([a[0], b[0]]) for a, b in zip(*shares, strict=True)]), straight[2:])
    data.steps, data.batch_size = 2, 40  # two epochs
    first, second = ({image.numpy().tobytes() for image in images} for images, _ in data.train_batches())
    assert len(first & second) < 10


@pytest.mark.parametrize("augment", [Augment(pad=2, mirror=True), Augment(crop="area", pixels="standard")])
@pytest.mark.parametrize("step", [v2.Identity(), v2.ToDtype(torch.float32, scale=True)])
def test_a_transform_that_does_nothing_gives_the_recipes_own_batches(augment, step):
    usual, altered = (module(halves(list(zip(X, Y, strict=True))), augment=augment) for _ in range(2))
    altered.transform = EachImage([step])
    torch.testing.assert_close(list(altered.train_batches()), list(usual.train_batches()))


ITEMS = list(zip(X, Y, strict=True))


@pytest.mark.parametrize(
    ("found", "hint"),
    [
        (None, r"should give \(train, test\)"),
        ((X, Y), "gave a ndarray"),
        ((torch.utils.data.DataLoader(ITEMS),) * 2, "gave a DataLoader"),
        ((ITEMS, ITEMS), "All the test images are also training images"),
        ((ITEMS[:40], ITEMS[40:], ITEMS[40:]), "All the validation images are also test images"),
        ((ITEMS, []), "test split of make is empty"),
        ({"all": ITEMS}, "named train and test"),
        ((ITEMS[:40], [(x, -1) for x in X[40:]]), "-1 is on no training image"),
        ((ITEMS[:40], list(X[40:])), "or are missing"),
        ([(x, 0.5) for x in X], "Item 0 .* class's number or name"),
        ([(x.ravel(), 0) for x in X], r"shape \(192,\)"),
        ([{"photo": x, "kind": 0} for x in X], "'photo', 'kind'"),
        ([(x[:, : 5 + i % 2] / 7, 0) for i, x in enumerate(X)], "one shape"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_datasets_of_the_wrong_shape_are_named(found, hint):
    with pytest.raises(UserError, match=hint):
        read_datasets(found, "make")


def npz(names="x_train y_train x_test y_test", x=X, y=Y, **more):
    np.savez("set.npz", **dict(zip(names.split(), (x[:40], y[:40], x[40:], y[40:]), strict=False)) | more)
    return Npz("set.npz")


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"names": "train_images train_labels test_images test_labels", "x": HWC, "y": Y[:, None].astype(np.uint8)},
        {"names": "X_train Y_train X_val Y_val", "x": np.asfortranarray(HWC / 255), "y": np.eye(3)[Y]},
        {"names": "trainX trainY testX testY", "x": X.astype(">f4"), "y": NAMES[Y].astype("S")},
        {"x": (X / 255).astype(np.float16), "y": Y + 1.0},
        {"x": X.astype(int), "y": NAMES[::-1][Y], "class_names": NAMES[::-1]},
    ],
)
def test_every_form_of_npz_gives_the_same_set(form):
    assert_holds_x(npz(**form))


@pytest.mark.parametrize(
    ("form", "hint"),
    [
        ({"names": "a b c d"}, "should hold x_train, .* holds a, b, c, d"),
        ({"names": "arr_0 arr_1 arr_2 arr_3"}, "should hold x_train"),
        ({"x": X.reshape(60, -1)}, r"uint8 \(40, 192\)"),
        ({"x": X / 50 - 2}, "runs from -2 to 3.1"),
        ({"x": X / 50}, "should fill 0 to 255"),
        ({"x": X * np.nan}, "runs from nan"),
        ({"x_test": X[40:] / 255}, "x_test runs from 0 to 1 and x_train to 255"),
        ({"x_test": X[40:, :1]}, "one shape"),
        ({"y_test": Y[:5]}, "20 images, and y_test 5 labels"),
        ({"y": Y / 2}, "one class for each image"),
        ({"y": Y + 1, "classes": NAMES}, "0 to 2, and one is 3"),
        ({"y": Y.astype(object)}, "could run code"),
        ({"train_images": X}, "could both be its images"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_fault_in_an_npz_file_is_named(form, hint):
    with pytest.raises(UserError, match=rf"set\.npz: .*{hint}"):
        npz(**form).read()


def test_a_cut_file_or_a_single_array_is_no_npz():
    npz()
    np.save(single := io.BytesIO(), X)
    for content in (Path("set.npz").read_bytes()[:5000], single.getvalue()):
        Path("set.npz").write_bytes(content)
        with pytest.raises(UserError, match=r"not written by numpy\.savez"):
            Npz("set.npz").read()
