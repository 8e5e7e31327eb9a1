"""Hundreds of numbered objects, given without ``instances``."""

import numpy as np
import pytest

import segviz as sv
from segviz.core.errors import AmbiguityError
from segviz.core.messages import Option
from segviz.runs import pipeline
from tests.support import folders

_NUMBERS = np.random.default_rng(0).permutation(18 * 18).reshape(18, 18) + 1
CELLS = np.kron(_NUMBERS, np.ones((4, 4))).astype(np.uint16)
RENUMBERED = CELLS % CELLS.max() + 1


@pytest.mark.parametrize(("count", "jobs"), [(1, None), (6, None), (6, 2)])
def test_the_question_comes_before_any_score(count, jobs, tmp_path, monkeypatch):
    paths = folders(tmp_path, {f"case{x}": (CELLS, RENUMBERED) for x in range(count)})
    monkeypatch.setattr(pipeline, "score_case", lambda *_, **__: pytest.fail("scored"))
    with pytest.raises(AmbiguityError) as question:
        sv.evaluate(*paths, jobs=jobs, out=tmp_path / "run")
    assert Option("instances", True) in question.value.message
    monkeypatch.undo()
    table = sv.evaluate(*paths, instances=True, out=tmp_path / "run").table
    assert table["pq"].tolist() == [1] * count


@pytest.mark.parametrize("odd", "ab")
def test_one_misnumbered_case_is_scored_with_its_cohort(odd, tmp_path):
    cases = {name: (CELLS, RENUMBERED if name == odd else CELLS) for name in "ab"}
    table = sv.evaluate(*folders(tmp_path, cases), metrics="dice").table
    assert table.groupby("case")["dice"].mean().to_dict() == {x: x != odd for x in "ab"}
