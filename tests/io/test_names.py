"""Names of structures, as files and tables spell them."""

import numpy as np
import pytest

import segviz as sv
from tests.io import writers
from tests.support import boxed, by_label

EYE = np.eye(4)
FIRST, SECOND, THIRD = (boxed((9, 4, 4), np.s_[at : at + 2, 1:3, 1:3]) for at in (0, 3, 6))


@pytest.mark.parametrize(
    ("ours", "theirs", "scores"),
    [
        ("Brainstem", "BrainStem", [1]),
        ("SpinalCord", "spinalcord", [1]),
        ("LeftLung", "leftlung", [1]),
        ("Optic_Nerve_L", "left opticnerve", [1]),
        ("PTV 70", "ptv70", [1]),
        ("rib 1 1", "rib 11", [0, 0]),
        ("lesion ≥5 mm", "lesion <5 mm", [0, 0]),
        ("Lens_L", "Lens_R", [0, 0]),
    ],
)
def test_which_spellings_are_one_structure(tmp_path, ours, theirs, scores):
    reference = writers.slicer(tmp_path / "a.seg.nrrd", FIRST, EYE, [ours])
    prediction = writers.slicer(tmp_path / "b.seg.nrrd", FIRST, EYE, [theirs])
    assert list(by_label(reference, prediction).values()) == scores


def test_options_and_verdicts_take_any_spelling():
    results = sv.score(FIRST, FIRST, names="1=BrainStem", labels="brainstem", tau="BRAINSTEM=3")
    results.set_verdict("case", "brainstem", "acceptable")
    assert results.with_verdicts().loc[0, ["tau", "verdict"]].tolist() == [3, "acceptable"]
