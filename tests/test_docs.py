"""The manual is run, and held to the code. Run as a module, this writes its tables again."""

import re
import shlex
import shutil
from dataclasses import fields

import pytest

import segviz as sv
from docs.make.walkthroughs import MARK
from segviz.core.messages import FrontEnd, Option
from segviz.findings.kinds import RULES
from segviz.io.formats import SUFFIXES
from segviz.io.options import READ_OPTIONS
from segviz.lessons.glossary import TERMS
from segviz.lessons.registry import load_lessons
from segviz.metrics.registry import METRICS
from tests.support import ROOT

PAGES = {
    path.name: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
}


def blocks(language):
    return [
        pytest.param(block, id=f"{name}-{index}")
        for name, text in sorted(PAGES.items())
        if MARK not in text  # those pages are followed whole, in test_walkthroughs.py
        for index, block in enumerate(re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL))
        if language == "python" or re.search("^segviz (score|report)", block, re.MULTILINE)
    ]


def metric_table():
    lines = ["| Spec | Class | Definition | Parameters | Pitfall |", "|---|---|---|---|---|"]
    for name, kind in METRICS.items():
        parameters = "; ".join(
            f"`{each.name}`" + (f": {each.metadata['meaning']}" if not each.kw_only else "")
            for each in fields(kind)
        )
        source = f" ({kind.citation.short})" if kind.citation else ""
        lines.append(
            f"| `{name}` | `{kind.__name__}` | {kind.formula}{source} "
            f"| {parameters} | {kind.pitfall} |"
        )
    return "\n".join(lines)


def rule_table():
    return "\n".join(
        [
            "| Finding | Rule |",
            "|---|---|",
            *(f"| {kind} | {rule} |" for kind, rule in RULES.items()),
        ]
    )


def option_table():
    rows = (
        f"| `{Option(each.name).spell(FrontEnd.TERMINAL)}` "
        f"| {each.example and f'`{each.example}`'} | {each.help} |"
        for each in READ_OPTIONS
    )
    return "\n".join(["| Option | Example | Meaning |", "|---|---|---|", *rows])


def lesson_table():
    rows = (f"| {each.title} | {each.claim} |" for each in load_lessons().values())
    return "\n".join(["| Lesson | Claim |", "|---|---|", *rows])


def glossary_table():
    rows = (f"| {x.name} | {x.definition} |" for x in sorted(TERMS, key=lambda x: x.name.lower()))
    return "\n".join(["| Term | Meaning |", "|---|---|", *rows])


TABLES = {
    "glossary.md": glossary_table,
    "metrics.md": metric_table,
    "learn.md": lesson_table,
    "review.md": rule_table,
    "inputs.md": option_table,
}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples_run_in_an_empty_folder(block, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("segviz.ui.viewing._is_notebook", lambda: True)  # a script would wait
    names = {}
    exec(block, names)
    if "server" in names:
        names["server"].stop()
    if "viewer" in names:
        names["viewer"].close()
    assert names["sv"] is sv


@pytest.mark.usefixtures("checkout")
@pytest.mark.parametrize("block", blocks("sh"))
def test_commands_run(block, command, monkeypatch):
    for words in (shlex.split(line, comments=True) for line in block.splitlines()):
        if words[0] == "cd":
            monkeypatch.chdir(words[1])
        elif words[1] != "view":
            assert command(*words[1:])[0] == 0


def test_the_references_are_the_declarations():
    stale = [name for name, make in TABLES.items() if make() not in PAGES[name]]
    assert stale == [], "Write the tables again with: python -m tests.test_docs"


def test_everything_public_is_documented():
    manual = "".join(PAGES.values())
    assert [
        name for name in sv.__all__ if f"`{name}" not in manual or not getattr(sv, name).__doc__
    ] == []
    members = [name for name in dir(sv.score([[0, 1]] * 2, [[0, 1]] * 2)) if name[0] != "_"]
    assert [name for name in members if not re.search(rf"`\.{name}\b", PAGES["usage.md"])] == []
    assert [end for end in SUFFIXES if end.removeprefix(".ome") not in PAGES["inputs.md"]] == []


if __name__ == "__main__":
    for name, make in TABLES.items():
        heading = make().splitlines()[0]
        before, _, rest = PAGES[name].partition(heading)
        after = rest[rest.index("\n\n") :]
        (ROOT / "docs" / name).write_text(before + make() + after, encoding="utf-8")
