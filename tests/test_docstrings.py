"""Everything public has a numpydoc docstring, whose example runs."""

import doctest
import inspect
import pydoc

import pytest
from numpydoc.docscrape import NumpyDocString

import segviz as sv
from segviz.findings.explanation import Explanation
from segviz.io.options import READ_OPTIONS
from segviz.results.info import RunInfo
from segviz.stats.comparison import Comparison
from segviz.stats.limit_check import LimitCheck


def list_members(owner, names):
    return {f"{owner.__name__}.{name}": getattr(owner, name) for name in names}


PUBLIC = {
    **list_members(sv, [name for name in sv.__all__ if name not in ("data", "losses", "report")]),
    **list_members(sv.data, ["Sample", "SampleCohort"]),
    **list_members(sv.Evaluator, ["update", "compute", "reset", "scalars", "overlay", "merge"]),
    **list_members(sv.losses, sv.losses.__all__),
    **list_members(sv.report, sv.report.__all__),
    **list_members(
        sv.Results,
        [
            name
            for name in dir(sv.Results)
            if name[0] != "_" and callable(getattr(sv.Results, name))
        ],
    ),
    **list_members(Explanation, ["effect", "table"]),
    **{kind.__name__: kind for kind in (Explanation, Comparison, LimitCheck, RunInfo)},
}


@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = inspect.cleandoc(PUBLIC[name].__doc__)
    assert NumpyDocString(text)["Examples"]
    example = doctest.DocTestParser().get_doctest(text, {}, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(example)
    assert (outcome.failed, outcome.attempted > 1) == (0, True)


@pytest.mark.parametrize("name", [name for name in PUBLIC if not inspect.isclass(PUBLIC[name])])
def test_every_parameter_is_described(name):
    entries = NumpyDocString(inspect.getdoc(PUBLIC[name]))["Parameters"]
    described = {word.strip("*") for entry in entries for word in entry.name.split(", ")}
    parameters = inspect.signature(PUBLIC[name]).parameters.values()
    assert {each.name for each in parameters if each.kind is not each.VAR_KEYWORD} - {
        "self"
    } <= described


@pytest.mark.parametrize("function", [sv.score, sv.evaluate, sv.confusion, sv.Pair, sv.Evaluator])
def test_help_shows_every_reading_option(function):
    text = pydoc.render_doc(function, renderer=pydoc.plaintext)
    for option in READ_OPTIONS:
        assert f"{option.name}={option.default}" in text
        assert f"{option.name} : {option.python_type}" in text
