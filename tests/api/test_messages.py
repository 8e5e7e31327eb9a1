"""Notes and errors are data, which each front end words."""

import ast
import re
from string import Formatter

import numpy as np
import pytest

import segviz as sv
from segviz.core import notes
from segviz.core.messages import FrontEnd, Option
from tests.support import ROOT, boxed, folders

SQUARE = boxed((20, 20), np.s_[4:16, 4:16])


@pytest.mark.parametrize(
    ("option", "spellings"),
    [
        (Option("spacing"), ["spacing=", "--spacing", "the option “spacing”"]),
        (Option("resample", True), ["resample=True", "--resample", "the option “resample”"]),
        (Option("ignore", "-1"), ["ignore='-1'", "--ignore=-1", "the option “ignore -1”"]),
        (Option("map", "a b=1"), ["map='a b=1'", "--map 'a b=1'", "the option “map a b=1”"]),
    ],
)
def test_an_option_is_spelled_for_its_front_end(option, spellings):
    assert [option.spell(front_end) for front_end in FrontEnd] == spellings


def test_a_saved_error_is_worded_by_whoever_opens_the_run(tmp_path, command):
    paths, run = folders(tmp_path, {"a": (SQUARE, SQUARE[::2, ::2])}), tmp_path / "run"
    assert "Give --resample to" in command("score", *paths, "--out", run)[2]
    assert "Give resample=True to" in sv.Results.load(run).table["notes"][0]


def test_no_message_outside_the_command_line_spells_a_flag():
    flags = [
        f"{path.name}:{node.lineno}"
        for path in (ROOT / "segviz").rglob("*.py")
        if path.parent.name != "cli" and path.name != "launch.py"
        for call in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(call, ast.Call) and ast.unparse(call.func).endswith("Error")
        for node in ast.walk(call)
        if isinstance(node, ast.Constant) and re.search(r"--[a-z]", str(node.value))
    ]
    assert flags == []


def test_every_code_has_a_wording_with_plain_fields():
    assert list(notes.WORDING) == list(notes.NoteCode)
    fields = {name for text in notes.WORDING.values() for _, name, _, _ in Formatter().parse(text)}
    assert all(name is None or name.isidentifier() for name in fields)


def test_rewording_the_notes_leaves_the_methods_as_they_were(monkeypatch):
    for code in notes.NoteCode:
        monkeypatch.setitem(notes.WORDING, code, "Reworded.")
    reference = SQUARE + boxed((20, 20), np.s_[:1], value=255)
    share = SQUARE[::2, ::2] * 0.8 + 0.1
    results = sv.evaluate(
        [reference] * 2,
        [share, np.stack([1 - share, share]).repeat(2, 1).repeat(2, 2)],
        resample=True,
    )
    methods = sv.report.methods(results)
    assert all(note.endswith("Reworded.") for note in results.notes)
    for expected in [
        "cut above 0.5",
        "likeliest class",
        "linear interpolation",
        "255 were excluded",
    ]:
        assert expected in methods


def test_a_name_with_braces_stays_text():
    results = sv.score(SQUARE, SQUARE, tau="1,{mask}=2")
    assert results.notes == ("tau is given for {mask}, but no label has that name or number.",)
