import time
from pathlib import Path

import pytest

from classics import experiment as experiments
from classics.errors import UserError
from classics.files import read_json, read_yaml

HEAD = "title: t\nrows:\n  a: {set: []}\n"
BOMB = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(3))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(40))


def load(text):
    Path("mine.yaml").write_text(text)
    return experiments.load(Path("mine.yaml"))


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        ("claims: [{text: t, metric: m, holds: [a > 0], least_budget:paper}]", "'least_budget: paper'"),
        ("  b: {set: [], paper: {test/error: 8,75}}", "line 4: '75'.*8.75"),
        ("  b: {set: [], paper: {test/error:8.75}}", "'test/error: 8.75'"),
        ("claims: [{text: Deep nets win, at last, metric: m, holds: [a > 0]}]", "'at last'.*quotes"),
        ("claims: [{text: Deep nets win, at last: yes, metric: m, holds: [a > 0]}]", "at last'.*quotes"),
        ("  b:", "row 'b' is blank"),
        ("colums:", "'columns'"),
        ("claims: [{text: t, metric: m, holds: [a > 1e999]}]", "a number above"),
        ("about: 2024-13-45", "not valid YAML"),
    ],
)
def test_a_slip_that_yaml_would_read_as_something_else_is_named(text, hint):
    with pytest.raises(UserError, match=hint):
        load(HEAD + text)


def test_a_known_key_left_blank_means_no_key():
    blanks = "  b: {set: [], note: , paper: {test/error: }}\nclaims:\nextends:\nname:\nbudgets:\n  demo:\n"
    assert load(HEAD + blanks) == load(HEAD + "  b: {set: []}")


@pytest.mark.parametrize(
    "text",
    [
        BOMB + "b: &b [*a3, *a3, *a3]\n? [" + "*b, " * 999 + "]\n: 1",
        BOMB + "b: [" + "*a3, " * 999 + "]",
        MERGES,
        f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 9999}]",
        "a: " + "[" * 400_000 + "]" * 400_000,
        "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(300)),
    ],
    ids=["key", "value", "merge", "text", "nesting", "nesting by aliases"],
)
def test_a_yaml_file_that_would_be_enormous_is_refused_at_once(text):
    Path("bomb.yaml").write_text(text)
    start = time.process_time()
    with pytest.raises(UserError, match=r"limit|nesting depth"):
        read_yaml(Path("bomb.yaml"))
    assert time.process_time() - start < 1


@pytest.mark.parametrize(
    "value", ["NaN", "-Infinity", "1e999", "9" * 9999, "[" * 99 + "]" * 99, "[" * 99_999], ids=lambda value: value[:9]
)
def test_json_with_a_number_that_is_not_finite_or_with_deep_nesting_is_refused(value):
    Path("a.json").write_text(f'{{"a": {value}}}')
    with pytest.raises(UserError, match=r"a\.json"):
        read_json(Path("a.json"))


@pytest.mark.parametrize("words", ["list", "reproduce chain budget=smoke", "reproduce chain budget=smoke --cfg job"])
def test_chained_ensembles_meet_the_limit_on_runs(inline, words):
    Path("mine/experiment").mkdir(parents=True)
    rows = "".join(f"  r{n + 1}: {{set: [steps=0], weights: r{n}, nets: 64}}\n" for n in range(8))
    text = f"title: t\nbudgets: {{smoke: {{cost: ages}}}}\nrows:\n  r0: {{set: []}}\n{rows}"
    Path("mine/experiment/chain.yaml").write_text(text)
    assert "10,000 runs" in inline(*words.split(), "--config-dir", "mine", code=2).err
