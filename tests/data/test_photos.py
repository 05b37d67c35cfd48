import os
import tarfile
import unicodedata
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps
from support import photo, photos

from classics.data.folder import Folder
from classics.data.io import listing, picture, prepared
from classics.data.io.photos import Photos
from classics.data.io.picture import Picture, open_file
from classics.errors import UserError

RAMP = Image.merge("RGB", [Image.linear_gradient("L").rotate(angle).resize((60, 40)) for angle in (0, 90, 180)])


def gap(path, expected):
    return np.abs(np.asarray(open_file(Path(path)).rgb(), float) - np.asarray(expected.convert("RGB"))).mean()


def names(split):
    return [Path(split.listing.path(entry)).relative_to(split.listing.root).as_posix() for entry in split.which]


@pytest.mark.parametrize(
    ("mode", "name", "kind"),
    [
        ("CMYK", "a.jpg", "jpeg"),
        ("L", "a.jpg", "jpeg"),
        ("RGBA", "a.png", "png"),
        ("P", "a.gif", "gif"),
        ("RGB", "a.JPEG", "png"),
        ("LA", "a.png", "png"),
        ("RGB", "a.webp", "webp"),
    ],
)
def test_every_kind_of_file_gives_its_colours(mode, name, kind):
    (saved := RAMP.quantize() if mode == "P" else RAMP.convert(mode)).save(name, kind, quality=98)
    assert gap(name, saved) < 2


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_sixteen_bits_are_scaled_and_not_clipped(name):
    Image.fromarray(np.asarray(RAMP.convert("L")).astype(np.uint16) * 257).save(name)
    assert gap(name, RAMP.convert("L")) == 0


def test_clear_pixels_are_white_whatever_lies_under_them():
    Image.new("RGBA", (4, 4), (9, 99, 0, 0)).save("a.png")
    assert gap("a.png", Image.new("RGB", (4, 4), "white")) == 0


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "a.webp"])
@pytest.mark.parametrize("orientation", [1, 2, 3, 6, 7, 8])
def test_exif_turns_a_photo_upright(name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    RAMP.save(name, exif=exif, quality=98)
    upright = ImageOps.exif_transpose(Image.open(name))
    assert open_file(Path(name)).size == upright.size == ((40, 60) if orientation > 4 else (60, 40))
    assert gap(name, upright) == 0


@given(st.integers(0, 150), st.integers(0, 100), st.booleans(), st.sampled_from([0, 2]), st.sampled_from([0, 3]))
def test_decoding_only_a_box_gives_the_same_pixels(left, top, progressive, subsampling, restarts):
    options = {"progressive": progressive, "subsampling": subsampling, "restart_marker_blocks": restarts}
    path, box = photo("a.jpg", size=(200, 160), **options), (left, top, left + 50, top + 37)
    assert np.array_equal(Picture.open(path.read_bytes(), "").rgb(box=box), Image.open(path).crop(box))


def test_a_folder_as_people_have_it():
    for name in (
        "Cats & Co/ONE.JPG",
        "Cats & Co/2019/two, again.Png",
        "猫/三.jpeg",
        "猫/b.jpg",
        ".ipynb_checkpoints/x.jpg",
        "__MACOSX/猫/x.jpg",
    ):
        photo(f"photos/{name}", seed=len(name))
    for name in ("猫/._三.jpeg", "猫/Thumbs.db", "猫/notes.txt", "猫/c.HEIC"):
        Path("photos", name).write_text("no image")
    whole = Folder("photos").whole
    assert (whole.classes, len(whole.train), len(whole.test)) == (("Cats & Co", "猫"), 2, 2)
    assert "1 .heic" in whole.notes[0] and "1 .txt" in whole.notes[0] and "2 of the 4" in whole.notes[1]


def test_the_held_out_part_is_stratified_alike_for_all_seeds_and_stays_when_photos_are_added():
    first, second = (Folder(photos(red=50, green=10, blue=1), seed=seed).whole for seed in (0, 1))
    assert np.bincount(first.test.labels, minlength=3).tolist() == [0, 2, 10]
    assert names(first.test) == names(second.test) and not set(names(first.test)) & set(names(first.train))
    assert len(set(names(first.test)) - set(names(Folder(photos(red=51)).whole.test))) <= 1


def test_labels_come_from_train_whatever_val_lacks_or_however_it_spells_an_accent():
    for name in (
        "Train/a/1.jpg",
        "Train/b/1.jpg",
        "Train/é/1.jpg",
        f"valid/{unicodedata.normalize('NFD', 'é')}/1.jpg",
        "test/a/1.jpg",
    ):
        photo(f"photos/{name}", seed=len(name))
    whole = Folder("photos").whole
    assert (whole.classes, whole.test.labels.tolist()) == (("a", "b", "é"), [2])
    assert whole.notes == ["Images outside Train and valid are not used: 1."]


@pytest.mark.parametrize(
    ("files", "hint"),
    [
        (["train/a/1.jpg", "val/z/1.jpg"], "'z', which train lacks"),
        (["a/1.jpg", "stray.jpg"], "stray.jpg lies in no class"),
        (["train/a/1.jpg", "val/1.jpg"], "1.jpg lies in no class"),
        (["training/a/1.jpg", "testing/a/1.jpg"], "no train"),
    ],
)
def test_an_unclear_layout_is_refused(files, hint):
    for name in files:
        photo(f"photos/{name}")
    with pytest.raises(UserError, match=hint):
        Folder("photos").read()


def test_a_link_that_loops_is_refused():
    Path(photos(red=2), "red/loop").symlink_to("..")
    with pytest.raises(UserError, match="link"):
        Folder("photos").read()


def test_identity_follows_content_and_not_place_or_time():
    digest = Folder(photos(red=3, green=3)).digest
    assert Folder(photos("elsewhere", red=3, green=3)).digest == digest
    photo("photos/red/0.jpg", seed=99)
    assert Folder("photos").digest != digest


def test_a_large_listing_is_remembered_until_a_folder_changes(monkeypatch):
    monkeypatch.setattr(listing, "MANY", 2)
    root = Path(photos(red=3))
    first = listing.listing(root)
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", lambda _: pytest.fail("scanned again"))
        assert listing.listing(root).stamp == first.stamp
    photo("photos/red/new.jpg")
    os.utime("photos/red", ns=(1, 1))
    assert len(listing.listing(root)) == 4


def test_check_names_every_bad_file_and_training_refuses_them_before_it_starts(cli, monkeypatch):
    photos(red=3, green=3)
    assert "0 faults" in cli("data", "check", "data=folder", "data.root=photos").out
    monkeypatch.setattr(picture, "MAX_PIXELS", 10_000)
    whole = photo("photos/red/cut.jpg", size=(96, 96)).read_bytes()
    Path("photos/red/cut.jpg").write_bytes(whole[:-200])
    Path("photos/green/empty.png").touch()
    Path("photos/green/page\x1b[2J.jpg").write_text("%!PS-Adobe-3.0 EPSF-3.0")
    photo("photos/green/huge.png", size=(101, 100))
    assert "data check" in cli("train", "budget=smoke", "data=folder", "data.root=photos", code=2).err
    photo("photos/stray.jpg")
    out = cli("data", "check", "data=folder", "data.root=photos", code=1).out
    for part in (
        "cut.jpg is damaged",
        "empty.png is damaged",
        r"page\x1b[2J.jpg is",
        "huge.png is oversized",
        "stray.jpg",
        "5 faults",
    ):
        assert part in out


def test_a_prepared_copy_keeps_the_order_and_goes_on_where_it_stopped(monkeypatch):
    monkeypatch.setattr(prepared, "SHARD", 2)
    train = Folder(photos(red=3, green=3, blue=2)).train
    copy = prepared.smaller_jpegs(train, 20)
    for index in range(len(train)):
        small, original = copy.picture(index).rgb(), train.picture(index).rgb()
        assert small.size == (24, 20) and np.allclose(np.mean(small, (0, 1)), np.mean(original, (0, 1)), atol=2)
    first, *_, last = sorted(copy.listing.root.glob("*.tar"))
    written = first.stat().st_mtime_ns
    last.unlink()
    assert len(prepared.smaller_jpegs(train, 20).listing) == len(train) and first.stat().st_mtime_ns == written


def test_thumbnails_follow_an_archive_that_was_written_again_with_the_same_names_and_sizes():
    colours = []
    for time, colour in enumerate(("red", "blue")):
        with tarfile.open("set.tar", "w") as archive:
            archive.add(photo("a.bmp", colour))
        os.utime("set.tar", (time, time))
        files = Photos(listing.listing(Path("set.tar"), archives=True), np.arange(1), np.zeros(1, int))
        colours.append(prepared.thumbnails(files, 8).images.mean((0, 2, 3)).argmax())
    assert colours == [0, 2]
