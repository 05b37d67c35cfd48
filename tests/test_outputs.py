from pathlib import Path

import pytest

from classics import outputs
from classics.errors import UserError


@pytest.mark.parametrize("name", ["a.csv", "two  spaces.png", "é\nline.md"])
def test_only_what_we_wrote_and_nobody_edited_is_replaced(name):
    path = Path("new folder", name)
    outputs.write({path: "one\n"})
    outputs.write({path: "two\n"})
    path.write_text("two\nand my note\n")
    with pytest.raises(UserError, match="was changed after"):
        outputs.write({path: "three\n"}, recognise=lambda _: True)
    assert path.read_text() == "two\nand my note\n"


def test_one_file_of_the_users_keeps_all_from_being_written():
    ours, hers = Path("ours.md"), Path("hers.md")
    outputs.write({ours: "old"})
    hers.write_text("old")
    with pytest.raises(UserError, match=r"hers\.md was not written by classics"):
        outputs.write({ours: "new", hers: "new"})
    assert ours.read_text() == hers.read_text() == "old"


def test_a_stale_file_is_removed_only_if_it_is_ours():
    outputs.write({Path("ours.png"): b"1"})
    Path("hers.png").write_bytes(b"1")
    outputs.write({}, stale=[Path("ours.png"), Path("hers.png"), Path("gone.png")])
    assert [path.name for path in Path().glob("*.png")] == ["hers.png"]


def test_other_line_ends_are_no_edit_in_text_or_in_the_ledger():
    outputs.write({Path("a.md"): "x\ny\n", Path("a.bits"): b"x\ny\n"})
    for path in map(Path, ("a.md", "a.bits", outputs.LEDGER)):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert outputs.may_replace(Path("a.md")) and not outputs.may_replace(Path("a.bits"))


def test_a_crash_between_the_ledger_and_the_file_leaves_the_old_file_ours(monkeypatch):
    outputs.write({Path("a.md"): "old"})
    with monkeypatch.context() as patch, pytest.raises(TypeError):
        patch.setattr("os.replace", None)
        outputs.write({Path("a.md"): "new"})
    assert Path("a.md").read_text() == "old" and outputs.may_replace(Path("a.md"))


def test_a_file_that_appears_during_the_work_is_spared():
    with pytest.raises(UserError, match=r"a\.csv"), outputs.writing(Path("a.csv")) as file:
        file.write(b"ours")
        Path("a.csv").write_text("hers")
    assert Path("a.csv").read_text() == "hers"


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("predict images=a.png out=labels.csv", "labels.csv was not written by classics"),
        ("predict -m images=a.png top=1,2 out=new.csv", "Several results would go to new.csv"),
        ("send -m image=a.png bytes=20,30", "Several results would go to a.bits"),
        ("send image=a.png out=notes.bits", "notes.bits exists and is no bit file"),
        ("receive -m bits=a.png,notes.bits out=b.png", "Several results would go to b.png"),
    ],
)
def test_a_command_refuses_its_output_before_it_opens_the_weights(cli, words, hint):
    files = {"labels.csv": b"image,rank,class,probability\nmine\n", "notes.bits": b"\xdd my own bytes", "a.png": b"x"}
    for name, content in files.items():
        Path(name).write_bytes(content)
    assert hint in cli(*words.split(), "weights=nowhere", code=2).err
    assert {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()} == files
