import sys
from pathlib import Path
from types import SimpleNamespace

from classics.config import source


def test_an_installed_copy_hashes_its_own_modules_and_not_the_libraries_beside_it(monkeypatch):
    site = Path("site").resolve()
    (site / "ours").mkdir(parents=True)
    (site / "ours/measure.py").write_text("import library\nfrom ours import helper")
    monkeypatch.setattr(source, "PACKAGE", site / "ours")
    monkeypatch.setattr(source, "_INSTALLED", (str(site),))
    monkeypatch.setitem(sys.modules, "ours.measure", SimpleNamespace(__file__=str(site / "ours/measure.py")))

    def after_writing(name, text):
        (site / name).write_text(text)
        return source.meaning_of_modules(["ours.measure"])

    first = after_writing("ours/helper.py", "x = 1")
    assert after_writing("library.py", "x = 1") == first != after_writing("ours/helper.py", "x = 2")
