import re
import shlex

import pytest
from support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands():
    lines = (line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines())
    typed = (tuple(shlex.split(line, comments=True)) for line in lines)
    return list(dict.fromkeys(words[1:] for words in typed if words[:1] == ("classics",)))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_python_page_runs(runs_inline, monkeypatch, capsys):
    monkeypatch.setattr("torch.onnx.export", lambda *_: None)  # slow, and tests/api/test_load.py compares its result
    exec("\n".join(blocks(ROOT / "docs/python.md", "python")), names := {})
    assert list(names["report"].runs.status) == ["finished"] * 2 and capsys.readouterr().out[-2].isdigit()


def composes(words):
    """Without data, and without a run of one's own."""
    needs_a_run = words[0] == "evaluate" and any(word.startswith("weights=runs") for word in words)
    return words[0] in ("train", "evaluate", "predict", "sample", "send", "receive", "data") and not needs_a_run


@pytest.mark.parametrize("words", list(filter(composes, commands())), ids=" ".join)
def test_the_commands_compose(words, inline, published):
    for word in words:
        if word.startswith("weights=hf:"):
            published(word.removeprefix("weights=hf:"))
    assert ": " in inline(*words, "--cfg", "job").out
